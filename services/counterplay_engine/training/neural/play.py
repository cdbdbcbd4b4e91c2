"""Playing episodes, and the frozen members that play in them."""

import copy
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.kernel import Ints
from counterplay_engine.training.neural.network import (
    Conditioned,
    Member,
    Weights,
    logits,
    stacked,
    trimmed,
)
from counterplay_engine.training.neural.simulators.base import Simulator, View, draw, pick
from counterplay_engine.training.neural.simulators.tree import TreeSimulator

Actor = Callable[[View], Tensor]  # an action for each episode


def generator_from(rng: np.random.Generator, device: torch.device) -> torch.Generator:
    return torch.Generator(device).manual_seed(int(rng.integers(2**62)))


def spread(values: Tensor, rows: Tensor | None, episodes: int) -> Tensor:
    """The inverse of `pick`, with zeros in the other episodes."""
    return values if rows is None else values.new_zeros(episodes).index_copy_(0, rows, values)


def per_episode(simulator: Simulator, per_group: Ints) -> Tensor:
    return torch.from_numpy(per_group.repeat(simulator.group)).to(simulator.device)


@torch.no_grad()
def play(simulator: Simulator, seats: Ints, actors: Sequence[Actor], generator: torch.Generator) -> Tensor:
    """Side 0's return in each episode. `seats` gives its seat in each group of episodes."""
    episodes = simulator.start(per_episode(simulator, seats), generator)
    while views := episodes.views():
        episodes.step([actor(view) for actor, view in zip(actors, views, strict=True)])
    return episodes.returns()


def sampler(simulator: Simulator, network: Conditioned, tasks: Tensor, generator: torch.Generator) -> Actor:
    """Plays a network that is still learning, and records nothing."""

    def act(view: View) -> Tensor:
        rows = simulator.live(view)
        if rows is not None and not len(rows):
            return torch.zeros_like(tasks)
        features, masks = simulator.observe(view, rows)
        scores, _ = network(features, pick(tasks, rows))
        return spread(draw(scores.add_(masks.T).softmax(0).cumsum(0), generator), rows, len(tasks))

    return act


class Roster:
    """Frozen members, held in the form that plays fastest: tables in a tree, and stacked networks elsewhere."""

    def __init__(self, simulator: Simulator, members: Sequence[Member] = ()) -> None:
        self.simulator = simulator
        self.members: list[Member] = []
        self._tables: list[Tensor] = []  # each list holds one stack, or none while there is no member
        self._networks: list[Weights] = []
        self._policies: list[Weights] = []  # member by member, and seat by seat
        self.extend(members)

    def __len__(self) -> int:
        return len(self.members)

    @property
    def seats(self) -> tuple[int, ...]:
        """Those that must each be measured. Even in a symmetric game, a user's member may differ by seat."""
        alike = self.simulator.symmetric and all(
            first is second or all(map(torch.equal, first, second)) for first, second in self.members
        )
        return (0,) if alike else (0, 1)

    def extend(self, members: Sequence[Member]) -> None:
        if members and isinstance(self.simulator, TreeSimulator):
            tables = [self.simulator.table.probabilities(member).cumsum(1) for member in members]
            self._tables = [torch.cat([*self._tables, *tables])]
        elif members:
            self._policies = [*self._policies, *(trimmed(policy) for member in members for policy in member)]
            self._networks = [stacked(self._policies)]
        self.members = [*self.members, *members]

    def joined(self, members: Sequence[Member]) -> "Roster":
        larger = copy.copy(self)
        larger.extend(members)
        return larger

    def actor(self, members: Ints, seats: Ints, generator: torch.Generator) -> Actor:
        """Plays, in each group of episodes, that member in that seat."""
        simulator = self.simulator
        if isinstance(simulator, TreeSimulator):
            (table,), offsets = self._tables, per_episode(simulator, members * len(simulator.table.masks))

            def look_up(view: View) -> Tensor:
                assert view.keys is not None
                rows = simulator.live(view)
                return spread(
                    draw(pick(table, pick(view.keys + offsets, rows)).T, generator), rows, len(offsets)
                )

            return look_up

        scores = self._logits(2 * members + seats)

        def compute(view: View) -> Tensor:
            features, masks = simulator.observe(view, None)
            return draw((scores(features) + masks).T.softmax(0).cumsum(0), generator)

        return compute

    def _logits(self, policies: Ints) -> Callable[[Tensor], Tensor]:
        """On a CPU, neighbouring groups that share a policy make one product. Else each has a copy of its weights."""
        simulator = self.simulator
        starts = np.flatnonzero(np.diff(policies, prepend=-1))
        if simulator.compacts and 2 * starts.size <= policies.size:
            runs = [self._policies[policy] for policy in policies[starts]]
            lengths = (np.diff(starts, append=policies.size) * simulator.group).tolist()
            return lambda features: torch.cat(list(map(logits, runs, features.split(lengths))))
        chosen = torch.from_numpy(policies).to(simulator.device)
        weights = Weights(*(pick(stack, chosen) for stack in self._networks[0]))
        return lambda features: logits(weights, features.view(len(chosen), simulator.group, -1)).flatten(0, 1)

    def meet(
        self, own: Ints, rivals: "Roster", other: Ints, seats: Ints, generator: torch.Generator
    ) -> Tensor:
        """The returns of the `own` members, in their `seats`, against the `other` rivals: (groups, group size)."""
        step, returns = self.simulator.batch // self.simulator.group, []
        for at in range(0, len(seats), step):
            part = slice(at, at + step)
            actors = (
                self.actor(own[part], seats[part], generator),
                rivals.actor(other[part], 1 - seats[part], generator),
            )
            returns.append(play(self.simulator, seats[part], actors, generator))
        return torch.cat(returns).view(len(seats), -1)
