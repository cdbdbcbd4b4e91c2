"""The ways in which one player can arrive at a final board.

Fix the final board. A *route* is a player's tries in order: all of its own stones, and some of the opponent's.
Cells go by *labels*, which number the player's stones in the order of their cells, and then the opponent's.
Boards with the same numbers of stones thus have the same routes. On each board, a route is one sequence.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.games.native.observations import ABSENT
from counterplay_engine.games.native.phantom.infosets import Numbering, first_rank
from counterplay_engine.games.native.phantom.rules import Rules
from counterplay_engine.kernel import Bools, Indices, Ints, kernel

Labels = NDArray[np.uint8]
Stage = tuple[int, int]  # the numbers of placements and of misses so far


def openings(rules: Rules, seat: int, own: int, opposing: int) -> dict[Stage, Labels]:
    """The ways to reach each stage: (ways, labels), each its tries and then the untried labels, rising.

    A stage lists those that end in a placement and then those that end in a miss. Within each part they go by
    the last try's position among the labels that were untried, and then in the order of the stage before.
    """
    labels = own + opposing
    stages = {(0, 0): np.arange(labels, dtype=np.uint8)[None]}

    def extend(stage: Stage, positions: range) -> list[Labels]:
        tried = sum(stage)
        untried = range(tried, labels)
        return [
            stages[stage][:, [*range(tried), untried[position], *np.delete(untried, position)]]
            for position in positions
        ]

    for placed in range(own + 1):
        for missed in range(opposing + 1):
            parts = []
            if (placed - 1, missed) in stages:
                parts += extend((placed - 1, missed), range(own - placed + 1))
            if (placed, missed - 1) in stages and rules.can_miss(seat, placed, missed - 1):
                parts += extend((placed, missed - 1), range(own - placed, labels - placed - missed + 1))
            if parts:
                stages[placed, missed] = np.concatenate(parts)
    return stages


class Routes(NamedTuple):
    """Routes in *runs*. Those of a run differ only in the order of the tries before the last.

    On any board, a run is therefore one action at consecutive information sets.
    """

    run_start: Indices  # (runs + 1,)
    width: Indices  # (runs,): the actions at each of those sets, and so the step between their sequences
    first_sequence: Ints  # (boards, runs): ABSENT where the game would have ended sooner
    address: Indices  # (routes,): where the caller keeps each route's value


@kernel
def _rank(orders: Ints, own: int, tries: Labels, tried: Ints, ranks: Ints) -> None:
    for route in range(tries.shape[0]):
        placed, missed, rank = 0, 0, 0
        for label in tries[route]:
            if label < own:
                placed |= 1 << label
            else:
                missed |= 1 << label
            rank += first_rank(orders, placed, missed, label)
        tried[route], ranks[route] = placed | missed, rank


def _first_sequences(numbering: Numbering, own: int, boards: Ints, tried: Ints, last: Ints) -> Ints:
    """(boards, runs), for runs with the labels `tried` before the label `last`."""
    holds = tried >> np.arange(boards.shape[1])[:, None] & 1  # (labels, runs)
    bits = 1 << boards  # (boards, labels)
    placed, missed = bits[:, :own] @ holds[:own], bits[:, own:] @ holds[own:]
    view = numbering.view_of[placed, missed]
    action = np.bitwise_count(~(placed | missed) & (bits[:, last] - 1))
    return np.where(view == ABSENT, ABSENT, numbering.first_sequence[view] + action)


def in_runs(numbering: Numbering, own: int, boards: Ints, groups: list[tuple[Labels, Ints, Bools]]) -> Routes:
    """Arrange routes in runs, and leave out each run that has no route in use.

    `boards` gives each label's cell: (boards, labels). Each group has routes of one length, as (routes, tries),
    with their addresses and whether they are in use. A group holds the whole of any run that it touches.
    """
    labels = boards.shape[1]
    keys, ranks = [], []
    for tries, _, _ in groups:
        tried, rank = np.empty((2, len(tries)), np.int64)
        _rank(numbering.orders, own, np.ascontiguousarray(tries[:, :-1]), tried, rank)
        keys.append(tried * labels + tries[:, -1])
        ranks.append(rank)
    key, rank = np.concatenate(keys), np.concatenate(ranks)
    addresses, used = (np.concatenate([group[field] for group in groups]) for field in (1, 2))
    kept = np.bincount(key, weights=used) > 0
    lengths = np.bincount(key) * kept
    run_start = np.cumsum([0, *lengths[kept]])
    address = np.empty(run_start[-1], np.uint32)
    address[((np.cumsum(lengths) - lengths)[key] + rank)[kept[key]]] = addresses[kept[key]]
    tried, last = np.divmod(np.flatnonzero(kept), labels)
    width = (numbering.cells - np.bitwise_count(tried)).astype(np.uint32)
    return Routes(
        run_start.astype(np.uint32), width, _first_sequences(numbering, own, boards, tried, last), address
    )
