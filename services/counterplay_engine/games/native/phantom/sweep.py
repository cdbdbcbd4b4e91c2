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
from counterplay_engine.games.native.phantom.routes import Routes
from counterplay_engine.kernel import Bools, Floats, Indices, kernel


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
        # Unsigned throughout, as a test for negative subscripts would stop the sums from being vectorised.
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
