"""Reading games from the files that users have. A file is read exactly, or refused with its place."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import PurePath

from counterplay_engine.errors import InputError
from counterplay_engine.games.files import arrays, delimited, efg, json_file, nfg, workbook
from counterplay_engine.games.files.layout import UNSTATED, Layout
from counterplay_engine.games.game import Game
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.tree import TreeGame

# The formats whose layout a user can state.
TABLE_READERS: dict[str, Callable[[bytes, Layout], MatrixGame]] = {
    ".csv": delimited.read,
    ".tsv": delimited.read,
    ".txt": delimited.read,
    ".dat": delimited.read,
    "": delimited.read,
    ".xlsx": workbook.read,
    ".json": json_file.read,
}
# The formats that fix their own layout.
READERS: dict[str, Callable[[bytes], MatrixGame | TreeGame]] = {
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    ".nfg": nfg.read,
    ".efg": efg.read,
}


@contextlib.contextmanager
def naming(name: str, data: bytes = b"") -> Iterator[None]:
    """Put a file's name before each error in reading it."""
    try:
        yield
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}: line {line} is not UTF-8 text; save the file as UTF-8") from None
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def read(name: str, data: bytes, layout: Layout = UNSTATED) -> Game:
    """The game in a file with this name and content."""
    suffix = PurePath(name).suffix.lower()
    with naming(name, data):
        if suffix in TABLE_READERS:
            return replace(TABLE_READERS[suffix](data, layout), name=name)
        if suffix not in READERS:
            known = " ".join(filter(None, [*TABLE_READERS, *READERS]))
            raise InputError(f"cannot read {suffix} files; save it as one of {known}")
        if layout != UNSTATED:
            raise InputError(f"a {suffix} file fixes its own layout; drop header, labels and payoff")
        return replace(READERS[suffix](data), name=name)
