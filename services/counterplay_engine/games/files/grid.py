"""Finding the title, header and body among the cells of a text file or a sheet."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from counterplay_engine.errors import InputError
from counterplay_engine.games.files import headings
from counterplay_engine.games.files.layout import SAY_HEADER, Layout
from counterplay_engine.games.files.numbers import is_name, is_number

SAMPLE_ROWS = 40  # the layout is decided from this many rows, and the rest are only read
_TELLING_CELLS = 12  # the cells at the start of a row that show whether it holds payoffs
_RULE = re.compile(r"\s*:?-{3,}:?\s*")  # a cell of the line under a Markdown header


class Row(NamedTuple):
    line: int
    cells: list[str]  # with no empty ones at the end, once it is in a Grid
    blanks_follow: bool = False  # whether the file has empty cells after these


class Grid(NamedTuple):
    header: Row | None
    sample: list[Row]  # the body's first rows
    body: Iterator[Row]
    width: int
    margin: int  # empty columns on the left, which the rows no longer have

    @property
    def headings(self) -> list[str]:
        """One for each column, and empty where a column has none. A short header lacks its corner."""
        cells = [cell.strip() for cell in self.header.cells] if self.header else []
        return [""] * (self.width - len(cells)) + cells

    def column(self, index: int) -> list[str]:
        """The sample's cells in this column."""
        return [row.cells[index].strip() if index < len(row.cells) else "" for row in self.sample]

    def place(self, line: int, column: int) -> str:
        return f"line {line}, column {self.margin + column + 1}"

    def with_first_row_as_header(self) -> "Grid":
        return self._replace(header=next(self.body), sample=self.sample[1:])

    def padded(self, row: Row) -> list[str]:
        """A cell for each column, or an error if the row is ragged."""
        missing = self.width - len(row.cells)
        if missing < 0 or (missing and not row.blanks_follow):
            raise InputError(
                f"line {row.line} has {len(row.cells)} cells where other rows have {self.width}: "
                f"a cell is missing or the table is ragged"
            )
        return row.cells + [""] * missing if missing else row.cells


def _trimmed(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that hold something, without their empty last cells."""
    for row in rows:
        written = len(row.cells)
        while row.cells and not row.cells[-1].strip():
            row.cells.pop()
        if row.cells and not (_RULE.fullmatch(row.cells[-1]) and all(map(_RULE.fullmatch, row.cells[1:]))):
            yield row if len(row.cells) == written else row._replace(blanks_follow=True)


def _is_data(row: Row) -> bool:
    cells = [cell for cell in row.cells[:_TELLING_CELLS] if cell.strip()]
    numbers = sum(map(is_number, cells))
    is_comment = bool(cells) and cells[0].split()[0] == "#"
    # A row of a long form has two labels to one number.
    return numbers > 0 and len(cells) - numbers <= max(2, numbers) and not is_comment


def _long_form_header(head: list[Row], layout: Layout) -> int | None:
    """Where a header is known by its words, so that the rows below may hold any amount of text."""
    for index, row in enumerate(head[:-1]):
        if _is_data(row):
            break
        cells = [cell.strip() for cell in row.cells]
        if len(head[index + 1].cells) <= len(cells) and headings.are_of_long_form(
            cells, layout.payoff_column
        ):
            return index
    return None


def _first_data_row(head: list[Row], data: list[int], width: int) -> int:
    """Above a header, anything short is a title, even if it holds a number."""
    first_full = next(index for index in data if len(head[index].cells) == width)
    start = data[0]
    for index in range(start + 1, first_full + 1):
        above = head[index - 1]
        if index in data and index - 1 not in data and len(above.cells) >= max(2, width - 1):
            start = index
    return start


def _repeats_a_label_below(head: list[Row], index: int) -> bool:
    """Whether a row with no number still belongs to a long form, whose labels recur."""
    labels = head[index].cells[:2]
    below = head[index + 1 :]
    return all(map(is_name, labels)) and any(row.cells[:1] == labels[:1] for row in below)


def _second_header(upper: Row, lower: Row) -> InputError:
    return InputError(
        f"lines {upper.line} and {lower.line} both look like headers, as line {lower.line} holds no number. "
        f"If it gives units or is a second header, delete it; if it is an action, fill in its payoffs"
    )


def _header_above(head: list[Row], start: int, width: int, spaced: bool) -> tuple[Row | None, int]:
    """The header, if there is one, and where the body starts. `head[start]` is the first row with numbers."""
    if start == 0:
        return None, start
    header = head[start - 1]
    above = head[start - 2] if start > 1 and not spaced else None
    if above and above.line + 1 == header.line and len(above.cells) >= max(2, len(header.cells), width - 1):
        if _repeats_a_label_below(head, start - 1):
            return _header_above(head, start - 1, width, spaced)
        if len(above.cells) <= width:
            raise _second_header(above, header)
    if not any(map(is_name, header.cells)):
        return None, start - 1  # a row of missing payoffs, for the reader to report
    if len(header.cells) in (width, width - 1):
        return header, start
    is_set_apart = header.line + 1 < head[start].line or header.cells[0].startswith("#") or spaced
    if sum(map(bool, header.cells)) > 1 and not is_set_apart:
        raise InputError(
            f"line {header.line} has {len(header.cells)} cells but the rows below have {width}; "
            f"complete the table or, if that line is a title, put a blank line under it"
        )
    return None, start


def _split(head: list[Row], layout: Layout, spaced: bool) -> tuple[Row | None, int, int]:
    """The header, where the body starts, and the body's width."""
    if layout.header is not False and (index := _long_form_header(head, layout)) is not None:
        return head[index], index + 1, len(head[index].cells)
    data = [index for index, row in enumerate(head) if _is_data(row)]
    if not data:
        raise InputError(
            "found no row of payoffs; a table needs a row of numbers for each action of player 1"
        )
    widths = [len(head[index].cells) for index in data]
    width = max(widths, key=lambda candidate: (widths.count(candidate), candidate))
    header, start = _header_above(head, _first_data_row(head, data, width), width, spaced)
    if header and layout.header is False:
        if len(header.cells) == width:
            raise InputError(
                f"header=False, but line {header.line} holds no payoffs; delete that line, or {SAY_HEADER}"
            )
        header = None
    return header, start, width


def find(rows: Iterable[Row], layout: Layout, spaced: bool = False) -> Grid:
    """`spaced` says that cells were split at spaces, so that a title has many cells too."""
    remaining = _trimmed(rows)
    head = list(itertools.islice(remaining, SAMPLE_ROWS))
    header, start, width = _split(head, layout, spaced)
    kept = [header, *head[start:]] if header else head[start:]
    margin = min(next(i for i, cell in enumerate(row.cells) if cell.strip()) for row in kept)

    def shifted(row: Row) -> Row:
        if not margin:
            return row
        if any(cell.strip() for cell in row.cells[:margin]):
            raise InputError(f"line {row.line} has a cell to the left of the table")
        return row._replace(cells=row.cells[margin:])

    sample = [shifted(row) for row in head[start:]]
    body = itertools.chain(sample, map(shifted, remaining))
    grid = Grid(shifted(header) if header else None, sample, body, width - margin, margin)
    return grid.with_first_row_as_header() if layout.header and not header else grid
