"""Playing episodes in a compiled tree. All of them move down it in step, a level at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.games.nodes import CHANCE, Nodes
from counterplay_engine.games.sequence_form.form import SEATS
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.kernel import Ints
from counterplay_engine.training.neural.simulators.base import Simulator, View, pick
from counterplay_engine.training.neural.simulators.encoding import Encoding
from counterplay_engine.training.neural.simulators.infosets import InfosetTable


def _children(nodes: Nodes, parents: Ints) -> Ints:
    counts = nodes.children[parents].astype(np.int64)
    return np.asarray(
        np.repeat(nodes.first_child[parents] - counts.cumsum() + counts, counts) + np.arange(counts.sum())
    )


def _levels(nodes: Nodes) -> list[tuple[bool, bool]]:
    """For each depth, whether a player can be to move there, and whether chance can."""
    levels, level = [], np.zeros(1, np.int64)
    while (below := _children(nodes, level)).size:
        levels.append((bool((nodes.actor[level] < CHANCE).any()), bool((nodes.actor[level] == CHANCE).any())))
        level = below
    return levels


class TreeSimulator(Simulator):
    group = 1
    batch = 4096

    def __init__(self, game: TreeGame, encoding: Encoding, device: torch.device) -> None:
        self.table = InfosetTable(game, encoding, device)
        super().__init__(encoding, self.table.actions, device)
        nodes, self.levels = game.nodes, _levels(game.nodes)
        keys = np.zeros(nodes.actor.size, np.int64)
        for seat in SEATS:
            own = nodes.actor == seat
            infosets = np.searchsorted(game.form.treeplexes[seat].start, nodes.first_sequence[own])
            keys[own] = infosets + seat * self.table.first_count
        # All chance outcomes lie on one line, with a unit of length for each chance node.
        forks = np.flatnonzero(nodes.actor == CHANCE)
        outcomes, counts = _children(nodes, forks), nodes.children[forks].astype(np.int64)
        line = nodes.odds[outcomes].astype(float).cumsum()
        ends = np.append(0.0, line[counts.cumsum() - 1])
        origin, length = np.zeros((2, nodes.actor.size))
        origin[forks], length[forks] = ends[:-1], np.diff(ends) * (1 - 1e-9)
        onward = np.where(nodes.actor < CHANCE, nodes.first_child, np.arange(nodes.actor.size))

        def tensor(array: Any) -> Tensor:
            return torch.from_numpy(array).to(device)

        self.actor, self.keys, self.onward, self.payoff = map(
            tensor, (nodes.actor, keys, onward, nodes.payoff)
        )
        self.line, self.outcomes, self.origin, self.length = map(tensor, (line, outcomes, origin, length))
        self.child_of = ((self.table.masks == 0).cumsum(1) - 1).flatten().to(torch.int32)  # by key and action

    def start(self, seats: Tensor, generator: torch.Generator) -> "_Episodes":
        return _Episodes(self, seats, generator)

    def observe(self, view: View, rows: Tensor | None) -> tuple[Tensor, Tensor]:
        assert view.keys is not None
        keys = pick(view.keys, rows)
        return pick(self.table.features, keys), pick(self.table.masks, keys)


class _Episodes:
    def __init__(self, tree: TreeSimulator, seats: Tensor, generator: torch.Generator) -> None:
        self._tree, self._generator = tree, generator
        self._seats = seats.to(torch.uint8), (1 - seats).to(torch.uint8)
        self._nodes, self._depth = torch.zeros_like(seats), 0
        self._views: list[View] = []

    def _deal(self, moved: Tensor) -> None:
        """Finish a level, in which the players' moves led to `moved`."""
        tree, nodes = self._tree, self._nodes
        if tree.levels[self._depth][1]:
            uniform = torch.rand(
                len(nodes), generator=self._generator, device=nodes.device, dtype=torch.float64
            )
            spot = torch.searchsorted(
                tree.line, pick(tree.origin, nodes) + uniform * pick(tree.length, nodes), right=True
            )
            moved = torch.where(pick(tree.actor, nodes) == CHANCE, pick(tree.outcomes, spot), moved)
        self._nodes, self._depth = moved, self._depth + 1

    def views(self) -> Sequence[View]:
        tree = self._tree
        while self._depth < len(tree.levels) and not tree.levels[self._depth][0]:
            self._deal(self._nodes)
        actor, keys = pick(tree.actor, self._nodes), pick(tree.keys, self._nodes)
        if self._depth == len(tree.levels) or (tree.compacts and actor.min() > CHANCE):
            return ()
        self._views = [View(actor == seats, keys) for seats in self._seats]
        return self._views

    def step(self, actions: Sequence[Tensor]) -> None:
        tree, ((own, keys, *_), (other, *_)) = self._tree, self._views
        assert own is not None
        assert other is not None
        assert keys is not None
        child = pick(tree.child_of, keys * tree.actions + torch.where(own, actions[0], actions[1]))
        self._deal(pick(tree.onward, self._nodes) + child * (own | other))

    def returns(self) -> Tensor:
        return pick(self._tree.payoff, self._nodes) * (1.0 - 2.0 * self._seats[0])
