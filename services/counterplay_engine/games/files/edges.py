"""Deciding whether a matrix's first row and first column are labels or payoffs."""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from counterplay_engine.errors import InputError
from counterplay_engine.games.files import diagonal, headings, numbers
from counterplay_engine.games.files.grid import Grid
from counterplay_engine.games.files.layout import SAY_HEADER, SAY_LABELS, AmbiguousLayout, Layout
from counterplay_engine.kernel import Floats

# What people write in the corner, such as "agent" or "row \ column".
_CORNER = re.compile(r".*[/\\].*|(agent|team|player|action|strategy|name|label|id|index|vs|row|bid|deck)s?")
_LONG_RUN = 5  # this many evenly spaced payoffs in a row are rarely chance


def _values(cells: Sequence[str]) -> Floats:
    return np.array([numbers.parse(cell) for cell in cells])


def _counts_up(values: Floats) -> bool:
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


def _evenly_spaced(values: Floats) -> bool:
    steps = np.diff(values)
    return bool(steps[0] > 0 and np.allclose(steps, steps[0], atol=0))


def _has_no_diagonal(grid: Grid) -> bool:
    cells = (row.cells[index] for index, row in enumerate(grid.sample) if index < len(row.cells))
    return grid.width > 2 and all(map(diagonal.is_left_out, cells))


def _has_numeric_header(grid: Grid) -> bool:
    """Whether the first row holds column labels that are numbers, as its corner cell would show."""
    first = grid.sample[0]
    corner, *labels = (cell.strip() for cell in first.cells)
    side = grid.column(0)[1:]
    if numbers.is_number(corner) or not side or not labels:
        return False
    if all(map(numbers.is_name, side)):
        if corner and _CORNER.fullmatch(corner.lower()) and (np.diff(_values(labels)) > 0).all():
            raise AmbiguousLayout(f"line {first.line} may be a header or an action's payoffs; {SAY_HEADER}")
        return not corner
    if corner and not all(map(numbers.is_number, side)):
        return False
    same_labels = labels[: len(side)] == side or diagonal.same_players(side, labels)
    if same_labels or (_counts_up(_values(labels)) and _counts_up(_values(side))):
        return True
    if _has_no_diagonal(grid) or (corner and not numbers.is_name(corner)):
        return False
    raise AmbiguousLayout(
        f"{grid.place(first.line, 0)}: {corner!r} is not a number. Fill in the payoff or, if this line and "
        f"column are labels, pass header=True and labels=True (--header --labels)"
    )


def settle(grid: Grid, layout: Layout) -> tuple[Grid, bool]:
    """The grid with its header, and whether its first column is labels."""
    header = grid.header
    lacks_header = not header or len(header.cells) != grid.width
    is_open = layout.header is None and layout.labels is not False
    if is_open and lacks_header and _has_numeric_header(grid):
        return grid.with_first_row_as_header(), True
    side = grid.column(0)
    # One word among numbers is a mistyped payoff, not a column of labels.
    is_named = grid.width > 1 and 2 * sum(map(numbers.is_name, side)) > len(side)
    has_labels = is_named if layout.labels is None else layout.labels
    if header and len(header.cells) == grid.width - 1 and not has_labels:
        if len(header.cells) == 1 and not layout.header:
            return grid._replace(header=None), False  # a title
        is_rising = all(a < b for a, b in itertools.pairwise(_values(side)))
        if layout.labels is False or not is_rising:
            raise InputError(
                f"line {header.line} names fewer columns than the rows below it have; complete it or, "
                f"if the first column is labels, pass labels=True (--labels). Labels in another column must "
                f"be moved to the first"
            )
    if header and layout.labels is None and grid.width > 1:
        has_labels = has_labels or headings.index_heading(grid.headings[0])
    return grid, has_labels


def _may_be_labels(table: Floats) -> bool:
    """Whether the first row of a table of numbers reads as well as the numbers of the actions."""
    first, rest = table[0], table[1:]
    if len(first) < 2 or len(rest) < 2 or np.isnan(first).any() or not _evenly_spaced(first):
        return False
    if len(first) == 2:  # two numbers say little, unless they are unlike the rest
        return tuple(first) == (0, 1) and not np.isin(rest, (-1, 0, 0.5, 1)).all()
    if _counts_up(first) and (first[0] == 0 or len(rest) == len(first)):
        return True
    if _evenly_spaced(rest[0]):  # the payoffs follow a formula
        return False
    return len(first) >= _LONG_RUN or bool(first[0] > np.nanmax(np.abs(rest)))


def _edges_agree(table: Floats) -> bool:
    """Whether the first row and column list the same rising numbers, though the table is not symmetric."""
    top, side = table[0, 1:], table[1:, 0]
    is_list = len(top) > 2 and np.array_equal(top, side) and (np.diff(top) > 0).all()
    return bool(is_list) and not np.array_equal(table, table.T)


def check_are_payoffs(table: Floats, has_header: bool, has_labels: bool, layout: Layout) -> None:
    """Refuse a table whose first row or column could as well be labels, unless the user has said which."""
    header_is_open = not has_header and layout.header is None
    labels_are_open = not has_labels and layout.labels is None
    both = header_is_open and labels_are_open and _edges_agree(table)
    if both or (header_is_open and _may_be_labels(table)):
        also = f", and {SAY_LABELS}" if both else ""
        raise AmbiguousLayout(
            f"the first row counts up, so it may be a header or payoffs; {SAY_HEADER}{also}"
        )
    if not labels_are_open or len(table) < 3 or table.shape[1] < 2:
        return
    if _may_be_labels(table.T) or (has_header and _counts_up(table[:, 0])):
        raise AmbiguousLayout(f"the first column counts up, so it may be labels or payoffs; {SAY_LABELS}")
