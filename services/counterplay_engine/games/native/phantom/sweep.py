"""Summing the opponent's plan over the routes that fit each of the responder's, on one final board.

Two routes fit if they can be played against each other, turn by turn, up to the winner's last stone. Testing
every pair would be a walk of the tree. Instead we go through the responder's tries in order, and forget what
no longer matters of the opponent's route. Its *remainder* is the tries that it has yet to make, where a miss
on a stone that the responder has already placed no longer says which. Routes with one remainder are summed.

Labels are renumbered after each of the responder's tries, so as to skip those that it has tried. All its
openings with the same numbers of placements and misses, a *stage*, then have the same remainders, and take
the same sums. A stage is a table with a row for each remainder and a column for each opening.
"""

from typing import NamedTuple

import numpy as np

from counterplay_engine.games.native.observations import ABSENT
from counterplay_engine.games.native.phantom.infosets import Numbering
from counterplay_engine.games.native.phantom.routes import Labels, Routes, Stage, in_runs, openings
from counterplay_engine.games.native.phantom.rules import Rules
from counterplay_engine.kernel import Bools, Floats, Indices, Ints, kernel

# A remainder is an integer with a digit for each try, the next one lowest. A digit is a label plus 1.
_DIGIT_BITS = 4
_DIGIT = (1 << _DIGIT_BITS) - 1
_KNOWN_MISS = _DIGIT  # a miss on a stone that the responder has placed
_MISFIT, _FINISHED = -1, -2  # in place of a remainder: the routes do not fit, or have ended together


class Sweep(NamedTuple):
    """The sums for all final boards with one winner and the same numbers of stones.

    The rows of every stage lie end to end in one array of values. A link adds a row to part of a later one.
    Row 0 is a single value with no links, and takes the opponent's routes that fit nothing.
    """

    sources: Routes  # the opponent's, each addressed by its row
    targets: Routes  # the responder's, each addressed by its place among the values
    row_start: Indices  # (rows + 1,)
    link_start: Indices  # (linked rows + 1,); the later rows hold the targets
    link_row: Indices  # (links,)
    link_address: Indices  # (links,)
    payoff: float  # to the responder


@kernel
def _opponent_tries(remainder: int, unplaced: int, responder_wins: bool) -> int:
    """The remainder after the opponent's turn, when the responder has `unplaced` stones yet to place."""
    if remainder == 0 or remainder & _DIGIT <= unplaced:
        return _MISFIT
    remainder >>= _DIGIT_BITS
    if remainder == 0 and not responder_wins:
        return _FINISHED if unplaced == 0 else _MISFIT
    return remainder


@kernel
def _responder_tries(remainder: int, label: int, unplaced: int, abrupt: bool, responder_wins: bool) -> int:
    """The remainder when the responder is next to try. Labels below `unplaced` are its own stones."""
    places = label < unplaced
    renumbered, shift = 0, 0
    while remainder:
        digit = remainder & _DIGIT
        remainder >>= _DIGIT_BITS
        if digit == label + 1:
            if not places:
                return _MISFIT  # the opponent has yet to place the stone that the responder would miss on
            if not abrupt:
                continue  # such a miss costs no turn, so it need not be remembered at all
            digit = _KNOWN_MISS
        elif label + 1 < digit < _KNOWN_MISS:
            digit -= 1
        renumbered |= digit << shift
        shift += _DIGIT_BITS
    if not places:
        return _opponent_tries(renumbered, unplaced, responder_wins) if abrupt else renumbered
    if responder_wins and unplaced == 1:
        return _FINISHED if renumbered == 0 else _MISFIT
    return _opponent_tries(renumbered, unplaced - 1, responder_wins)


@kernel
def _advance(remainders: Ints, unplaced: int, abrupt: bool, responder_wins: bool, after: Ints) -> None:
    for row in range(remainders.size):
        for label in range(after.shape[1]):
            after[row, label] = _responder_tries(remainders[row], label, unplaced, abrupt, responder_wins)


@kernel
def _first_remainders(
    tries: Labels, own: int, opposing: int, seat: int, responder_wins: bool, out: Ints
) -> None:
    """The remainder of each of the opponent's routes, when the responder is first to try."""
    for route in range(tries.shape[0]):
        remainder = 0
        for turn in range(tries.shape[1]):
            label = tries[route, turn]
            responders_label = label + own if label < opposing else label - opposing
            remainder |= (responders_label + 1) << _DIGIT_BITS * turn
        out[route] = _opponent_tries(remainder, own, responder_wins) if seat == 1 else remainder


