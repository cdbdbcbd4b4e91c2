"""Playing episodes in a compiled tree. All of them move down it together, a level at a time."""

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from counterplay_engine.games.nodes import CHANCE, LEAF, Nodes
from counterplay_engine.games.sequence_form.form import SEATS, SequenceForm
from counterplay_engine.games.simulators.base import Episodes, Simulator, Turn
from counterplay_engine.games.simulators.encoding import Reads
from counterplay_engine.games.simulators.infosets import InfosetTable
from counterplay_engine.games.simulators.tensors import pick, signs
from counterplay_engine.games.units import Units
from counterplay_engine.kernel import Ints

_SHORT_OF_END = 1 - 1e-9  # so that rounding never carries a draw into the next chance node's outcomes


def _children(nodes: Nodes, parents: Ints) -> Ints:
    """Those of the first parent, then those of the second, and so on."""
    counts = nodes.children[parents].astype(np.int64)
    position_among_siblings = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.asarray(np.repeat(nodes.first_child[parents], counts) + position_among_siblings)


class _Level(NamedTuple):
    has_decisions: bool
    has_chance: bool
    widest: int  # the most children that one of its nodes has


def _levels(nodes: Nodes) -> list[_Level]:
    """One for each depth but the last, which holds only leaves."""
    levels, level = [], np.zeros(1, np.int64)
    while (below := _children(nodes, level)).size:
        actors, widest = nodes.actor[level], int(nodes.children[level].max())
        levels.append(_Level(bool((actors < CHANCE).any()), bool((actors == CHANCE).any()), widest))
        level = below
    return levels


class TreeSimulator(Simulator):
    pays_only_at_end = True
    gives = frozenset({Reads.FEATURES, Reads.KEYS})
    group = 1
    batch = 4096
    table: InfosetTable

    def __init__(self, nodes: Nodes, form: SequenceForm, table: InfosetTable, units: Units) -> None:
        super().__init__(table.encoding, table.actions, units, table.device)
        self.table, self.levels, self._nodes = table, _levels(nodes), nodes
        keys = np.zeros(nodes.actor.size, np.int64)
        for seat in SEATS:
            own = nodes.actor == seat
            infosets = np.searchsorted(form.treeplexes[seat].start, nodes.first_sequence[own])
            keys[own] = infosets + seat * table.first_count
        onward = np.where(nodes.actor < CHANCE, nodes.first_child, np.arange(nodes.actor.size))
        payoff = np.where(nodes.actor == LEAF, units.centre + units.scale * nodes.payoff.astype(float), 0.0)
        self.actor, self.keys = self._tensor(nodes.actor), self._tensor(keys)
        self.payoff = self._tensor(payoff)  # in the game's units, and 0 short of a leaf
        self.onward = self._tensor(onward)  # a decision's first child; any other node leads to itself

        # All chance outcomes lie on one line, each as long as its probability, so one search draws for all.
        forks = np.flatnonzero(nodes.actor == CHANCE)
        outcomes = _children(nodes, forks)
        line = nodes.odds[outcomes].astype(float).cumsum()
        ends = np.append(0.0, line[nodes.children[forks].astype(np.int64).cumsum() - 1])
        origin, length = np.zeros((2, nodes.actor.size))
        origin[forks], length[forks] = ends[:-1], np.diff(ends) * _SHORT_OF_END
        self._line, self._outcomes = self._tensor(line), self._tensor(outcomes)
        self._origin, self._length = self._tensor(origin), self._tensor(length)

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def start(self, seats: Tensor, generator: torch.Generator) -> Episodes:
        return _Episodes(self, seats, generator)

    def observe(self, turn: Turn, rows: Tensor | None) -> tuple[Tensor, Tensor]:
        assert turn.keys is not None
        keys = pick(turn.keys, rows)
        return pick(self.table.features, keys), pick(self.table.masks, keys)

    def draw_outcomes(self, nodes: Tensor, generator: torch.Generator) -> Tensor:
        """A child of each chance node. Any other node gets an arbitrary one."""
        uniform = torch.rand(len(nodes), generator=generator, device=self.device, dtype=torch.float64)
        spots = pick(self._origin, nodes) + uniform * pick(self._length, nodes)
        return pick(self._outcomes, torch.searchsorted(self._line, spots, right=True))

    @cached_property
    def _ancestry(self) -> tuple[Tensor, Tensor]:
        """Each node's parent, and the number of the move to it among all levels' moves, counted from 1."""
        nodes = self._nodes
        parents, moves = np.zeros((2, nodes.actor.size), np.int64)
        level, first_move = np.zeros(1, np.int64), 1
        for about in self.levels:
            below = _children(nodes, level)
            parents[below] = level.repeat(nodes.children[level])
            moves[below] = first_move + below - nodes.first_child[parents[below]]
            level, first_move = below, first_move + about.widest
        return self._tensor(parents), self._tensor(moves)

    def histories(self, nodes: Tensor) -> Tensor:
        """The move that was made at each level on the way to each node, one-hot."""
        parents, moves = self._ancestry
        marks = torch.zeros(len(nodes), 1 + sum(level.widest for level in self.levels), device=self.device)
        for _ in self.levels:
            marks.scatter_(1, pick(moves, nodes)[:, None], 1.0)
            nodes = pick(parents, nodes)
        return marks[:, 1:]  # the root, to which no move leads, marks column 0


