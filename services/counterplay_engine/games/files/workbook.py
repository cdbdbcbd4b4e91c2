"""Excel workbooks that hold one payoff table."""

import contextlib
import io
import itertools
import warnings
from collections.abc import Iterator
from typing import Any

from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games.files import containers, grid, table
from counterplay_engine.games.files.grid import SAMPLE_ROWS, Row
from counterplay_engine.games.files.layout import Layout
from counterplay_engine.games.files.numbers import is_number
from counterplay_engine.games.matrix import MAX_CELLS, MatrixGame

_LAST_ROW = 1_048_576


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
    seen = 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        seen += len(values)
        if seen > 2 * MAX_CELLS or line > _LAST_ROW:
            raise LimitError(f"the sheet is past the limit of {MAX_CELLS:,} cells")
        yield Row(line, list(map(_text, values)), blanks_follow=True)


def _text(value: Any) -> str:
    text = "" if value is None else str(value)
    # Three decimals could be read as thousands. An exponent settles it, whichever mark the text cells use.
    has_three_decimals = isinstance(value, float) and text[-4:-3] == "." and "e" not in text
    return f"{text}e0" if has_three_decimals else text


def _holds_numbers(sheet: Any) -> bool:
    filled = (row for row in _rows(sheet) if any(row.cells))
    corner = (cell for row in itertools.islice(filled, SAMPLE_ROWS) for cell in row.cells[:SAMPLE_ROWS])
    return sum(map(is_number, corner)) > 1


@contextlib.contextmanager
def opened(data: bytes) -> Iterator[Iterator[Row]]:
    """The rows of the one sheet that holds numbers."""
    import openpyxl

    with containers.reading("xlsx"), warnings.catch_warnings(action="ignore"):
        containers.open_zip(data)
        sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
        tables = [sheet for sheet in sheets if _holds_numbers(sheet)] or sheets[:1]
        if len(tables) > 1:
            titles = ", ".join(repr(sheet.title) for sheet in tables)
            raise InputError(f"several sheets hold numbers ({titles}); save the game's sheet on its own")
        yield _rows(tables[0])


def read(data: bytes, layout: Layout) -> MatrixGame:
    with opened(data) as rows:
        return table.read(grid.find(rows, layout), layout)
