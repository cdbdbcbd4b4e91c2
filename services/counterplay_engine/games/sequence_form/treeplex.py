"""One player's strategy space in the sequence form.

A *policy* gives each action's probability at each information set, in one flat vector. A *plan*
(realisation plan) gives each sequence's probability, and has one more entry: the empty sequence, first.
"""

from typing import NamedTuple

import numpy as np

from counterplay_engine.kernel import Bools, Floats, Indices, kernel


class Treeplex(NamedTuple):
    """Information sets, each listed after the one that leads to it."""

    start: Indices  # (infosets + 1,): set i owns the sequences from start[i] up to start[i + 1]
    parent: Indices  # (infosets,): the player's own sequence on arriving there

    @classmethod
    def simplex(cls, actions: int) -> "Treeplex":
        return cls(np.array([1, actions + 1], np.uint32), np.zeros(1, np.uint32))

    @property
    def sequences(self) -> int:
        return int(self.start[-1])

    @property
    def widths(self) -> Indices:
        """The number of actions at each information set."""
        return np.diff(self.start)

    def uniform(self) -> Floats:
        return np.repeat(1.0 / self.widths, self.widths)

    def plan(self, policy: Floats) -> Floats:
        plan = np.empty(self.sequences)
        plan[1:] = policy
        realise(self, plan, plan)
        return plan

    def policy(self, plan: Floats) -> Floats:
        """The policy that realises a plan. It is uniform where the plan never arrives."""
        local = np.empty(self.sequences)
        normalise(self, plan, local)
        return local[1:]

    def restricted(self, kept: Bools) -> "Treeplex":
        """With only these sequences, which `close_downward` has made consistent."""
        before = np.append(0, kept.cumsum()).astype(np.uint32)  # how many kept sequences precede each one
        reached = kept[self.parent]
        return Treeplex(np.append(before[self.start[:-1][reached]], before[-1]), before[self.parent[reached]])


@kernel
def close_downward(treeplex: Treeplex, kept: Bools) -> None:
    """Drop each sequence that leads to an information set with no kept action, and then all that follow one."""
    start, parent = treeplex
    for i in range(parent.size - 1, -1, -1):
        has_action = False
        for s in range(start[i], start[i + 1]):
            has_action |= kept[s]
        kept[parent[i]] &= has_action
    for i in range(parent.size):
        for s in range(start[i], start[i + 1]):
            kept[s] &= kept[parent[i]]


@kernel
def realise(treeplex: Treeplex, local: Floats, plan: Floats) -> None:
    """Multiply action probabilities, indexed by sequence, down the tree. `plan` may be `local`."""
    start, parent = treeplex
    plan[0] = 1.0
    for i in range(parent.size):
        reach = plan[parent[i]]
        for s in range(start[i], start[i + 1]):
            plan[s] = reach * local[s]


@kernel
def normalise(treeplex: Treeplex, weights: Floats, local: Floats) -> None:
    """Turn the positive part of each information set's weights into a distribution."""
    start, parent = treeplex
    for i in range(parent.size):
        first, last = start[i], start[i + 1]
        total = 0.0
        for s in range(first, last):
            total += max(weights[s], 0.0)
        for s in range(first, last):
            local[s] = max(weights[s], 0.0) / total if total > 0.0 else 1.0 / (last - first)
