"""Payoff tables with one line for each pair of actions: row, column, payoff."""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from counterplay_engine.errors import InputError
from counterplay_engine.games.files import diagonal, headings, numbers
from counterplay_engine.games.files.grid import Grid
from counterplay_engine.games.files.layout import ALL, SAY_ALL, SAY_PAYOFF, Layout
from counterplay_engine.games.matrix import MatrixGame, check_shape
from counterplay_engine.kernel import Floats

_SUM_UP = "Give each pair one line, with its mean payoff"
_WIDEST = 8  # a wider table of bare numbers is not taken for a long form
# Small matrices of small numbers look like lists of pairs by chance, so those need this many lines.
_FEWEST_LINES = 6


class Columns(NamedTuple):
    """Where a line holds each part."""

    row: int
    column: int
    payoff: int


def _stated_payoff(grid: Grid, name: str) -> int:
    if (index := headings.find(name, grid.headings)) is not None:
        return index
    if name.isdecimal() and len(name) < 9 and 0 < int(name) - grid.margin <= grid.width:
        return int(name) - grid.margin - 1
    known = ", ".join(map(repr, filter(None, grid.headings[:20])))
    raise InputError(
        f"payoff={name!r}, but there is no such column; give a column's number from 1"
        + (f", or one of: {known}" if known else "")
    )


def _holds_names(cells: list[str]) -> bool:
    return any(map(numbers.is_name, cells)) and not any(map(numbers.is_number, cells))


def _holds_ids(cells: list[str]) -> bool:
    return all(cell.removesuffix(".0").isdecimal() or numbers.is_name(cell) for cell in cells)


def _players(grid: Grid, layout: Layout, stated: int | None) -> tuple[int, int] | None:
    """The columns of the two players' actions, if the table is a long form."""
    titles = grid.headings
    named = headings.players(titles)
    if named and (stated is not None or headings.payoffs(titles)):
        return named
    worded = [index for index in range(min(grid.width, 40)) if _holds_names(grid.column(index))]
    if named and set(named) <= set(worded):
        return named
    if len(worded) == 2:
        return worded[0], worded[1]
    has_index = grid.header is not None and headings.index_heading(titles[0])
    if stated is not None:
        others = [index for index in range(has_index, grid.width) if index != stated]
        if len(others) < 2 or len(worded) > 2:
            raise InputError("cannot tell which columns hold the actions; head them row and column")
        return others[0], others[1]
    is_chart = worded == [0] and (has_index or (named is not None and 0 in named))
    if named and layout.labels is None and not is_chart and grid.width - has_index > 2:
        return named if all(_holds_ids(grid.column(index)) for index in named) else None
    return None


def _payoff(grid: Grid, players: tuple[int, int]) -> int:
    titles = grid.headings
    has_index = grid.header is not None and headings.index_heading(titles[0]) and grid.width > 3
    others = [index for index in range(has_index, grid.width) if index not in players]
    named = [index for index in headings.payoffs(titles) if index in others]
    if len(named) == 1:
        return named[0]
    if len(others) == 1 and all(_holds_names(grid.column(index)) for index in players):
        return others[0]
    choices = ", ".join(
        repr(titles[index] or str(grid.margin + index + 1)) for index in (named or others)[:8]
    )
    if players[0] == 0 and players[1] == grid.width - 1 > 2:
        raise InputError(
            f"column {grid.margin + grid.width} holds words, as the first does. If it is a column of notes "
            f"beside a matrix, delete it; if this is a long form, {SAY_PAYOFF}"
        )
    raise InputError(
        f"this looks like a long form, with a line for each pair of actions, but the payoffs may be in "
        f"{'any of ' * (len(others) > 1)}{choices}; {SAY_PAYOFF}. If it is a matrix, {SAY_ALL}"
    )


def columns_of(grid: Grid, layout: Layout) -> Columns | None:
    """None if the table is a matrix."""
    if layout.payoff == ALL:
        return None
    if layout.payoff is None:
        headings.refuse_result(grid.headings)
        if outcomes := headings.outcomes(grid.headings):
            raise InputError(
                f"the column {grid.headings[outcomes[0]]!r} shows that this is a log of matches, not a table "
                f"of payoffs. {_SUM_UP}, under the headings row, column and payoff"
            )
        if grid.width < 3:
            return None
    stated = None if layout.payoff is None else _stated_payoff(grid, layout.payoff)
    if (players := _players(grid, layout, stated)) is None:
        return None
    if stated in players:
        raise InputError(f"payoff={layout.payoff!r}, but that column holds a player's actions")
    return Columns(*players, _payoff(grid, players) if stated is None else stated)


def _lists_every_pair(ids: Floats, width: int) -> bool:
    """Whether the (lines, 2) ids are each pair of two sets once, with or without a player against itself."""
    rows, columns = np.unique(ids[:, 0]).size, np.unique(ids[:, 1]).size
    is_long = len(ids) >= _FEWEST_LINES
    every_pair = min(rows, columns) > 1 and len(ids) == rows * columns and (width == 3 or is_long)
    players = np.unique(ids).size
    other_players = is_long and len(ids) == players * (players - 1) and (ids[:, 0] != ids[:, 1]).all()
    return bool(every_pair or other_players) and len(np.unique(ids, axis=0)) == len(ids)


