"""Best responses to mixtures in a game of millions of sequences, without a pass over them all.

A pure member meets only a few thousand of the responder's sequences, so its gradient is sparse. An exact run
has one dense member besides, uniform play. Below an information set that no sparse member leads to, only
that member counts, so the best play there is worked out once, and its value scales with the member's weight.
"""

from typing import NamedTuple

import numpy as np

from counterplay_engine.equilibria.response import back_up
from counterplay_engine.games.sequence_form.rows import Rows, RowStack, combine
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.kernel import Bools, Floats, Indices, kernel

NO_DENSE, SEVERAL_DENSE = -1, -2
_FEWEST_SEQUENCES = 100_000  # a pass over a smaller treeplex costs less than keeping track of the members


class Reach(NamedTuple):
    """Where the members lead in the responder's treeplex. In a small one, every array is empty."""

    infosets: Indices  # rising: those at or above a sequence that a sparse member meets
    dense_member: int  # or NO_DENSE, or SEVERAL_DENSE
    dense_values: Floats  # (sequences,): what each earns against that member, with best play after
    by_parent: Indices  # (infosets,): all of them, in the order of their parents
    parents: Indices  # (infosets,): those parents
    extra: Floats  # (sequences,): work space for what the other members add, which is left clear


@kernel
def _mark(treeplex: Treeplex, owners: Indices, sequences: Indices, reached: Bools) -> None:
    for first in sequences:
        sequence = np.int64(first)
        while sequence and not reached[owners[sequence - 1]]:
            reached[owners[sequence - 1]] = True
            sequence = np.int64(treeplex.parent[owners[sequence - 1]])


class ReachTracker:
    """Follows a stack of gradients, whose last one may be a candidate that is taken off again."""

    def __init__(self, responder: Treeplex, gradients: RowStack) -> None:
        self._responder, self._gradients, self._known = responder, gradients, 0
        none = np.empty(0, np.uint32)
        self._reach = Reach(none, NO_DENSE, np.empty(0), none, none, np.empty(0))
        if responder.sequences >= _FEWEST_SEQUENCES:
            by_parent = responder.parent.argsort(kind="stable").astype(np.uint32)
            values, extra = np.zeros(responder.sequences), np.zeros(responder.sequences)
            self._reach = Reach(none, NO_DENSE, values, by_parent, responder.parent[by_parent], extra)
            self._owners = np.arange(by_parent.size, dtype=np.uint32).repeat(responder.widths)
            self._reached = np.zeros(by_parent.size, np.bool_)

    def _joined(self, reach: Reach, member: int, reached: Bools) -> Reach:
        start, column, _ = self._gradients.rows
        sequences = column[start[member] : start[member + 1]]
        if sequences.size < self._responder.sequences:
            _mark(self._responder, self._owners, sequences, reached)
            return reach
        if reach.dense_member != NO_DENSE:
            return reach._replace(dense_member=SEVERAL_DENSE)
        values = self._gradients[member]
        back_up(self._responder, values)
        return reach._replace(dense_member=member, dense_values=values)

    def reach(self, with_candidate: bool) -> Reach:
        if not self._reach.extra.size:
            return self._reach
        members = len(self._gradients) - with_candidate
        for member in range(self._known, members):
            self._reach = self._joined(self._reach, member, self._reached)
        self._known, reached = members, self._reached.copy()
        reach = self._joined(self._reach, members, reached) if with_candidate else self._reach
        return reach._replace(infosets=np.flatnonzero(reached).astype(np.uint32))


@kernel
def _back_up_sparse(treeplex: Treeplex, gradients: Rows, reach: Reach, weights: Floats, share: float) -> None:
    """Fill `extra`, so that a sequence is worth that and `share` of its dense value."""
    start, parent = treeplex
    values, extra = reach.dense_values, reach.extra
    for member in range(weights.size):
        if member != reach.dense_member and weights[member] != 0.0:
            for entry in range(gradients.start[member], gradients.start[member + 1]):
                extra[gradients.column[entry]] += weights[member] * gradients.value[entry]
    for i in reach.infosets[::-1]:
        best, best_alone = -np.inf, -np.inf
        for s in range(start[i], start[i + 1]):
            best, best_alone = max(best, share * values[s] + extra[s]), max(best_alone, values[s])
        extra[parent[i]] += best - share * best_alone


@kernel
def _descend(treeplex: Treeplex, reach: Reach, share: float, played: Indices) -> int:
    """List the best pure plan's sequences, and return their number. The dense member settles ties."""
    values, extra = reach.dense_values, reach.extra
    played[0], length, done = 0, 1, 0
    while done < length:
        at = np.searchsorted(reach.parents, played[done])
        while at < reach.parents.size and reach.parents[at] == played[done]:
            infoset = reach.by_parent[at]
            best = np.int64(treeplex.start[infoset])
            for s in range(best + 1, np.int64(treeplex.start[infoset + 1])):
                gain = share * (values[s] - values[best]) + (extra[s] - extra[best])
                if gain > 0.0 or (gain == 0.0 and values[s] > values[best]):
                    best = np.int64(s)
            played[length] = best
            length, at = length + 1, at + 1
        done += 1
    return length


@kernel
def _price(gradients: Rows, width: int, played: Indices, earnings: Floats) -> None:
    for member in range(earnings.size):
        first, last = gradients.start[member], gradients.start[member + 1]
        columns, values = gradients.column[first:last], gradients.value[first:last]
        earnings[member] = 0.0
        for sequence in played:
            at = np.int64(sequence) if columns.size == width else np.searchsorted(columns, sequence)
            if at < columns.size and columns[at] == sequence:
                earnings[member] += values[at]


@kernel
def respond(
    treeplex: Treeplex, gradients: Rows, reach: Reach, weights: Floats, played: Indices, earnings: Floats
) -> tuple[float, int]:
    """The best response to a mixture: its value, and how many sequences it wrote to `played`.

    `earnings` is set to what it wins from each member.
    """
    extra = reach.extra
    share = weights[reach.dense_member] if reach.dense_member >= 0 else 0.0
    if reach.dense_member == SEVERAL_DENSE:
        combine(gradients, weights, extra)
        back_up(treeplex, extra)
    else:
        _back_up_sparse(treeplex, gradients, reach, weights, share)
    value, length = share * reach.dense_values[0] + extra[0], _descend(treeplex, reach, share, played)
    _price(gradients, extra.size, played[:length], earnings)
    if reach.dense_member == SEVERAL_DENSE:
        extra[:] = 0.0
    else:
        extra[0] = 0.0
        for i in reach.infosets:
            for s in range(treeplex.start[i], treeplex.start[i + 1]):
                extra[s] = 0.0
    return value, length
