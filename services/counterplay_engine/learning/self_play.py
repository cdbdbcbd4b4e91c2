"""Regularised self-play: magnetic mirror descent (Sokota et al., 2023), with its own moving average as the magnet.

One side explores and learns, while the other plays the same policy as it stands. The gradient acts on the
logits, as in NeuRD (Hennes et al., 2020), so an action that has been all but dropped can still come back.
"""

import sys
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.clock import Clock
from counterplay_engine.games.simulators.base import Simulator
from counterplay_engine.kernel import Ints
from counterplay_engine.learning.actor_critic import ActorCritic
from counterplay_engine.learning.batches import Batch
from counterplay_engine.learning.config import PpoConfig, SelfPlayConfig
from counterplay_engine.learning.phase import Phase
from counterplay_engine.learning.ppo import KlPenalty, Learner
from counterplay_engine.learning.rollouts import Recorder, Rollout, exploring, per_episode, play, sampler
from counterplay_engine.learning.seats import for_both_seats
from counterplay_engine.learning.tasks import Task, conditions_of
from counterplay_engine.named_arrays import Arrays, nest, unnest
from counterplay_engine.policies.network import NetworkPolicy

# One update for each batch. Momentum is a lag, and a lag feeds the cycles of self-play.
_START = PpoConfig(
    entropy=0.04, momentum=0.0, gae_lambda=0.3, value_weight=1.0, minibatch=sys.maxsize, least_updates=1
)
_DECAY_STEPS = 1e6  # the learning rate and entropy fall as 1 / sqrt(1 + steps / this)
_MEMORY = 0.125  # the average spans about this share of the steps so far
_BATCH_STEPS = 2560
_FEW_INFOSETS = 50_000  # up to here, a wider network costs time and learns no better
_NARROW, _WIDE = (64, 64), (192, 192)
_FLOOR, _FLOOR_STRENGTH = -5.0, 0.5  # a log-probability below the floor is pulled up hard


class _MirrorDescent(Learner):
    def __init__(
        self, simulator: Simulator, config: PpoConfig, exploration: float, generator: torch.Generator
    ) -> None:
        super().__init__(simulator, config, generator)
        self._exploration = exploration

    def _actor_loss(self, batch: Batch, logits: Tensor, return_std: Tensor, kl: KlPenalty | None) -> Tensor:
        with torch.no_grad():
            legal = (batch.masks.T == 0).float()
            log_policy = batch.log_policy.T * legal
            behaviour = exploring(log_policy.exp() * legal, legal, self._exploration)
            penalty = self.config.entropy * log_policy + _FLOOR_STRENGTH * (log_policy - _FLOOR).clamp(max=0)
            if kl is not None:
                penalty += kl.strength * (log_policy - kl.log_reference.T * legal)
            ascent = (batch.gains + batch.losses).T / return_std - batch.visits * behaviour * penalty
            ascent -= behaviour * ascent.sum(0)
        return -(ascent * logits).sum()


def _hidden(simulator: Simulator) -> tuple[int, ...]:
    return _NARROW if simulator.table is not None and len(simulator.table) <= _FEW_INFOSETS else _WIDE


class SelfPlay:
    """It lives across rounds. Its schedules follow its own steps, so it needs no budget in advance."""

    def __init__(self, simulator: Simulator, config: SelfPlayConfig, generator: torch.Generator) -> None:
        self._simulator, self._config = simulator, config
        ppo = replace(_START, hidden=_hidden(simulator), soap=config.soap)
        self._learner = _MirrorDescent(simulator, ppo, config.exploration, generator)
        self._average = self._learner.network.detached()
        tasks = [Task(seat, np.zeros(1)) for seat in simulator.seats]  # so a seat's task is its own number
        self._conditions = conditions_of(tasks, simulator.device)
        self._steps = 0

    def _magnet(self, batch: Batch) -> KlPenalty:
        average = self._average.under(self._conditions, self._simulator.precision)
        logits, _ = average(batch.features, batch.tasks)
        strength = torch.full_like(batch.visits, self._config.magnet)
        return KlPenalty((logits + batch.masks.T).log_softmax(0).T, strength)

    def _roll_out(self, seats: Ints, generator: torch.Generator) -> tuple[Recorder, Rollout]:
        simulator, network = self._simulator, self._learner.frozen(self._conditions)
        own = per_episode(simulator, seats)
        recorder = Recorder(simulator, network, own, generator, self._config.exploration)
        opponent = sampler(simulator, network, 1 - own, generator)
        return recorder, play(simulator, seats, (recorder, opponent), generator)

    def train(self, budget: int, rng: np.random.Generator, clock: Clock) -> int:
        """Returns the steps taken."""
        learner, magnet = self._learner, self._magnet if self._config.magnet else None
        phase = Phase(learner, budget, rng, clock)
        averaged = list(zip(self._average.named().values(), learner.network.named().values(), strict=True))
        for batch, groups in enumerate(phase.batches(_BATCH_STEPS)):
            seats, before = (batch + np.arange(groups)) % len(self._simulator.seats), phase.steps
            recorder, rollout = self._roll_out(seats, phase.generator)
            decay = (1 + (self._steps + before) / _DECAY_STEPS) ** -0.5
            learner.config = replace(learner.config, entropy=_START.entropy * decay)
            phase.learn(recorder, rollout, self._conditions, _START.learning_rate * decay, magnet)
            share = min((phase.steps - before) / (_MEMORY * (self._steps + phase.steps) + 1), 1.0)
            for average, latest in averaged:
                average.lerp_(latest.detach(), share)
        self._steps += phase.steps
        return phase.steps

    def snapshot(self) -> NetworkPolicy:
        """The policy of the recent weights' moving average, in which the cycles mostly cancel."""
        network = self._average if self._config.averaging else self._learner.network
        return NetworkPolicy(*for_both_seats([network.actor(condition) for condition in self._conditions]))

    def save(self) -> Arrays:
        average = {name: tensor.cpu().numpy().copy() for name, tensor in self._average.named().items()}
        return {
            "steps": np.array([self._steps]),
            **nest("learner", self._learner.save()),
            **nest("average", average),
        }

    def restore(self, arrays: Arrays) -> None:
        self._steps = int(arrays["steps"][0])
        self._learner.restore(unnest("learner", arrays))
        average, device = unnest("average", arrays), self._simulator.device
        self._average = ActorCritic.from_named(
            {name: torch.tensor(a, device=device) for name, a in average.items()}
        )
