"""Payoff tables with a row for each action of player 1, with or without labels."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from counterplay_engine.errors import InputError
from counterplay_engine.games.files import layout as layouts
from counterplay_engine.games.files import long_form, numbers
from counterplay_engine.games.files.layout import Layout, Row
from counterplay_engine.games.matrix import MatrixGame, check_shape
from counterplay_engine.kernel import Floats

_SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average", "avg"}


def _is_name(cell: str) -> bool:
    return cell.strip().lower() not in numbers.MISSING and not numbers.is_number(cell)


def _counts_up(values: Floats) -> bool:
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


def _rising(cells: Sequence[str]) -> bool:
    return all(a < b for a, b in itertools.pairwise(numbers.parse(cell) for cell in cells))


def _numeric_header(layout: Layout) -> bool:
    """Whether the first row holds column labels that are numbers, as its corner cell would show."""
    (line, (corner, *labels)), *below = layout.sample
    if numbers.is_number(corner) or not below or not labels:
        return False
    side = [row.cells[0] for row in below]
    if all(map(_is_name, side)):
        return not corner.strip()
    if corner.strip() and not (_is_name(corner) and all(map(numbers.is_number, side))):
        return False
    if labels[: len(side)] == side or all(
        _counts_up(np.array(list(map(numbers.parse, n)))) for n in (labels, side)
    ):
        return True
    raise InputError(
        f"line {line}, column {layout.margin + 1}: {corner!r} is not a number. Fill in the payoff or, "
        f"if this line and column are labels, give each label a letter"
    )


def _check_unambiguous(payoffs: Floats, has_header: bool, has_side: bool) -> None:
    """Refuse a table whose first row or column could as well be labels that number the actions."""
    m, n = payoffs.shape
    if not has_header and n >= 3 and m == n + 1 and _counts_up(payoffs[0]):
        counting = "row"
    elif not has_side and m >= 3 and (has_header or n == m + 1) and n > 1 and _counts_up(payoffs[:, 0]):
        counting = "column"
    else:
        return
    raise InputError(
        f"the first {counting} counts up in ones, so it may be labels or payoffs; give the table both a "
        f"header and a column of labels, with an empty corner cell"
    )


def read(rows: Iterable[Row], usual_mark: str = ".", spaced: bool = False) -> MatrixGame:
    layout = layouts.find(rows, spaced)
    if roles := long_form.roles(layout):
        return long_form.read(layout, roles, usual_mark)
    header, sample = layout.header, layout.sample
    if (not header or len(header.cells) != layout.width) and _numeric_header(layout):
        header, sample = next(layout.body), sample[1:]
        has_side = True
    else:
        # One word among numbers is a mistyped payoff, not a column of labels.
        named = layout.width > 1 and 2 * sum(_is_name(row.cells[0]) for row in sample) > len(sample)
        if header and len(header.cells) == layout.width - 1 and not named:
            if len(header.cells) == 1:
                header = None
            elif not _rising([row.cells[0] for row in sample]):
                raise InputError(f"line {header.line} names fewer columns than the rows below it have")
        has_side = named or bool(header and (len(header.cells) < layout.width or not header.cells[0].strip()))
    width = layout.width - has_side
    column_labels = [cell.strip() for cell in header.cells[-width:]] if header else []
    if header and (len(column_labels) != width or (width > 1 and len(header.cells) > layout.width)):
        raise InputError("the header and the rows below it have different numbers of cells")

    lines, row_labels, cells = [], [], []
    for row in layouts.full_rows(layout):
        lines.append(row.line)
        row_labels += [row.cells[0].strip()] * has_side
        cells.append(numbers.SEPARATOR.join(row.cells[has_side:]))
        if cells[-1].count(numbers.SEPARATOR) >= width:
            raise InputError(f"line {row.line} holds a control character")
        check_shape(len(lines), width)
    check_shape(len(lines), width)
    offset = layout.margin + has_side + 1
    payoffs = numbers.parse_table(cells, usual_mark, lambda i, j: f"line {lines[i]}, column {j + offset}")

    for label in row_labels[-1:] + column_labels[-1:]:
        if label.lower() in _SUMMARIES and not (label in row_labels and label in column_labels[:-1]):
            raise InputError(
                f"{label!r} looks like a summary, not an action; delete it, or rename the action"
            )
    _check_unambiguous(payoffs, header is not None, has_side)
    if not has_side and long_form.could_be(payoffs):
        raise InputError(
            "the first two columns list every pair of two sets of numbers, so this may be a long-form table; "
            "head the columns row, column, payoff or, if it is a matrix, label its rows"
        )
    return MatrixGame(payoffs, labels=(row_labels, column_labels))