class _Table:
    """One stage, while a sweep is being built."""

    def __init__(
        self, stage: Stage, ways: Labels, arrivals: list[Ints], own: int, rules: Rules, wins: bool
    ) -> None:
        self.stage, self.ways, self.unplaced = stage, ways, own - stage[0]
        self.remainders = np.unique(np.concatenate([after[after >= 0] for after in arrivals]))
        self.after = np.empty((self.remainders.size, ways.shape[1] - sum(stage)), np.int64)  # (rows, labels)
        _advance(self.remainders, self.unplaced, rules.abrupt, wins, self.after)
        self.first_row = self.finished_row = 0

    def onward(self) -> list[tuple[Stage, slice]]:
        """The stage after a placement and that after a miss, each with the labels that lead there."""
        placed, missed = self.stage
        return [
            ((placed + 1, missed), slice(self.unplaced)),
            ((placed, missed + 1), slice(self.unplaced, None)),
        ]

    def find(self, remainders: Ints) -> Ints:
        """Each remainder's position in the table, or else _FINISHED or _MISFIT."""
        position = np.searchsorted(self.remainders, remainders)
        present = np.append(self.remainders, _MISFIT)[position] == remainders
        return np.where(remainders < 0, remainders, np.where(present, position, _MISFIT))

    def rows(self, positions: Ints) -> Ints:
        """The rows of the sweep for these results of `find`."""
        return np.select(
            [positions >= 0, positions == _FINISHED], [self.first_row + positions, self.finished_row], 0
        )


def _tables(
    rules: Rules, seat: int, own: int, opposing: int, wins: bool, first: list[Ints]
) -> dict[Stage, _Table]:
    """Every stage, each after those that lead to it. In the end `after` holds positions in the next tables."""
    tables: dict[Stage, _Table] = {}
    arrivals = {(0, 0): first}
    for stage, ways in openings(rules, seat, own, opposing).items():
        table = tables[stage] = _Table(stage, ways, arrivals[stage], own, rules, wins)
        for later, labels in table.onward():
            arrivals.setdefault(later, []).append(table.after[:, labels])
    # Going backward, drop the remainders that cannot finish.
    for table in reversed(tables.values()):
        for later, labels in table.onward():
            table.after[:, labels] = (
                tables[later].find(table.after[:, labels]) if later in tables else _MISFIT
            )
        can_finish = (table.after != _MISFIT).any(axis=1)
        table.remainders, table.after = table.remainders[can_finish], table.after[can_finish]
    return tables


def _lay_out(tables: dict[Stage, _Table]) -> Ints:
    """Give each table its rows, and return where each row starts among the values."""
    lengths = [np.ones(1, np.int64)]
    for table in tables.values():
        table.first_row = sum(map(len, lengths))
        lengths.append(np.full(table.remainders.size, len(table.ways)))
    for table in tables.values():
        if table.unplaced == 0:
            table.finished_row = sum(map(len, lengths))
            lengths.append(np.array([len(table.ways)]))
    return np.cumsum(np.concatenate([[0], *lengths]))


def _links(tables: dict[Stage, _Table], row_start: Ints) -> tuple[Ints, Ints, Ints]:
    counts, rows, addresses = [np.zeros(1, np.int64)], [], []
    for table in tables.values():
        row, column = np.zeros_like(table.after), np.zeros(table.after.shape[1], np.int64)
        (after_placing, placements), (after_missing, misses) = table.onward()
        # These columns follow the order of `openings`, where the ways that end in a miss come last.
        if after_placing in tables:
            row[:, placements] = tables[after_placing].rows(table.after[:, placements])
            column[placements] = len(table.ways) * np.arange(table.unplaced)
        if after_missing in tables:
            row[:, misses] = tables[after_missing].rows(table.after[:, misses])
            column[misses] = len(tables[after_missing].ways) + len(table.ways) * np.arange(
                -column[misses].size, 0
            )
        linked = table.after != _MISFIT
        counts.append(linked.sum(axis=1))
        rows.append(row[linked])
        addresses.append((row_start[row] + column)[linked])
    return np.cumsum(np.concatenate([[0], *counts])), np.concatenate(rows), np.concatenate(addresses)


def _whole_routes(
    stages: dict[Stage, Labels], stones: int, must_end_placing: bool
) -> dict[Stage, tuple[Labels, Ints]]:
    """The openings that place all the stones, as (routes, tries), with their positions in their stage."""
    routes = {}
    for (placed, missed), ways in stages.items():
        if placed == stones and placed + missed > 0:
            tries = ways[:, : placed + missed]
            positions = np.flatnonzero(tries[:, -1] < stones) if must_end_placing else np.arange(len(tries))
            routes[placed, missed] = tries[positions], positions
    return routes


