"""Payoff tables with a row for each action of player 1, with or without labels."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from counterplay_engine.errors import InputError
from counterplay_engine.games.files import diagonal, edges, long_form, numbers, summaries
from counterplay_engine.games.files.grid import Grid
from counterplay_engine.games.files.layout import ALL, Layout
from counterplay_engine.games.matrix import MatrixGame, check_shape
from counterplay_engine.kernel import Floats


class Table(NamedTuple):
    """The numbers of a matrix as it was written, which may have summaries and lack a diagonal."""

    values: Floats  # (m, n), with NaN where a cell was left out
    rows: list[str]  # empty where there are no labels
    columns: list[str]
    fault: Callable[[int, int], InputError]  # the error for a cell that should not have been left out


def _parse(grid: Grid, has_labels: bool, usual_mark: str) -> Table:
    first = int(has_labels)  # the grid's first column of payoffs
    width = grid.width - first
    check_shape(len(grid.sample), width)
    columns = grid.headings[first:] if grid.header else []
    if grid.header and len(grid.header.cells) > grid.width:
        raise InputError("the header and the rows below it have different numbers of cells")
    column_of = {label: index for index, label in enumerate(columns)}
    summary_columns = [index for index, label in enumerate(columns) if summaries.is_named(label)]
    lines, rows, texts = [], [], []
    left_out: dict[tuple[int, int], str] = {}
    for index, row in enumerate(grid.body):
        label = row.cells[0].strip() if has_labels else ""
        own = column_of.get(label, index)  # the column in which this row's player meets itself
        ends_before_own = own == width - 1 == len(row.cells) - first
        cells = grid.padded(row._replace(blanks_follow=True) if ends_before_own else row)[first:]
        # Where a row of totals meets a column of totals, there is often nothing either.
        for column in [own, *summary_columns] if summary_columns and summaries.is_named(label) else [own]:
            if column < width and diagonal.is_left_out(cells[column]):
                left_out[index, column], cells[column] = cells[column].strip(), "0"
        lines.append(row.line)
        if has_labels:
            rows.append(label)
        texts.append(numbers.SEPARATOR.join(cells))
        if texts[-1].count(numbers.SEPARATOR) >= width:
            raise InputError(f"line {row.line} holds a control character")
        check_shape(len(lines), width)

    def place(row: int, column: int) -> str:
        return grid.place(lines[row], first + column)

    values = numbers.parse_table(texts, usual_mark, place)
    for cell in left_out:
        values[cell] = np.nan
    return Table(values, rows, columns, lambda i, j: numbers.not_a_payoff(place(i, j), left_out[i, j]))


def _own_columns(values: Floats, rows: Sequence[str], columns: Sequence[str]) -> list[int] | None:
    """Each row's own column, if the table is a matchup chart that leaves out those cells and no others."""
    if diagonal.same_players(rows, columns):
        column_of = {label: index for index, label in enumerate(columns)}
        own = [column_of[label] for label in rows]
    elif len(values) == values.shape[1] > 2:  # in a 2 × 2 table, any two cells have a constant sum
        own = list(range(len(values)))
    else:
        return None
    missing = np.isnan(values)
    return own if missing.sum() == len(own) and missing[np.arange(len(own)), own].all() else None


def _picked(labels: list[str], kept: Sequence[int]) -> list[str]:
    return [labels[index] for index in kept] if labels else []


def to_game(table: Table, layout: Layout) -> MatrixGame:
    """The game without the table's summaries and with its diagonal, if nothing about it is in doubt."""
    values, rows, columns, fault = table
    kept_rows, kept_columns = np.arange(len(values)), np.arange(values.shape[1])
    if layout.payoff != ALL:
        summary_rows, summary_columns = summaries.find(values, rows, columns)
        if summary_rows or summary_columns:
            kept_rows = np.delete(kept_rows, summary_rows)
            kept_columns = np.delete(kept_columns, summary_columns)
            values = values[np.ix_(kept_rows, kept_columns)]
            rows, columns = _picked(rows, kept_rows.tolist()), _picked(columns, kept_columns.tolist())
        if not rows and layout.labels is None:
            long_form.check_is_matrix(values)
        summaries.check_none_left(values, rows, columns)
    if (missing := np.isnan(values)).any():
        if (own := _own_columns(values, rows, columns)) is None:
            row, column = np.argwhere(missing)[0]
            raise fault(int(kept_rows[row]), int(kept_columns[column]))
        values = values.copy()
        diagonal.fill(values, rows, own)
    edges.check_are_payoffs(values, bool(columns), bool(rows), layout)
    if "" in rows and any(rows) and layout.payoff != ALL:
        raise InputError(
            f"row {rows.index('') + 1} of the payoffs has no label, though the others have. If it gives "
            f"units or totals, delete it; if it is an action, label it"
        )
    return MatrixGame(values, labels=(rows, columns))


def read(grid: Grid, layout: Layout, usual_mark: str = ".") -> MatrixGame:
    """A long form or a matrix. `usual_mark` is the decimal mark that goes with the file's delimiter."""
    if columns := long_form.columns_of(grid, layout):
        return long_form.read(grid, columns, usual_mark)
    grid, has_labels = edges.settle(grid, layout)
    return to_game(_parse(grid, has_labels, usual_mark), layout)
