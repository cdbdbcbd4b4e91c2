"""Training one conditional network to respond to many mixtures at once."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.clock import Clock
from counterplay_engine.errors import SolverError
from counterplay_engine.kernel import Floats, Ints
from counterplay_engine.training.neural import experience
from counterplay_engine.training.neural.network import Weights
from counterplay_engine.training.neural.play import Roster, generator_from, per_episode, play
from counterplay_engine.training.neural.ppo import Learner, Regulariser

_CODES = 4096


class Task(NamedTuple):
    """One response to learn."""

    seat: int
    mixture: Floats  # over the roster's members, in the other seat
    slot: int = 0  # tells apart the tasks whose mixtures are alike
    share: float = 1.0  # of the episodes, relative to the other tasks
    diversity: float = 0.0


@functools.cache
def _codes() -> Floats:
    """Fixed random codes for members and slots, which give a condition the same length for any population."""
    return np.random.default_rng(0).choice([-1.0, 1.0], (2, _CODES, 16))


def conditions_of(tasks: Sequence[Task], device: torch.device) -> Tensor:
    members, slots = _codes()
    rows = [
        [
            *task.mixture @ members[: task.mixture.size],
            *slots[2 * task.slot + task.seat] / 2,
            10 * task.diversity,
        ]
        for task in tasks
    ]
    return torch.tensor(rows, dtype=torch.float32, device=device)


def allot(weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Systematic sampling: each index appears as near to its expected number of times as can be."""
    edges = np.cumsum(weights) / weights.sum()
    return np.minimum(
        np.searchsorted(edges, (np.arange(count) + rng.random()) / count, "right"), weights.size - 1
    )


class Phase:
    """A budget of steps, spent a batch at a time and not overrun."""

    def __init__(self, learner: Learner, budget: int, rng: np.random.Generator, clock: Clock) -> None:
        self.learner, self.simulator, self.rng, self.clock = learner, learner.simulator, rng, clock
        self.generator = generator_from(rng, self.simulator.device)
        self.budget, self.steps = budget, 0

    def batches(self, steps: float = math.inf) -> Iterator[int]:
        """The number of groups of episodes to play next, for about this many steps if the simulator can."""
        simulator = self.simulator
        most = simulator.batch // simulator.group
        groups = max(most // 64, 1)  # a small first batch shows how long episodes are
        while groups:
            before = self.steps
            yield groups
            self.clock.expired()
            each = max(self.steps - before, 1) / groups
            self.steps = max(self.steps, before + 1)  # so that it ends even if the learner never gets a move
            # A small budget is still cut into enough batches to learn from.
            usual = min(most, max(min(self.budget / 40, steps) / each, 1))
            groups = int(min(usual, (self.budget - self.steps) / (1.25 * each)))
            groups *= 16 * groups >= usual
        if not self.learner.is_finite():
            raise SolverError(
                "training diverged: the network's weights are no longer finite. Try another seed"
            )

    def learn(
        self,
        recorder: experience.Recorder,
        returns: Tensor,
        conditions: Tensor,
        rate: float,
        regulariser: Regulariser | None = None,
    ) -> None:
        if batch := experience.gather(self.simulator, recorder, returns, self.learner.tuning.trace):
            self.steps += int(batch.visits.sum().item())
            spread = returns.square().mean().sqrt().clamp(min=0.01)
            pull = regulariser(batch) if regulariser else None
            self.learner.update(batch, conditions, spread, rate, self.generator, pull)


class Outcome(NamedTuple):
    """One batch, by task and opposing member."""

    returns: Floats  # (tasks, members): summed
    episodes: Floats
    spread: float


class Responder(Phase):
    def __init__(
        self,
        learner: Learner,
        roster: Roster,
        tasks: Sequence[Task],
        budget: int,
        rng: np.random.Generator,
        clock: Clock,
    ) -> None:
        super().__init__(learner, budget, rng, clock)
        self.roster, self.tasks = roster, tasks
        self.conditions = conditions_of(tasks, self.simulator.device)
        self.mixtures = np.zeros((len(tasks), len(roster)))
        for mixture, task in zip(self.mixtures, tasks, strict=True):
            mixture[: task.mixture.size] = task.mixture

    def train(self, regulariser: Regulariser | None = None) -> Iterator[Outcome]:
        """Each batch meets `mixtures` as they are at that moment, so the caller may move them in between."""
        simulator, tuning = self.simulator, self.learner.tuning
        seats, shares = np.array([(task.seat, task.share) for task in self.tasks]).T
        for groups in self.batches():
            cells = allot((self.mixtures * shares[:, None]).ravel(), groups, self.rng)
            cells = cells[np.lexsort((cells % len(self.roster), seats[cells // len(self.roster)]))]
            tasks, members = np.divmod(cells, len(self.roster))  # those with one opponent lie together
            own_seats = seats[tasks].astype(np.int64)
            network = self.learner.frozen(self.conditions)
            recorder = experience.Recorder(simulator, network, per_episode(simulator, tasks), self.generator)
            opponents = self.roster.actor(members, 1 - own_seats, self.generator)
            returns = play(simulator, own_seats, (recorder, opponents), self.generator)
            rate = tuning.rate * min(0.1 + 2 * (1 - self.steps / self.budget), 1.0)
            self.learn(recorder, returns, self.conditions, rate, regulariser)
            seen = returns.view(groups, -1).cpu().numpy()
            totals = [np.bincount(cells, weights, self.mixtures.size) for weights in (seen.sum(1), None)]
            sums, counts = np.array(totals, float).reshape(2, *self.mixtures.shape)
            yield Outcome(sums, simulator.group * counts, float(seen.std()))

    def policies(self) -> list[Weights]:
        return [self.learner.network.policy(condition) for condition in self.conditions]