def build(
    rules: Rules, numberings: tuple[Numbering, Numbering], seat: int, wins: bool, own: Ints, opposing: Ints
) -> Sweep:
    """The sweep for the responder in `seat`. `own` and `opposing` give each board's cells: (boards, stones)."""
    stones, opposing_stones = own.shape[1], opposing.shape[1]
    # Only the loser of an abrupt game can end on a miss.
    stages = openings(rules, 1 - seat, opposing_stones, stones)
    sources = [
        tries for tries, _ in _whole_routes(stages, opposing_stones, not (rules.abrupt and wins)).values()
    ]
    first = [np.empty(len(tries), np.int64) for tries in sources]
    for tries, remainders in zip(sources, first, strict=True):
        _first_remainders(tries, stones, opposing_stones, seat, wins, remainders)

    tables = _tables(rules, seat, stones, opposing_stones, wins, first)
    row_start = _lay_out(tables)
    link_start, link_row, link_address = _links(tables, row_start)

    source_rows = [tables[0, 0].rows(tables[0, 0].find(remainders)) for remainders in first]
    source_groups = [(tries, rows, rows > 0) for tries, rows in zip(sources, source_rows, strict=True)]
    stages = {stage: table.ways for stage, table in tables.items()}
    target_groups = []
    for stage, (tries, columns) in _whole_routes(stages, stones, wins or not rules.abrupt).items():
        row = tables[stage].finished_row
        target_groups.append((tries, row_start[row] + columns, np.full(len(tries), row in link_row)))
    return Sweep(
        in_runs(numberings[1 - seat], opposing_stones, np.hstack([opposing, own]), source_groups),
        in_runs(numberings[seat], stones, np.hstack([own, opposing]), target_groups),
        row_start.astype(np.uint32),
        link_start.astype(np.uint32),
        link_row.astype(np.uint32),
        link_address.astype(np.uint32),
        1.0 if wins else -1.0,
    )


@kernel
def _gather(sources: Routes, board: int, plan: Floats, values: Floats, live: Bools) -> bool:
    """Fill the first stage, whose rows are single values. Returns whether the plan can lead to this board."""
    run_start, width, first_sequence, rows = sources
    reached = False
    for run in range(width.size):
        if first_sequence[board, run] != ABSENT:
            sequence = np.uint64(first_sequence[board, run])
            for route in range(run_start[run], run_start[run + 1]):
                if plan[sequence] != 0.0:
                    values[rows[route]] += plan[sequence]
                    live[rows[route]] = reached = True
                sequence += width[run]
    return reached


@kernel
def _propagate(sweep: Sweep, values: Floats, live: Bools) -> None:
    """Add each row to those that follow it, and clear it. Rows that the plan never reaches are skipped."""
    row_start, link_start = sweep.row_start, sweep.link_start
    link_row, link_address = sweep.link_row, sweep.link_address
    for row in range(np.uint64(link_start.size - 1)):
        if not live[row]:
            continue
        live[row] = False
        following = row + np.uint64(1)
        start, length = np.uint64(row_start[row]), np.uint64(row_start[following] - row_start[row])
        if length == 1:
            value, values[start] = values[start], 0.0
            for link in range(link_start[row], link_start[following]):
                live[link_row[link]] = True
                values[link_address[link]] += value
            continue
        for link in range(link_start[row], link_start[following]):
            live[link_row[link]] = True
            address = np.uint64(link_address[link])
            for column in range(length):
                values[address + column] += values[start + column]
        for column in range(length):
            values[start + column] = 0.0


@kernel
def _scatter(targets: Routes, board: int, values: Floats, payoff: float, out: Floats) -> None:
    run_start, width, first_sequence, addresses = targets
    for run in range(width.size):
        if first_sequence[board, run] != ABSENT:
            sequence = np.uint64(first_sequence[board, run])
            for route in range(run_start[run], run_start[run + 1]):
                out[sequence] += payoff * values[addresses[route]]
                sequence += width[run]


@kernel
def add_payoffs(sweep: Sweep, plan: Floats, payoff: float, values: Floats, live: Bools, out: Floats) -> None:
    """Add `payoff` times the plan's weight on the fitting routes to each of the responder's sequences.

    `values` and `live` are work space. They must be clear, and are left so.
    """
    first_target_row, rows = sweep.link_start.size - 1, sweep.row_start.size - 1
    for board in range(sweep.sources.first_sequence.shape[0]):
        if _gather(sweep.sources, board, plan, values, live):
            _propagate(sweep, values, live)
            _scatter(sweep.targets, board, values, payoff, out)
            values[sweep.row_start[first_target_row] : sweep.row_start[rows]] = 0.0
    live[first_target_row:rows] = False
