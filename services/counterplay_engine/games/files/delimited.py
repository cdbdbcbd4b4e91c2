"""Text tables: cells split by tabs, semicolons, commas, bars or spaces."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator

from counterplay_engine.errors import InputError
from counterplay_engine.games.files import grid, table
from counterplay_engine.games.files.grid import Row
from counterplay_engine.games.files.layout import Layout
from counterplay_engine.games.files.numbers import is_number
from counterplay_engine.games.matrix import MatrixGame

_DELIMITERS = "\t;,| "  # in order of preference
# The delimiter is chosen from the start of a few lines, as a file may be huge.
_HEAD_LINES, _SAMPLE_LINES, _SAMPLE_CHARACTERS, _SAMPLE_CELLS = 200, 8, 2000, 20


def _rows(lines: Iterable[str], delimiter: str, exact: bool = False) -> Iterator[Row]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=not exact)
    try:
        for cells in reader:
            yield Row(reader.line_num, cells)
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}; look for a quote that is not closed") from None


def exact_rows(text: str, delimiter: str) -> Iterator[Row]:
    """The cells of a file that a program wrote, with the spaces and line breaks that are in them."""
    return _rows(io.StringIO(text, newline=""), delimiter, exact=True)


def _unexplained(sample: list[str], delimiter: str) -> int:
    """How many characters this delimiter leaves outside numbers."""
    cells = (cell.strip() for row in _rows(sample, delimiter) for cell in row.cells[:_SAMPLE_CELLS])
    return sum(len(cell) for cell in cells if not is_number(cell))


def _most_numbers(sample: list[str], delimiter: str) -> int:
    return max(
        (sum(map(is_number, row.cells[:_SAMPLE_CELLS])) for row in _rows(sample, delimiter)), default=0
    )


def _delimiter(lines: Iterable[str]) -> str:
    # The last lines with digits among the first few are past any title.
    head = [line[:_SAMPLE_CHARACTERS] for line in itertools.islice(lines, _HEAD_LINES)]
    sample = ([line for line in head if re.search(r"\d", line)] or head)[-_SAMPLE_LINES:]
    common = [d for d in _DELIMITERS if 2 * sum(d in line.strip() for line in sample) >= len(sample)]
    # Spaces are also found inside labels, so they must beat tabs, and do more than split off one number.
    if (
        len(common) > 1
        and " " in common
        and _most_numbers(sample, " ") <= max(1, _most_numbers(sample, "\t"))
    ):
        common.remove(" ")
    return min(common or ",", key=lambda delimiter: _unexplained(sample, delimiter))


def read(data: bytes, layout: Layout) -> MatrixGame:
    text = data.decode("utf-8-sig")
    lines = io.StringIO(text, newline=None)
    delimiter = _delimiter(lines)
    lines.seek(0)
    rows = _rows(lines, delimiter)
    if re.match(r"sep=.\r?\n", text):  # Excel's own note of the delimiter
        next(rows)
    cells = grid.find(rows, layout, spaced=delimiter == " ")
    return table.read(cells, layout, usual_mark="," if delimiter == ";" else ".")


def read_comma_separated(data: bytes, layout: Layout) -> MatrixGame:
    """For text that is known to be plain CSV, as a DataFrame writes."""
    return table.read(grid.find(exact_rows(data.decode(), ","), layout), layout)
