"""Playing episodes, and recording a learner's decisions in them. Nothing here changes a network."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.games.simulators.base import Simulator, Turn
from counterplay_engine.games.simulators.tensors import draw, pick, scatter, signs
from counterplay_engine.kernel import Floats, Ints
from counterplay_engine.learning.actor_critic import Conditioned

Actor = Callable[[Turn], Tensor]  # an action for each episode


def seeded(generator: torch.Generator, rng: np.random.Generator) -> torch.Generator:
    return generator.manual_seed(int(rng.integers(2**62)))


def generator_from(rng: np.random.Generator, device: torch.device) -> torch.Generator:
    return seeded(torch.Generator(device), rng)


def per_episode(simulator: Simulator, per_group: Ints) -> Tensor:
    return torch.from_numpy(per_group.repeat(simulator.group)).to(simulator.device)


def allot(weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Systematic sampling: each index appears as near to its expected number of times as can be."""
    edges, points = np.cumsum(weights) / weights.sum(), (np.arange(count) + rng.random()) / count
    return np.minimum(np.searchsorted(edges, points, "right"), weights.size - 1)


class Rollout(NamedTuple):
    """Side 0's payoffs, normalised. Each tensor is (episodes,)."""

    returns: Tensor
    earned: list[Tensor]  # before each turn; empty in a game that pays only at the end


def play(simulator: Simulator, seats: Ints, actors: Sequence[Actor], generator: torch.Generator) -> Rollout:
    """`seats` gives side 0's seat in each group of episodes."""
    return play_episodes(simulator, per_episode(simulator, seats), actors, generator)


@torch.no_grad()
def play_episodes(
    simulator: Simulator, own_seats: Tensor, actors: Sequence[Actor], generator: torch.Generator
) -> Rollout:
    """`own_seats` gives side 0's seat in each episode."""
    units = simulator.units
    episodes = simulator.start(own_seats, generator)
    # In double precision, as a game's payoffs may be small differences between large numbers.
    total, earned = torch.zeros_like(own_seats, dtype=torch.float64), []
    while True:
        if (rewards := episodes.rewards()) is not None:
            total += rewards
        if not (turns := episodes.turns()):
            break
        if not simulator.pays_only_at_end:
            earned.append((total / units.scale).float())
        episodes.step([actor(turn) for actor, turn in zip(actors, turns, strict=True)])
    if units.centre:
        total -= units.centre * signs(own_seats).double()
    return Rollout((total / units.scale).float(), earned)


def exploring(policy: Tensor, legal: Tensor, exploration: float) -> Tensor:
    """The policy, (actions, n), with a share of uniform play."""
    choices = legal.sum(0).clamp_(min=1)  # a finished episode that is carried along may have none
    return torch.addcmul(policy * (1 - exploration), legal, exploration / choices)


def sampler(simulator: Simulator, network: Conditioned, tasks: Tensor, generator: torch.Generator) -> Actor:
    """Plays a network that is still learning, under each episode's task, and records nothing."""

    def act(turn: Turn) -> Tensor:
        rows = simulator.live(turn)
        if rows is not None and not len(rows):
            return torch.zeros_like(tasks)
        features, masks = simulator.observe(turn, rows)
        logits, _ = network(features, pick(tasks, rows))
        return scatter(draw(logits.add_(masks.T).softmax(0).cumsum(0), generator), rows, len(tasks))

    return act


class Step(NamedTuple):
    """A learner's decisions at one turn, in n of the episodes."""

    turn: int
    rows: Tensor | None  # those episodes, or None for all
    counts: Tensor  # 1 for a real decision, and 0 for an episode that is only carried along
    tasks: Tensor
    keys: Tensor | None
    features: Tensor
    masks: Tensor
    logits: Tensor  # (actions, n), masked
    actions: Tensor
    values: Tensor  # of the rewards still to come
    ratios: Tensor  # the policy's chance of the action, over the chance with which it was drawn


class Recorder:
    """An actor that samples from a network, under each episode's task, and remembers what it did."""

    def __init__(
        self,
        simulator: Simulator,
        network: Conditioned,
        tasks: Tensor,
        generator: torch.Generator,
        exploration: float = 0.0,
    ) -> None:
        self._simulator, self._network, self._generator = simulator, network, generator
        self._tasks, self._exploration = tasks, exploration
        self._turn = -1
        self.steps: list[Step] = []

    def __call__(self, turn: Turn) -> Tensor:
        self._turn += 1
        rows = self._simulator.live(turn)
        if rows is not None and not len(rows):
            return torch.zeros_like(self._tasks)
        (features, masks), tasks = self._simulator.observe(turn, rows), pick(self._tasks, rows)
        logits, values = self._network(features, tasks)
        logits += masks.T
        policy = behaviour = logits.softmax(0)
        if self._exploration:
            behaviour = exploring(policy, (masks.T == 0).float(), self._exploration)
        actions = draw(behaviour.cumsum(0), self._generator)
        ratios = (policy.gather(0, actions[None]) / behaviour.gather(0, actions[None]))[0]
        counts = torch.ones_like(values) if rows is not None or turn.active is None else turn.active.float()
        keys = None if turn.keys is None else pick(turn.keys, rows)
        self.steps.append(
            Step(self._turn, rows, counts, tasks, keys, features, masks, logits, actions, values, ratios)
        )
        return scatter(actions, rows, len(self._tasks))
