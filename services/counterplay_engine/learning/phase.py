"""Spending a budget of steps on one learner: a rollout, an update, and again."""

import math
from collections.abc import Iterator

import numpy as np
from torch import Tensor

from counterplay_engine.clock import Clock
from counterplay_engine.errors import SolverError
from counterplay_engine.learning.batches import to_batch
from counterplay_engine.learning.ppo import Learner, Regulariser
from counterplay_engine.learning.rollouts import Recorder, Rollout, generator_from

_PROBE = 64  # the first batch is this many times smaller than a full one, and shows how long episodes are
_FEWEST_BATCHES = 40  # so that a small budget still gives enough updates to learn from
_MARGIN = 1.25  # for episodes that run longer than the last ones did, as the budget is never overrun
_SMALLEST_BATCH = 1 / 16  # of the usual one; less than that would give a noisy update
_LEAST_RETURN_STD = 0.01  # keeps the advantages finite when every episode is drawn


class Phase:
    """A step is one decision of the learner."""

    def __init__(self, learner: Learner, budget: int, rng: np.random.Generator, clock: Clock) -> None:
        self.learner, self.simulator, self.rng, self.clock = learner, learner.simulator, rng, clock
        self.generator = generator_from(rng, self.simulator.device)
        self.budget, self.steps = budget, 0

    def batches(self, steps: float = math.inf) -> Iterator[int]:
        """The number of groups of episodes to play next, for about this many steps if the simulator can."""
        most = self.simulator.batch // self.simulator.group
        groups = max(most // _PROBE, 1)
        while True:
            before = self.steps
            yield groups
            self.clock.expired()
            self.steps = max(self.steps, before + 1)  # so that it ends even if the learner never gets a move
            steps_per_group = (self.steps - before) / groups
            usual = min(most, max(min(self.budget / _FEWEST_BATCHES, steps) / steps_per_group, 1))
            groups = int(min(usual, (self.budget - self.steps) / (_MARGIN * steps_per_group)))
            if groups < _SMALLEST_BATCH * usual:
                break
        if not self.learner.is_finite():
            raise SolverError(
                "training diverged: the network's weights are no longer finite. Try another seed"
            )

    def learn(
        self,
        recorder: Recorder,
        rollout: Rollout,
        conditions: Tensor,
        learning_rate: float,
        regulariser: Regulariser | None = None,
    ) -> None:
        if not recorder.steps:  # the learner had no decision to make
            return
        batch = to_batch(self.simulator, recorder.steps, rollout, self.learner.config.gae_lambda)
        self.steps += int(batch.visits.sum().item())
        # Taken about the centre of the payoffs, so that it stays large when the learner always wins.
        return_std = rollout.returns.square().mean().sqrt().clamp(min=_LEAST_RETURN_STD)
        kl = regulariser(batch) if regulariser else None
        self.learner.update(batch, conditions, return_std, learning_rate, self.generator, kl)
