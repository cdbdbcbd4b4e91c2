"""Working out the rows and links of a sweep."""

import numpy as np

from counterplay_engine.games.native.phantom.infosets import Numbering
from counterplay_engine.games.native.phantom.remainders import FINISHED, MISFIT, advance, first_remainders
from counterplay_engine.games.native.phantom.routes import Labels, Stage, in_runs, openings
from counterplay_engine.games.native.phantom.rules import Rules
from counterplay_engine.games.native.phantom.sweep import Sweep
from counterplay_engine.kernel import Ints


class _Table:
    """One stage, while a sweep is being built. `arrivals` are the remainders that earlier stages lead to."""

    def __init__(
        self, stage: Stage, ways: Labels, arrivals: list[Ints], own: int, rules: Rules, wins: bool
    ) -> None:
        self.stage, self.ways, self.unplaced = stage, ways, own - stage[0]
        self.remainders = np.unique(np.concatenate([after[after >= 0] for after in arrivals]))
        self.after = np.empty((self.remainders.size, ways.shape[1] - sum(stage)), np.int64)  # (rows, labels)
        advance(self.remainders, self.unplaced, rules.abrupt, wins, self.after)
        self.first_row = self.finished_row = 0

    def onward(self) -> list[tuple[Stage, slice]]:
        """The stage after a placement and that after a miss, each with the labels that lead there."""
        placed, missed = self.stage
        return [
            ((placed + 1, missed), slice(self.unplaced)),
            ((placed, missed + 1), slice(self.unplaced, None)),
        ]

    def find(self, remainders: Ints) -> Ints:
        """Each remainder's position in the table, or else FINISHED or MISFIT."""
        position = np.searchsorted(self.remainders, remainders)
        present = np.append(self.remainders, MISFIT)[position] == remainders
        return np.where(remainders < 0, remainders, np.where(present, position, MISFIT))

    def rows(self, positions: Ints) -> Ints:
        """The rows of the sweep for these results of `find`."""
        return np.select(
            [positions >= 0, positions == FINISHED], [self.first_row + positions, self.finished_row], 0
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
            table.after[:, labels] = tables[later].find(table.after[:, labels]) if later in tables else MISFIT
        can_finish = (table.after != MISFIT).any(axis=1)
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
    """Where each row's links start, and the row and the address to which each link adds."""
    counts, rows, addresses = [np.zeros(1, np.int64)], [], []
    for table in tables.values():
        row = np.zeros_like(table.after)  # (rows, labels)
        column = np.zeros(table.after.shape[1], np.int64)  # (labels,)
        (after_placing, placements), (after_missing, misses) = table.onward()
        # These columns follow the order of `openings`, where the ways that end in a miss come last.
        if after_placing in tables:
            row[:, placements] = tables[after_placing].rows(table.after[:, placements])
            column[placements] = len(table.ways) * np.arange(table.unplaced)
        if after_missing in tables:
            row[:, misses] = tables[after_missing].rows(table.after[:, misses])
            unfound = column.size - table.unplaced
            ending_in_a_placement = len(tables[after_missing].ways) - unfound * len(table.ways)
            column[misses] = ending_in_a_placement + len(table.ways) * np.arange(unfound)
        linked = table.after != MISFIT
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
    winner_ends_placing, loser_ends_placing = True, not rules.abrupt
    stages = openings(rules, 1 - seat, opposing_stones, stones)
    routes = _whole_routes(stages, opposing_stones, loser_ends_placing if wins else winner_ends_placing)
    sources = [tries for tries, _ in routes.values()]
    first = [np.empty(len(tries), np.int64) for tries in sources]
    for tries, remainders in zip(sources, first, strict=True):
        first_remainders(tries, stones, opposing_stones, seat, wins, remainders)

    tables = _tables(rules, seat, stones, opposing_stones, wins, first)
    row_start = _lay_out(tables)
    link_start, link_row, link_address = _links(tables, row_start)

    source_rows = [tables[0, 0].rows(tables[0, 0].find(remainders)) for remainders in first]
    source_groups = [(tries, rows, rows > 0) for tries, rows in zip(sources, source_rows, strict=True)]
    stages = {stage: table.ways for stage, table in tables.items()}
    target_groups = []
    routes = _whole_routes(stages, stones, winner_ends_placing if wins else loser_ends_placing)
    for stage, (tries, columns) in routes.items():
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