def _lists_matches(ids: Floats, rest: Floats) -> bool:
    """Whether each line has two different players of three or more, and then the winner or a result."""
    if len(ids) < _FEWEST_LINES or np.unique(ids).size < 3 or (ids[:, 0] == ids[:, 1]).any():
        return False
    names_winner = ((rest == ids[:, [0]]) | (rest == ids[:, [1]])).all(axis=0)
    gives_result = np.isin(rest, (-1, 0, 0.5, 1)).all(axis=0)
    return bool((names_winner | gives_result).any())


def check_is_matrix(table: Floats) -> None:
    """Refuse a table of numbers with no labels that would also read as a list of numbered players."""
    ids, width = table[:, :2], table.shape[1]
    if not 3 <= width <= _WIDEST or not ((ids >= 0) & (ids % 1 == 0)).all():
        return
    if _lists_every_pair(ids, width):
        raise InputError(
            f"the first two columns list every pair of two sets of numbers, so this may be a long form; "
            f"{SAY_PAYOFF} or, if it is a matrix, {SAY_ALL}"
        )
    if _lists_matches(ids, table[:, 2:]):
        raise InputError(
            f"each line has two players' numbers and who won, so this may be a log of matches. {_SUM_UP} "
            f"or, if it is a matrix, {SAY_ALL}"
        )


def _complete_chart(chart: Floats, players: list[str]) -> None:
    """Fill in what a symmetric game implies. `chart` is (n, n), with NaN where no line gave a payoff."""
    names, given = [repr(player) for player in players], ~np.isnan(chart)
    between = ~np.eye(len(chart), dtype=bool)
    if given[between].all() and not given.diagonal().any():
        diagonal.fill(chart, players, range(len(chart)))
    elif len(chart) > 2 and (given != given.T)[between].all():
        if not given.diagonal().any():
            raise InputError(
                f"each pair is given in one order only, so the table does not show what a draw is worth; "
                f"add a line for {names[0]} against itself, with a payoff such as 0, 0.5 or 50"
            )
        total = diagonal.mirrored_sum(chart, names)
        chart[~given] = np.where(between, total - chart.T, total / 2)[~given]


class Pairs:
    """Collects the pairs of action labels, numbering the actions as they first appear."""

    def __init__(self) -> None:
        self._actions: tuple[dict[str, int], dict[str, int]] = ({}, {})
        self._indices = array("q")

    def add(self, labels: Iterable[str]) -> None:
        for actions, label in zip(self._actions, labels, strict=True):
            self._indices.append(actions.setdefault(label, len(actions)))
        check_shape(len(self._actions[0]), len(self._actions[1]))

    def game(self, payoffs: Floats) -> MatrixGame:
        """`payoffs` has an entry for each pair that was added. NaN is a pair that was left out."""
        rows, columns = (list(actions) for actions in self._actions)
        row_of, column_of = np.array(self._indices).reshape(-1, 2).T
        repeats = np.bincount(row_of * len(columns) + column_of)
        if repeats.max() > 1:
            row, column = divmod(int(repeats.argmax()), len(columns))
            raise InputError(
                f"the payoff of row {rows[row]!r} against column {columns[column]!r} is given more than "
                f"once, as in a log of matches. {_SUM_UP}"
            )
        table = np.full((len(rows), len(columns)), np.nan)
        table[row_of, column_of] = payoffs
        if not np.isnan(table).any():
            return MatrixGame(table, labels=(rows, columns))
        if chart := self._as_chart(table):
            return chart
        row, column = np.argwhere(np.isnan(table))[0]
        raise InputError(f"the payoff of row {rows[row]!r} against column {columns[column]!r} is missing")

    def _as_chart(self, table: Floats) -> MatrixGame | None:
        """The symmetric game of all the players, if that has no payoff missing."""
        rows, columns = self._actions
        players = {player: index for index, player in enumerate(rows | columns)}
        # Where each pair is given once, one player may never be the row, and one never the column.
        if len(players) > min(len(rows), len(columns)) + 1:
            return None
        chart = np.full((len(players), len(players)), np.nan)
        chart[np.ix_([players[row] for row in rows], [players[column] for column in columns])] = table
        if len(players) > 1:
            _complete_chart(chart, list(players))
        return None if np.isnan(chart).any() else MatrixGame(chart, labels=(list(players), list(players)))


def read(grid: Grid, columns: Columns, usual_mark: str) -> MatrixGame:
    pairs, lines, left_out = Pairs(), array("q"), array("q")
    cells: list[str] = []
    for row in grid.body:
        # A line may stop before columns that do not matter, such as one for notes.
        line = grid.padded(row._replace(blanks_follow=True) if len(row.cells) > max(columns) else row)
        first, second, payoff = line[columns.row].strip(), line[columns.column].strip(), line[columns.payoff]
        if not (first and second):
            raise InputError(f"line {row.line}: an action's label is missing")
        if first == second and diagonal.is_left_out(payoff):
            left_out.append(len(cells))
            payoff = "0"
        pairs.add((first, second))
        lines.append(row.line)
        cells.append(payoff.replace(numbers.SEPARATOR, "\ufffd"))
    if not cells:
        raise InputError("the table has a header but no lines")
    payoffs = numbers.parse_table(
        cells, usual_mark, lambda i, _: grid.place(lines[i], columns.payoff)
    ).ravel()
    payoffs[left_out] = np.nan
    return pairs.game(payoffs)
