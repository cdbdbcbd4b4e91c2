"""A DataFrame of numbers. It reads as its CSV does, but a matrix's payoffs never become text."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from counterplay_engine.errors import InputError
from counterplay_engine.games.files import edges, long_form, numbers, table
from counterplay_engine.games.files.grid import SAMPLE_ROWS, Grid, Row
from counterplay_engine.games.files.layout import Layout
from counterplay_engine.games.matrix import MatrixGame, check_shape
from counterplay_engine.kernel import Floats

_SAMPLE_CELLS = 2000  # a wide frame's layout is decided from fewer rows, as each cell must become text
_FIRST_LINE = 2  # of the body, under the header


def _text(value: float) -> str:
    """Exact, and with no decimals in a whole number, which may be a label."""
    return "" if math.isnan(value) else repr(value).removesuffix(".0")


def _rows(values: Floats, index: Sequence[str]) -> Iterator[Row]:
    for position, row in enumerate(values):
        yield Row(_FIRST_LINE + position, [*index[position : position + 1], *map(_text, row.tolist())])


def read(values: Floats, headings: Sequence[str], index: Sequence[str], layout: Layout) -> MatrixGame:
    """`values` is (m, n). Where there is an `index`, the first of the `headings` stands above it."""
    first = int(bool(index))  # the grid's first column of values
    if values.ndim != 2 or len(headings) != first + values.shape[1] or len(index) not in (0, len(values)):
        raise InputError(f"the headings and the index do not fit values of shape {values.shape}")
    if not values.size:
        check_shape(*values.shape)
    rows = _rows(values, index)
    sample = list(itertools.islice(rows, min(SAMPLE_ROWS, 2 + _SAMPLE_CELLS // len(headings))))
    grid = Grid(Row(1, list(headings)), sample, itertools.chain(sample, rows), len(headings), margin=0)
    if columns := long_form.columns_of(grid, layout):
        return long_form.read(grid, columns, ".")
    labels = list(index)
    if not index and edges.settle(grid, layout)[1]:
        first, labels, values = 1, list(map(_text, values[:, 0].tolist())), values[:, 1:]
    check_shape(*values.shape)

    def fault(row: int, column: int) -> InputError:
        return numbers.not_a_payoff(
            grid.place(_FIRST_LINE + row, first + column), _text(float(values[row, column]))
        )

    if (infinite := np.isinf(values)).any():
        raise fault(*np.argwhere(infinite)[0])
    return table.to_game(table.Table(values, labels, list(headings[first:]), fault), layout)
