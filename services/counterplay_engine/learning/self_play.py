"""Regularised self-play: magnetic mirror descent (Sokota et al., 2023), with its own moving average as the magnet.

One side explores and learns, while the other plays the same policy as it stands. The gradient acts on the
logits, as in NeuRD (Hennes et al., 2020), so an action that has been all but dropped can still come back.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.clock import Clock
from counterplay_engine.games.simulators.base import Simulator
from counterplay_engine.learning.actor_critic import ActorCritic
from counterplay_engine.learning.batches import Batch, to_batch
from counterplay_engine.learning.config import PpoConfig, SelfPlayConfig
from counterplay_engine.learning.graphs import Scalar
from counterplay_engine.learning.phase import Phase, power_of_two_within, return_std_of
from counterplay_engine.learning.ppo import KlPenalty, Learner
from counterplay_engine.learning.rollouts import Recorder, exploring, per_episode, play_episodes, sampler
from counterplay_engine.learning.seats import for_both_seats
from counterplay_engine.learning.tasks import Task, conditions_of
from counterplay_engine.named_arrays import Arrays, nest, unnest
from counterplay_engine.policies.network import NetworkPolicy

# One update for each batch. Momentum is a lag, and a lag feeds the cycles of self-play.
_START = PpoConfig(entropy=0.04, momentum=0.0, gae_lambda=0.3, value_weight=1.0)
_DECAY_STEPS = 1e6  # the learning rate and entropy fall as 1 / sqrt(1 + steps / this)
_MEMORY = 0.125  # the average spans about this share of the steps so far
_BATCH_STEPS = 2560
# A GPU takes hardly longer over a large batch, but early learning needs many updates. So there a batch is one
# usual batch for each so many steps of the run, up to a size that keeps the GPU busy.
_STEPS_PER_SCALE, _LARGEST_SCALE = 2_000_000, 32
_FEWEST_SCALED_BATCHES = 8  # in a phase
_RATE_EXPONENT = 0.25  # the learning rate grows as this power of the batch; the usual 0.5 ruins Goofspiel
_FEW_INFOSETS = 50_000  # up to here, a wider network costs time and learns no better
_NARROW, _WIDE = (64, 64), (192, 192)
_FLOOR, _FLOOR_STRENGTH = -5.0, 0.5  # a log-probability below the floor is pulled up hard


class _MirrorDescent(Learner):
    def __init__(
        self, simulator: Simulator, config: PpoConfig, exploration: float, generator: torch.Generator
    ) -> None:
        super().__init__(simulator, config, generator)
        self._exploration = exploration
        self.entropy: Scalar = config.entropy

    def _actor_loss(self, batch: Batch, logits: Tensor, return_std: Tensor, kl: KlPenalty | None) -> Tensor:
        with torch.no_grad():
            legal = (batch.masks.T == 0).float()
            log_policy = batch.log_policy.T * legal
            behaviour = exploring(log_policy.exp() * legal, legal, self._exploration)
            penalty = self.entropy * log_policy + _FLOOR_STRENGTH * (log_policy - _FLOOR).clamp(max=0)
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

    def _play_and_observe(self, seats: Tensor, entropy: Scalar) -> Tensor:
        """Play one batch, with the learning side in these seats, and find its gradient. Returns its steps."""
        simulator, learner, generator = self._simulator, self._learner, self._learner.generator
        network = learner.frozen(self._conditions)
        recorder = Recorder(simulator, network, seats, generator, self._config.exploration)
        opponent = sampler(simulator, network, 1 - seats, generator)
        rollout = play_episodes(simulator, seats, (recorder, opponent), generator)
        if not recorder.steps:  # the learner had no decision to make
            return torch.zeros((), device=simulator.device)
        # With one update for the whole batch, packing changes no gradient, and saves work only on a CPU.
        batch = to_batch(simulator, recorder.steps, rollout, _START.gae_lambda, packed=simulator.compacts)
        learner.entropy, kl = entropy, self._magnet(batch) if self._config.magnet else None
        learner.observe(batch, self._conditions, return_std_of(rollout), kl)
        return batch.visits.sum()

    def _move_average(self, share: Scalar) -> None:
        pairs = zip(self._average.named().values(), self._learner.network.named().values(), strict=True)
        for average, latest in pairs:
            average.lerp_(latest.detach(), share)

    def _scale(self, budget: int) -> int:
        """How many usual batches make one, in the coming phase."""
        if self._simulator.compacts:
            return 1
        earned, fitting = self._steps / _STEPS_PER_SCALE, budget / (_FEWEST_SCALED_BATCHES * _BATCH_STEPS)
        return max(power_of_two_within(min(earned, fitting, _LARGEST_SCALE)), 1)

    def train(self, budget: int, rng: np.random.Generator, clock: Clock) -> int:
        """Returns the steps taken."""
        simulator, learner, scale = self._simulator, self._learner, self._scale(budget)
        phase = Phase(learner, budget, rng, clock)
        for batch, groups in enumerate(phase.batches(_BATCH_STEPS, scale, few_sizes=not simulator.compacts)):
            seats = per_episode(simulator, (batch + np.arange(groups)) % len(simulator.seats))
            decay = (1 + (self._steps + phase.steps) / _DECAY_STEPS) ** -0.5
            # The batch's one read from the device, which the budget needs.
            steps = int(learner.graphs.run(self._play_and_observe, seats, _START.entropy * decay))
            if steps:
                phase.steps += steps
                learner.descend(_START.learning_rate * decay * scale**_RATE_EXPONENT)
                share = min(steps / (_MEMORY * (self._steps + phase.steps) + 1), 1.0)
                learner.graphs.run(self._move_average, share)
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
