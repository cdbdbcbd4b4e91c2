"""Reading games from the files that users have. A file is read exactly, or refused with its place."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

from counterplay_engine.errors import InputError
from counterplay_engine.games.files import arrays, delimited, efg, json_file, nfg, workbook
from counterplay_engine.games.game import Game
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.tree import TreeGame

READERS: dict[str, Callable[[bytes], MatrixGame | TreeGame]] = {
    ".csv": delimited.read,
    ".tsv": delimited.read,
    ".txt": delimited.read,
    ".dat": delimited.read,
    "": delimited.read,
    ".xlsx": workbook.read,
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    ".json": json_file.read,
    ".nfg": nfg.read,
    ".efg": efg.read,
}


def read(name: str, data: bytes) -> Game:
    """The game in a file with this name and content."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in READERS:
        raise InputError(f"{name}: cannot read {suffix} files; save it as one of {' '.join(READERS)}")
    try:
        return replace(READERS[suffix](data), name=name)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}: line {line} is not UTF-8 text; save the file as UTF-8") from None
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
