"""Spending a budget of steps on one learner: a rollout, an update, and again."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.clock import Clock
from counterplay_engine.errors import SolverError
from counterplay_engine.learning.batches import Batch, to_batch
from counterplay_engine.learning.ppo import Learner, Regulariser
from counterplay_engine.learning.rollouts import Recorder, Rollout, seeded

_PROBE = 64  # the first batch is this many times smaller than a full one, and shows how long episodes are
_FEWEST_BATCHES = 40  # so that a small budget still gives enough updates to learn from
_MARGIN = 1.25  # for episodes that run longer than the last ones did, as the budget is never overrun
_SMALLEST_BATCH = 1 / 16  # of the usual one; less than that would give a noisy update
_LEAST_RETURN_STD = 0.01  # keeps the advantages finite when every episode is drawn


def return_std_of(rollout: Rollout) -> Tensor:
    """Taken about the centre of the payoffs, so that it stays large when the learner always wins."""
    return rollout.returns.square().mean().sqrt().clamp(min=_LEAST_RETURN_STD)


def power_of_two_within(limit: float) -> int:
    """The largest, or 0 if there is none."""
    return 2 ** int(math.log2(limit)) if limit >= 1 else 0


class Phase:
    """A step is one decision of the learner."""

    def __init__(self, learner: Learner, budget: int, rng: np.random.Generator, clock: Clock) -> None:
        self.learner, self.simulator, self.rng, self.clock = learner, learner.simulator, rng, clock
        self.generator = seeded(learner.generator, rng)
        self.budget, self.steps = budget, 0

    def batches(self, steps: float = math.inf, scale: int = 1, few_sizes: bool = False) -> Iterator[int]:
        """The number of groups of episodes to play next, for about this many steps if the simulator can.

        `scale` multiplies all sizes. With `few_sizes`, each is a power of two, so that graphs are used again.
        """
        most = self.simulator.batch // self.simulator.group
        groups = scale * max(most // _PROBE, 1)
        while True:
            before = self.steps
            yield groups
            self.clock.expired()
            self.steps = max(self.steps, before + 1)  # so that it ends even if the learner never gets a move
            steps_per_group = (self.steps - before) / groups
            usual = scale * min(most, max(min(self.budget / _FEWEST_BATCHES, steps) / steps_per_group, 1))
            room = (self.budget - self.steps) / (_MARGIN * steps_per_group)
            groups = int(min(usual, room))
            if few_sizes:
                groups = min(2 ** round(math.log2(usual)), power_of_two_within(room))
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
        # The batch's one read from the device. It comes before the update, whose minibatches hold real rows only.
        steps, rows = torch.stack([batch.visits.sum(), batch.visits.sign().sum()]).long().tolist()
        self.steps += steps
        if not rows:
            return
        if rows < len(batch.visits):
            batch = Batch(*(tensor[:rows] for tensor in batch))
        kl = regulariser(batch) if regulariser else None
        self.learner.update(batch, conditions, return_std_of(rollout), learning_rate, self.generator, kl)
