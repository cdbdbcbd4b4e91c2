"""Excel workbooks that hold one payoff table."""

import io
import itertools
import warnings
from collections.abc import Iterator
from typing import Any

from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games.files import containers, table
from counterplay_engine.games.files.layout import Row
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
        # The exponent fixes a number's decimal mark, whichever mark the text cells use.
        yield Row(line, ["" if v is None else f"{v}e0" if _is_ambiguous(v) else str(v) for v in values])


def _is_ambiguous(value: Any) -> bool:
    return isinstance(value, float) and str(value)[-4:-3] == "." and "e" not in str(value)


def _holds_numbers(sheet: Any) -> bool:
    filled = (row for row in _rows(sheet) if any(row.cells))
    return sum(is_number(cell) for row in itertools.islice(filled, 40) for cell in row.cells[:40]) > 1


def read(data: bytes) -> MatrixGame:
    import openpyxl

    with containers.reading("xlsx"), warnings.catch_warnings(action="ignore"):
        containers.open_zip(data)
        sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
        tables = [sheet for sheet in sheets if _holds_numbers(sheet)] or sheets[:1]
        if len(tables) > 1:
            titles = ", ".join(repr(sheet.title) for sheet in tables)
            raise InputError(f"several sheets hold numbers ({titles}); save the game's sheet on its own")
        return table.read(_rows(tables[0]))
