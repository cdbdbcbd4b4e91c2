"""Turning what a user passes as a game or a table into a message."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay_api import arrays, streams
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1.common_pb2 import File, Matrix

Floats = NDArray[np.float64]


def is_path(source: Any) -> bool:
    """Text is a path unless it reads as `name` or `name(...)`."""
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    name, bracket, _ = source.partition("(")
    return any(mark in name for mark in "./\\") or (bool(bracket) and os.path.isfile(source))


def put_file(message: File, source: Any) -> None:
    path = Path(source).expanduser()
    try:
        if path.stat().st_size > streams.MAX_UPLOAD_BYTES:
            raise LimitExceeded(
                f"{path} is past the limit of {streams.MAX_UPLOAD_BYTES >> 30} GiB for a file"
            )
        with path.open("rb") as file:
            content = file.read(streams.MAX_UPLOAD_BYTES)
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
    message.name = path.name.encode(errors="replace").decode()
    arrays.put(message.content, np.frombuffer(content, np.uint8))


def numbers(source: Any, what: str) -> Floats:
    try:
        array = np.asarray(source)
    except ValueError:
        widths = [len(row) if hasattr(row, "__len__") else 1 for row in source]
        odd = next((i for i, width in enumerate(widths) if width != widths[0]), None)
        where = f": row {odd + 1} has {widths[odd]} entries but row 1 has {widths[0]}" if odd else ""
        raise InvalidInput(f"{what} is ragged{where}; give every row the same length") from None
    if np.ma.is_masked(source):
        raise InvalidInput(f"{what} has masked entries; fill them in")
    if array.size * 8 > streams.MAX_UPLOAD_BYTES:
        raise LimitExceeded(f"{what} has {array.size:,} entries, which is past the limit of 1 GiB")
    if array.dtype.kind in "biufO":
        try:
            return array.astype(float, copy=False)
        except (TypeError, ValueError, OverflowError):
            pass
    raise InvalidInput(f"{what} must hold real numbers only, but it is {str(source)[:60]!r}")


def put_matrix(message: Matrix, source: Any) -> None:
    arrays.put(message.payoffs, numbers(source, "the payoff table"))
    if hasattr(source, "columns") and hasattr(source, "index"):  # a pandas DataFrame
        message.row_labels.extend(map(str, source.index))
        message.column_labels.extend(map(str, source.columns))
