"""Turning what a user passes as a game or a table into a message."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay_api import arrays, streams
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1.common_pb2 import File, Matrix
from counterplay_api.v1.games_pb2 import Frame, TableLayout

Floats = NDArray[np.float64]


def is_path(source: Any) -> bool:
    """Text is a path unless it reads as `name` or `name(...)`."""
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    name, bracket, _ = source.partition("(")
    return any(mark in name for mark in "./\\") or (bool(bracket) and os.path.isfile(source))


def is_saved_result(source: Any) -> bool:
    """Whether this is the path of a safetensors file: the length of a JSON header in 8 bytes, then the header."""
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(path := os.path.expanduser(source)):
        return False
    try:
        with open(path, "rb") as file:
            return file.read(10)[4:] == b'\0\0\0\0{"'
    except OSError:
        return False  # reading it as a table names the cause


def put_text(message: File, name: str, text: str) -> None:
    message.name = name
    arrays.put(message.content, np.frombuffer(text.encode(errors="replace"), np.uint8))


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


def is_frame(source: Any) -> bool:
    """Whether this is a pandas DataFrame, which is known without importing pandas."""
    return hasattr(source, "columns") and hasattr(source, "index") and hasattr(source, "dtypes")


def is_default_axis(axis: Any) -> bool:
    """Whether a frame's index or columns are the 0, 1, 2 and so on that pandas gives where there are no labels."""
    return axis.name is None and axis.dtype.kind in "iu" and np.array_equal(axis, np.arange(len(axis)))


def _text(label: Any) -> str:
    return "" if label is None else str(label).encode(errors="replace").decode()


def put_frame(message: Frame, frame: Any, layout: TableLayout) -> None:
    """Numbers travel as they are, and anything else as the frame's CSV."""
    has_header, has_index = not is_default_axis(frame.columns), not is_default_axis(frame.index)
    if has_header and layout.HasField("header") and not layout.header:
        raise InvalidInput("header=False, but the DataFrame has headings; make it with header=None")
    if has_index and layout.HasField("labels") and not layout.labels:
        raise InvalidInput(
            "labels=False, but the DataFrame has an index; drop it with reset_index(drop=True)"
        )
    are_numbers = [dtype.kind in "biuf" for dtype in frame.dtypes]
    # A frame with two levels of index and one column is a long form, whose actions are in the index.
    is_grouped = frame.index.nlevels == 2 and len(are_numbers) == 1
    if is_grouped or not all(are_numbers) or (layout.header and not has_header):
        # What is left of the default index after lines were sorted or filtered labels nothing.
        is_leftover = frame.index.name is None and frame.index.dtype.kind in "iu" and not are_numbers[0]
        text = frame.to_csv(header=has_header or has_index, index=has_index and not is_leftover)
        arrays.put(message.csv, np.frombuffer(text.encode(errors="replace"), np.uint8))
        return
    arrays.put(message.values, numbers(frame.to_numpy(float, na_value=np.nan), "the DataFrame"))
    is_bare = not has_header and not layout.labels and not layout.HasField("payoff")
    if has_index or is_bare:
        message.headings.append(_text(frame.index.name))
        message.index.extend(map(_text, frame.index))
    message.headings.extend(map(_text, frame.columns))
