"""Payoff tables with one line for each pair of actions: row, column, payoff."""

import re
from array import array
from collections.abc import Iterable

import numpy as np

from counterplay_engine.errors import InputError
from counterplay_engine.games.files import layout as layouts
from counterplay_engine.games.files import numbers
from counterplay_engine.games.files.layout import Layout
from counterplay_engine.games.matrix import MatrixGame, check_shape
from counterplay_engine.kernel import Floats

_HEADINGS = (
    re.compile(r"rows?([ _]?(action|player|label))?|i|(p|player|action)[ _]?1"),
    re.compile(r"col(umn)?s?([ _]?(action|player|label))?|j|(p|player|action)[ _]?2"),
    re.compile(r"payoffs?|value|utility|reward|return|score"),
)


def roles(layout: Layout) -> list[int]:
    """Which cells of a line hold the row, the column and the payoff; empty if this is not a long form."""
    headings = [cell.strip().lower() for cell in layout.header.cells] if layout.header else []
    indexed = layout.width == 4 and headings[:1] == [""]  # an index column, as pandas writes
    if layout.width - indexed != 3:
        return []
    places = range(indexed, layout.width)
    if len(headings) == layout.width:
        named = [place for pattern in _HEADINGS for place in places if pattern.fullmatch(headings[place])]
        if len(named) == 3:
            return named
    worded = [p for p in places if not any(map(numbers.is_number, _column(layout, p)))]
    if len(worded) == 2 and all(any(cell.strip() for cell in _column(layout, p)) for p in worded):
        return worded + [place for place in places if place not in worded]
    return []


def _column(layout: Layout, place: int) -> list[str]:
    return [row.cells[place] for row in layout.sample if place < len(row.cells)]


def could_be(payoffs: Floats) -> bool:
    """Whether a table of numbers would also read as a long form with numbered actions."""
    if payoffs.shape[1] != 3 or (payoffs[:, :2] % 1).any() or (payoffs[:, :2] < 0).any():
        return False
    rows, columns = np.unique(payoffs[:, 0]).size, np.unique(payoffs[:, 1]).size
    return min(rows, columns) > 1 and rows * columns == len(payoffs) == len(np.unique(payoffs[:, :2], axis=0))


class Pairs:
    """Collects the pairs of action labels, numbering the actions as they first appear."""

    def __init__(self) -> None:
        self._actions: tuple[dict[str, int], dict[str, int]] = ({}, {})
        self._indices = array("q")

    def add(self, labels: Iterable[str]) -> None:
        self._indices.extend(
            a.setdefault(label, len(a)) for a, label in zip(self._actions, labels, strict=True)
        )
        check_shape(len(self._actions[0]), len(self._actions[1]))

    def game(self, payoffs: Floats) -> MatrixGame:
        rows, columns = (list(actions) for actions in self._actions)
        shape = len(rows), len(columns)
        cells = np.ravel_multi_index(tuple(np.array(self._indices).reshape(-1, 2).T), shape)
        counts = np.bincount(cells, minlength=len(rows) * len(columns)).reshape(shape)
        for wrong, problem in ((counts > 1, "is given more than once"), (counts == 0, "is missing")):
            if wrong.any():
                row, column = np.argwhere(wrong)[0]
                raise InputError(
                    f"the payoff of row {rows[row]!r} against column {columns[column]!r} {problem}"
                )
        return MatrixGame(payoffs[np.argsort(cells)].reshape(shape), labels=(rows, columns))


def read(layout: Layout, places: list[int], usual_mark: str) -> MatrixGame:
    pairs, lines, cells = Pairs(), array("q"), []
    for line, row in layouts.full_rows(layout):
        labels = row[places[0]].strip(), row[places[1]].strip()
        if not all(labels):
            raise InputError(f"line {line}: an action's label is missing")
        pairs.add(labels)
        lines.append(line)
        cells.append(row[places[2]].replace(numbers.SEPARATOR, "\ufffd"))
    column = layout.margin + places[2] + 1
    payoffs = numbers.parse_table(cells, usual_mark, lambda i, _: f"line {lines[i]}, column {column}")
    return pairs.game(payoffs.ravel())
