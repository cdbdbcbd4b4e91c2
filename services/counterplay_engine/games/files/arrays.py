"""NumPy's npy and npz files. Pickled arrays are refused."""

import io
import math
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games.files import containers
from counterplay_engine.games.matrix import MAX_CELLS, MatrixGame
from counterplay_engine.games.tree_builder import check_constant_sum

_MAX_BYTES = 2 * MAX_CELLS * 8  # a table of doubles for each player


def _load(file: IO[bytes]) -> NDArray[Any]:
    formats = np.lib.format
    version = formats.read_magic(file)
    read_header = formats.read_array_header_1_0 if version[0] == 1 else formats.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise InputError("it holds pickled Python objects, which are never loaded; save an array of numbers")
    if math.prod(shape) * max(dtype.itemsize, 8) > _MAX_BYTES:
        raise LimitError(f"an array of shape {shape} is past the limit of {MAX_CELLS:,} cells")
    file.seek(0)
    return np.asarray(np.load(file, allow_pickle=False))


def to_game(payoffs: NDArray[Any], rows: list[str], columns: list[str]) -> MatrixGame:
    """From player 1's payoffs, (m, n), or from a table for each player, (2, m, n)."""
    if payoffs.dtype.kind not in "biuf":
        raise InputError(f"payoffs must be real numbers, but the array's type is {payoffs.dtype}")
    payoffs = np.array(payoffs, float, order="C")
    if payoffs.ndim == 3 and len(payoffs) == 2 and payoffs.size:
        check_constant_sum("the game", payoffs[0], payoffs[1])
        payoffs = payoffs[0]
    return MatrixGame(payoffs, labels=(rows, columns))


def read_npy(data: bytes) -> MatrixGame:
    with containers.reading("npy"):
        return to_game(_load(io.BytesIO(data)), [], [])


def read_npz(data: bytes) -> MatrixGame:
    with containers.reading("npz"):
        archive = containers.open_zip(data)
        arrays = {name.removesuffix(".npy"): _load(archive.open(name)) for name in archive.namelist()}
        tables = ["payoffs"] if "payoffs" in arrays else [name for name in arrays if arrays[name].ndim > 1]
        if len(tables) != 1:
            raise InputError(
                f"it holds the arrays {list(arrays)}; name the one with player 1's payoffs 'payoffs'"
            )
        rows, columns = (
            arrays.get(key, np.empty(0)).ravel().astype(str).tolist() for key in ("rows", "columns")
        )
        return to_game(arrays[tables[0]], rows, columns)
