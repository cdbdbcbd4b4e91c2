"""Regularised self-play: magnetic mirror descent (Sokota et al., 2023), with its own moving average as the magnet.

One side explores and learns, while the other plays the same policy as it stands. The gradient acts on the
logits, as in NeuRD (Hennes et al., 2020), so an action that has been all but dropped can still come back.
"""

import copy
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.clock import Clock
from counterplay_engine.named_arrays import Arrays, nest, unnest
from counterplay_engine.training.neural.experience import Batch, Recorder, exploring
from counterplay_engine.training.neural.network import Member
from counterplay_engine.training.neural.play import per_episode, play, sampler
from counterplay_engine.training.neural.ppo import Learner, Pull, Tuning
from counterplay_engine.training.neural.responses import Phase, Task, conditions_of
from counterplay_engine.training.neural.simulators.base import Simulator
from counterplay_engine.training.neural.simulators.tree import TreeSimulator

# Momentum is a lag, and a lag feeds the cycles of self-play. The rate and entropy are those of the start.
TUNING = Tuning(
    rate=1e-2,
    entropy=0.04,
    momentum=0.0,
    trace=0.3,
    value_weight=1.0,
    minibatch=10**9,
    least_updates=1,
)
EXPLORATION = 0.25
MEMORY = 0.125  # the average spans about this share of the steps so far
_BATCH_STEPS = 2560
_MAGNET = 0.05
_FEW_INFOSETS = 50_000
_HALF_LIFE = 1e6  # the rate and entropy fall as 1 / sqrt(1 + steps / this)
_FLOOR, _FLOOR_STRENGTH = -5.0, 0.5  # a log-probability below the floor is pulled up hard


class _MirrorDescent(Learner):
    exploration = EXPLORATION

    def _actor_loss(self, batch: Batch, scores: Tensor, spread: Tensor, pull: Pull | None) -> Tensor:
        with torch.no_grad():
            legal = (batch.masks.T == 0).float()
            log_policy = batch.log_policy.T * legal
            behaviour = exploring(log_policy.exp() * legal, legal, self.exploration)
            penalty = self.tuning.entropy * log_policy + _FLOOR_STRENGTH * (log_policy - _FLOOR).clamp(max=0)
            if pull is not None:
                penalty += pull.strength * (log_policy - pull.log_reference.T * legal)
            force = (batch.gains + batch.losses).T / spread - batch.visits * behaviour * penalty
            force -= behaviour * force.sum(0)
        return -(force * scores).sum()


def _width(simulator: Simulator) -> int:
    small = isinstance(simulator, TreeSimulator) and len(simulator.table.masks) <= _FEW_INFOSETS
    return 64 if small else 192


class SelfPlay:
    """It lives across rounds. Its schedules follow its own steps, so it needs no budget in advance."""

    def __init__(self, simulator: Simulator, generator: torch.Generator, ablation: str) -> None:
        tuning = replace(TUNING, width=_width(simulator), soap=ablation != "no_soap")
        self._learner = _MirrorDescent(simulator, tuning, generator)
        self._learner.exploration *= ablation != "no_exploration"
        self._magnetic = ablation != "no_magnet"
        self._averaged = ablation != "no_averaging"
        self._average = copy.deepcopy(self._learner.network).requires_grad_(False)
        self._conditions = conditions_of(
            [Task(seat, np.zeros(1)) for seat in simulator.seats], simulator.device
        )
        self._steps = 0

    def _pull(self, batch: Batch) -> Pull:
        magnet = self._average.under(self._conditions, self._learner.simulator.precision)
        scores, _ = magnet(batch.features, batch.tasks)
        return Pull((scores + batch.masks.T).log_softmax(0).T, torch.full_like(batch.visits, _MAGNET))

    def train(self, budget: int, rng: np.random.Generator, clock: Clock) -> int:
        """Returns the steps taken."""
        learner, network = self._learner, self._learner.network
        phase, simulator = Phase(learner, budget, rng, clock), learner.simulator
        for batch, groups in enumerate(phase.batches(_BATCH_STEPS)):
            seats = (batch + np.arange(groups)) % len(simulator.seats)
            own, policy = per_episode(simulator, seats), learner.frozen(self._conditions)
            recorder = Recorder(simulator, policy, own, phase.generator, learner.exploration)
            opponent = sampler(simulator, policy, 1 - own, phase.generator)
            returns, before = play(simulator, seats, (recorder, opponent), phase.generator), phase.steps
            fall = (1 + (self._steps + before) / _HALF_LIFE) ** -0.5
            learner.tuning = replace(learner.tuning, entropy=TUNING.entropy * fall)
            pull = self._pull if self._magnetic else None
            phase.learn(recorder, returns, self._conditions, TUNING.rate * fall, pull)
            share = min((phase.steps - before) / (MEMORY * (self._steps + phase.steps) + 1), 1.0)
            for slow, fast in zip(self._average.parameters(), network.parameters(), strict=True):
                slow.lerp_(fast.detach(), share)
        self._steps += phase.steps
        return phase.steps

    def average(self) -> Member:
        """The policy of the recent weights' moving average, in which the cycles mostly cancel."""
        network = self._average if self._averaged else self._learner.network
        return network.policy(self._conditions[0]), network.policy(self._conditions[-1])

    def save(self) -> Arrays:
        average = {name: part.cpu().numpy().copy() for name, part in self._average.state_dict().items()}
        return {
            "steps": np.array([self._steps]),
            **nest("learner", self._learner.save()),
            **nest("average", average),
        }

    def restore(self, arrays: Arrays) -> None:
        self._steps = int(arrays["steps"][0])
        self._learner.restore(unnest("learner", arrays))
        self._average = copy.deepcopy(self._learner.network).requires_grad_(False)
        self._average.load_state_dict(
            {name: torch.tensor(part) for name, part in unnest("average", arrays).items()}
        )
