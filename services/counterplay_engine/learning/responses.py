"""Training one conditional network to respond to many mixtures at once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.kernel import Floats, Ints
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.learning.phase import Phase
from counterplay_engine.learning.ppo import Learner, Regulariser
from counterplay_engine.learning.rollouts import Recorder, Rollout, allot, per_episode, play
from counterplay_engine.learning.tasks import Task, conditions_of
from counterplay_engine.policies.mlp import Mlp

_FINAL_RATE = 0.1  # the learning rate holds for about half of the budget, and then falls to this share


class Outcome(NamedTuple):
    """One batch, by task and opposing member."""

    returns: Floats  # (tasks, members): summed
    episodes: Floats
    return_std: float


class Responder(Phase):
    def __init__(
        self,
        learner: Learner,
        opponents: FrozenPopulation,
        tasks: Sequence[Task],
        budget: int,
        rng: np.random.Generator,
        clock: Clock,
    ) -> None:
        super().__init__(learner, budget, rng, clock)
        self.opponents = opponents
        self.conditions = conditions_of(tasks, self.simulator.device)
        self._seats = np.array([task.seat for task in tasks], np.int64)
        self._shares = np.array([task.share for task in tasks], float)
        self.mixtures = np.zeros((len(tasks), len(opponents)))
        for mixture, task in zip(self.mixtures, tasks, strict=True):
            mixture[: task.mixture.size] = task.mixture

    def _pairings(self, groups: int) -> tuple[Ints, Ints]:
        """Each group's task and opponent. Those that meet one network lie together, which plays faster."""
        cells = allot((self.mixtures * self._shares[:, None]).ravel(), groups, self.rng)
        tasks, members = np.divmod(cells, len(self.opponents))
        order = np.lexsort((members, self._seats[tasks]))
        return tasks[order], members[order]

    def _roll_out(self, tasks: Ints, members: Ints) -> tuple[Recorder, Rollout]:
        simulator, seats = self.simulator, self._seats[tasks]
        network = self.learner.frozen(self.conditions)
        recorder = Recorder(simulator, network, per_episode(simulator, tasks), self.generator)
        opponent = self.opponents.actor(members, 1 - seats, self.generator)
        return recorder, play(simulator, seats, (recorder, opponent), self.generator)

    def train(self, regulariser: Regulariser | None = None) -> Iterator[Outcome]:
        """Each batch meets `mixtures` as they are at that moment, so the caller may move them in between."""
        for groups in self.batches():
            tasks, members = self._pairings(groups)
            recorder, rollout = self._roll_out(tasks, members)
            decay = min(_FINAL_RATE + 2 * (1 - self.steps / self.budget), 1.0)
            self.learn(
                recorder, rollout, self.conditions, self.learner.config.learning_rate * decay, regulariser
            )
            returns = rollout.returns.view(groups, -1).cpu().numpy()
            sums, episodes = np.zeros((2, *self.mixtures.shape))
            np.add.at(sums, (tasks, members), returns.sum(1).astype(float))
            np.add.at(episodes, (tasks, members), float(self.simulator.group))
            yield Outcome(sums, episodes, float(returns.std()))

    def networks(self) -> list[Mlp]:
        """The response to each task."""
        return [self.learner.network.actor(condition) for condition in self.conditions]