class _Episodes(Episodes):
    def __init__(self, tree: TreeSimulator, seats: Tensor, generator: torch.Generator) -> None:
        self._tree, self._generator = tree, generator
        self._sit(seats)
        self._nodes, self._depth = torch.zeros_like(seats), 0
        self._paid_before = torch.zeros_like(self._signs)
        self._reach_decisions()

    def _sit(self, seats: Tensor) -> None:
        self._seats, self._signs = (seats.to(torch.uint8), (1 - seats).to(torch.uint8)), signs(seats).double()

    def _descend(self, moved: Tensor) -> None:
        """Finish a level, in which the players' moves led to `moved`."""
        tree = self._tree
        if tree.levels[self._depth].has_chance:
            dealt = tree.draw_outcomes(self._nodes, self._generator)
            moved = torch.where(pick(tree.actor, self._nodes) == CHANCE, dealt, moved)
        self._nodes, self._depth = moved, self._depth + 1

    def _reach_decisions(self) -> None:
        tree = self._tree
        while self._depth < len(tree.levels) and not tree.levels[self._depth].has_decisions:
            self._descend(self._nodes)
        self._actors, self._keys = pick(tree.actor, self._nodes), pick(tree.keys, self._nodes)
        self._active = [self._actors == seats for seats in self._seats]  # for each side
        self._paid = pick(tree.payoff, self._nodes)

    def turns(self) -> Sequence[Turn]:
        if self._depth == len(self._tree.levels) or (self._tree.compacts and self._actors.min() == LEAF):
            return ()
        return [Turn(active, self._keys) for active in self._active]

    def step(self, actions: Sequence[Tensor]) -> None:
        tree, self._paid_before = self._tree, self._paid
        chosen = torch.where(self._active[0], actions[0], actions[1])
        position = pick(tree.table.positions.view(-1), self._keys * tree.actions + chosen)
        self._descend(pick(tree.onward, self._nodes) + position * (self._actors < CHANCE))
        self._reach_decisions()

    def rewards(self) -> Tensor:
        return (self._paid - self._paid_before).mul_(self._signs)

    def over(self) -> Tensor:
        return self._actors == LEAF

    def copy(self, rows: Tensor) -> Episodes:
        branch = copy.copy(self)
        branch._sit(self._seats[0][rows].long())
        branch._nodes = self._nodes[rows]
        branch._reach_decisions()
        branch._paid_before = branch._paid
        return branch

    def full_features(self) -> Tensor:
        return torch.cat([self._seats[0][:, None].float(), self._tree.histories(self._nodes)], 1)
