"""Finding the title, header and body in a grid of cells, from a text file or a sheet."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from counterplay_engine.errors import InputError
from counterplay_engine.games.files.numbers import MISSING, is_number

_HEAD_ROWS = 40


class Row(NamedTuple):
    line: int
    cells: list[str]


class Layout(NamedTuple):
    header: Row | None
    sample: list[Row]  # the body's first rows
    body: Iterator[Row]
    width: int
    margin: int  # empty columns on the left, which the rows no longer have


def _trimmed(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        while row.cells and not row.cells[-1].strip():
            row.cells.pop()
        if row.cells:
            yield row


def _is_data(row: Row) -> bool:
    cells = [cell for cell in row.cells[:12] if cell.strip()]
    numbers = sum(map(is_number, cells))
    comment = cells[:1] != [] and cells[0].split()[0] == "#"
    return numbers > 0 and len(cells) - numbers <= max(2, numbers) and not comment


def _has_names(row: Row) -> bool:
    return any(cell.strip().lower() not in MISSING for cell in row.cells)


def find(rows: Iterable[Row], spaced: bool) -> Layout:
    """`spaced` says that cells were split at spaces, so that a title has many cells too."""
    remaining = _trimmed(rows)
    head = list(itertools.islice(remaining, _HEAD_ROWS))
    data = [index for index, row in enumerate(head) if _is_data(row)]
    if not data:
        raise InputError(
            "found no row of payoffs; a table needs a row of numbers for each action of player 1"
        )
    widths = [len(head[index].cells) for index in data]
    width = max(widths, key=lambda w: (widths.count(w), w))

    # Above a header, anything short is a title, even if it holds a number.
    first_full = next(index for index in data if len(head[index].cells) == width)
    start = data[0]
    for index in range(start + 1, first_full + 1):
        above = head[index - 1]
        if index in data and index - 1 not in data and 2 <= len(above.cells) >= width - 1:
            start = index
    header = head[start - 1] if start else None
    if header and not _has_names(header):
        start, header = start - 1, None  # a row of missing payoffs, for the reader to report
    elif header and len(header.cells) not in (width, width - 1):
        set_apart = header.line + 1 < head[start].line or header.cells[0].startswith("#") or spaced
        if sum(map(bool, header.cells)) > 1 and not set_apart:
            raise InputError(
                f"line {header.line} has {len(header.cells)} cells but the rows below have {width}; "
                f"complete the table or, if that line is a title, put a blank line under it"
            )
        header = None
    elif header and start > 1 and not spaced:
        above = head[start - 2]
        if len(above.cells) == len(header.cells) > 1 and above.line + 1 == header.line:
            raise InputError(f"lines {above.line} and {header.line} both look like headers; keep one")

    kept = [*([header] if header else []), *head[start:]]
    margin = min(next(i for i, cell in enumerate(row.cells) if cell.strip()) for row in kept)

    def shifted(row: Row) -> Row:
        if any(cell.strip() for cell in row.cells[:margin]):
            raise InputError(f"line {row.line} has a cell to the left of the table")
        return Row(row.line, row.cells[margin:]) if margin else row

    sample = [shifted(row) for row in head[start:]]
    body = itertools.chain(sample, map(shifted, remaining))
    return Layout(shifted(header) if header else None, sample, body, width - margin, margin)


def full_rows(layout: Layout) -> Iterator[Row]:
    for row in layout.body:
        if len(row.cells) != layout.width:
            raise InputError(
                f"line {row.line} has {len(row.cells)} cells where other rows have {layout.width}: "
                f"a cell is missing or the table is ragged"
            )
        yield row
