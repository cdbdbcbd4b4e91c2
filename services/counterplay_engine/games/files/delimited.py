"""Text tables: cells split by tabs, semicolons, commas, bars or spaces."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator

from counterplay_engine.errors import InputError
from counterplay_engine.games.files import table
from counterplay_engine.games.files.layout import Row
from counterplay_engine.games.files.numbers import is_number
from counterplay_engine.games.matrix import MatrixGame

_DELIMITERS = "\t;,| "  # in order of preference


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield Row(reader.line_num, cells)
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}; look for a quote that is not closed") from None


def _unexplained(sample: list[str], delimiter: str) -> int:
    """How many characters this delimiter leaves outside numbers."""
    cells = (cell.strip() for row in _rows(sample, delimiter) for cell in row.cells[:20])
    return sum(len(cell) for cell in cells if not is_number(cell))


def _most_numbers(sample: list[str], delimiter: str) -> int:
    return max((sum(map(is_number, row.cells[:20])) for row in _rows(sample, delimiter)), default=0)


def _delimiter(lines: Iterable[str]) -> str:
    # The last lines with digits among the first few are past any title.
    sample = [line[:2000] for line in itertools.islice(lines, 200) if re.search(r"\d", line)][-8:]
    common = [d for d in _DELIMITERS if 2 * sum(d in line.strip() for line in sample) >= len(sample)]
    # Spaces are also found inside labels, so they must beat tabs, and do more than split off one number.
    if (
        len(common) > 1
        and " " in common
        and _most_numbers(sample, " ") <= max(1, _most_numbers(sample, "\t"))
    ):
        common.remove(" ")
    return min(common or ",", key=lambda delimiter: _unexplained(sample, delimiter))


def read(data: bytes) -> MatrixGame:
    text = data.decode("utf-8-sig")
    lines = io.StringIO(text, newline=None)
    delimiter = _delimiter(lines)
    lines.seek(0)
    hint = re.match(r"sep=.\r?\n", text)  # Excel's own note of the delimiter
    rows = itertools.islice(_rows(lines, delimiter), bool(hint), None)
    return table.read(rows, usual_mark="," if delimiter == ";" else ".", spaced=delimiter == " ")
