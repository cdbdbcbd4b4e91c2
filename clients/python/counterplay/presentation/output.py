"""What all results share: plain-data export, CSV, and tables for a terminal or a notebook."""

import contextlib
import csv
import dataclasses
import html
import itertools
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import numpy as np

from counterplay import storage
from counterplay.presentation import bounds
from counterplay_api.atomic import atomic_write
from counterplay_api.errors import InvalidInput
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.stored_pb2 import SavedResult

Row = Sequence[Any]
PathLike = str | os.PathLike[str]
_SHOWN_ROWS = 30


def plain(value: Any) -> Any:
    """The value as lists, dicts, text and numbers. Fields that are left out of a repr are left out here."""
    if dataclasses.is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in dataclasses.fields(value) if f.repr}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def describe(record: Any, figure: str, kind: str) -> str:
    """A dataclass's usual repr, in which the field named `figure` reads as a bound if its kind makes it one."""
    texts = {entry.name: repr(getattr(record, entry.name)) for entry in dataclasses.fields(record)}
    if bounds.is_bound(kind):
        texts[figure] = bounds.phrase(getattr(record, figure), kind)
    return f"{type(record).__name__}({', '.join(f'{name}={text}' for name, text in texts.items())})"


def printable(value: Any) -> str:
    """Control characters are escaped, so that a label cannot steer the terminal."""
    text = f"{value:.6g}" if isinstance(value, float) else str(value)
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def text_table(rows: Iterable[Row]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def html_table(rows: Iterable[Row]) -> str:
    def line(tag: str, row: Row) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(printable(cell))}</{tag}>" for cell in row) + "</tr>"

    return "<table>" + "".join(line("td" if i else "th", row) for i, row in enumerate(rows)) + "</table>"


def _as_text(cell: Any) -> Any:
    """A leading apostrophe stops a spreadsheet from running a label as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


@contextlib.contextmanager
def writing(path: PathLike, mode: str, **arguments: Any) -> Iterator[IO[Any]]:
    """An atomic write to a file of the user's, with a plain error if it fails."""
    try:
        with atomic_write(path, mode, **arguments) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InvalidInput(f"cannot write {os.fspath(path)}: {error.strerror}") from None


class Presentable:
    message: Result

    def headline(self) -> str:
        raise NotImplementedError

    def table(self) -> Iterable[Row]:
        """The result as a tidy table, with the column names first."""
        raise NotImplementedError

    def _shown(self) -> Iterable[Row]:
        return self.table()

    def excerpt(self) -> list[Row]:
        rows = list(itertools.islice(self._shown(), _SHOWN_ROWS + 2))
        return rows if len(rows) <= _SHOWN_ROWS + 1 else [*rows[:-1], ["..."] * len(rows[0])]

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self))

    def to_csv(self, path: PathLike) -> None:
        with writing(path, "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(map(_as_text, row) for row in self.table())

    def to_json(self, path: PathLike) -> None:
        text = json.dumps(self.to_dict())
        with writing(path, "w", encoding="utf-8") as file:
            file.write(text)

    def save(self, path: PathLike) -> None:
        """Write everything, with the game's labels, to a file that `counterplay.load` reads."""
        game = getattr(self, "game", None)
        storage.write(SavedResult(result=self.message, details=game.details if game else None), path)

    def __repr__(self) -> str:
        return f"{printable(self.headline())}\n\n{text_table(self.excerpt())}"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self.headline())}</p>{html_table(self.excerpt())}"
