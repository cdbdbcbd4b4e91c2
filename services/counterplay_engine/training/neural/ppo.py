"""Proximal policy optimisation, the one learner behind every neural algorithm and both judges."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from counterplay_engine.named_arrays import Arrays
from counterplay_engine.training.neural.experience import Batch
from counterplay_engine.training.neural.network import Conditioned, Network, Weights
from counterplay_engine.training.neural.simulators.base import Simulator, pick
from counterplay_engine.training.neural.soap import Soap

CONDITIONS = 33
_MAX_LOG_RATIO = 20.0


@dataclass(frozen=True)
class Tuning:
    width: int = 64
    rate: float = 1e-2
    entropy: float = 0.02  # against advantages that are measured in standard deviations of the return
    momentum: float = 0.9
    soap: bool = True  # or else Adam
    clip: float = 0.3
    trace: float = 0.6
    value_weight: float = 0.5
    minibatch: int = 2048
    least_updates: int = 6  # a batch that makes fewer minibatches is passed over again

    def resized(self, like: Weights, slower: float) -> "Tuning":
        """For going on from these weights, at this fraction of the rate."""
        return replace(self, width=len(like.w2), rate=self.rate * slower)


class Pull(NamedTuple):
    """A term strength · KL(policy ‖ reference) in the loss. A negative strength pushes away."""

    log_reference: Tensor  # (n, actions)
    strength: Tensor  # (n,)


Regulariser = Callable[[Batch], Pull]


class Learner:
    def __init__(self, simulator: Simulator, tuning: Tuning, generator: torch.Generator) -> None:
        self.simulator, self.tuning = simulator, tuning
        self._build(tuning.width, generator)

    def _build(self, width: int, generator: torch.Generator) -> None:
        simulator, tuning = self.simulator, self.tuning
        self.network = Network(simulator.encoding.features, CONDITIONS, width, simulator.actions, generator)
        self._parts: dict[str, Tensor] = dict(self.network.named_parameters())
        self._optimisers = [
            Soap(
                {name: self._parts[name] for name in layer}, tuning.momentum, tuning.soap, simulator.precision
            )
            for layer in Network.LAYERS
        ]

    @torch.no_grad()
    def frozen(self, conditions: Tensor) -> Conditioned:
        """For playing with, until the next update."""
        return self.network.under(conditions, self.simulator.precision)

    def _actor_loss(self, batch: Batch, scores: Tensor, spread: Tensor, pull: Pull | None) -> Tensor:
        """Summed over the visits."""
        log_policy = (scores + batch.masks.T).log_softmax(0)
        # An action that had been ruled out can gain enough to overflow, and infinity times its 0 visits is NaN.
        ratio, clip = (log_policy - batch.log_policy.T).clamp(max=_MAX_LOG_RATIO).exp(), self.tuning.clip
        surrogate = ratio.clamp(max=1 + clip) * batch.gains.T + ratio.clamp(min=1 - clip) * batch.losses.T
        penalty = self.tuning.entropy * log_policy
        if pull is not None:
            penalty = penalty + pull.strength * (log_policy - pull.log_reference.T)
        expected_penalty = ((scores + batch.masks.T).softmax(0) * penalty).sum(0)
        return expected_penalty @ batch.visits - surrogate.sum() / spread

    def _loss(self, batch: Batch, conditions: Tensor, spread: Tensor, pull: Pull | None) -> Tensor:
        scores, values = self.network.under(conditions, self.simulator.precision)(batch.features, batch.tasks)
        critic = self.tuning.value_weight * ((values - batch.targets) / spread).square() @ batch.visits
        total: Tensor = self._actor_loss(batch, scores, spread, pull) + critic
        return total / batch.visits.sum().clamp(min=1)

    def update(
        self,
        batch: Batch,
        conditions: Tensor,
        spread: Tensor,
        rate: float,
        generator: torch.Generator,
        pull: Pull | None = None,
    ) -> None:
        """`spread` is the standard deviation of the returns, and `conditions` has a row for each task."""
        size = len(batch.tasks)
        parts = max(round(size / self.tuning.minibatch), 1)
        for _ in range(-(-self.tuning.least_updates // parts)):
            order = (
                torch.randperm(size, generator=generator, device=batch.tasks.device) if parts > 1 else None
            )
            for rows in [None] if order is None else order.tensor_split(parts):
                part = Batch(*(pick(tensor, rows) for tensor in batch))
                tug = None if pull is None else Pull(*(pick(tensor, rows) for tensor in pull))
                loss = self._loss(part, conditions, spread, tug)
                found = torch.autograd.grad(loss, [*self._parts.values()])
                gradients = dict(zip(self._parts, found, strict=True))
                for optimiser in self._optimisers:
                    optimiser.step(gradients, rate)

    def is_finite(self) -> bool:
        return bool(torch.stack([part.isfinite().all() for part in self.network.parameters()]).all())

    def save(self) -> Arrays:
        saved = {f"{name}.weight": part for name, part in self._parts.items()}
        for optimiser in self._optimisers:
            saved |= optimiser.save()
        return {key: tensor.detach().cpu().numpy().copy() for key, tensor in saved.items()}

    def restore(self, arrays: Arrays) -> None:
        """A run keeps the width that it began with."""
        saved = {key: torch.tensor(array) for key, array in arrays.items()}
        self._build(len(saved["w2.weight"]), torch.Generator(self.simulator.device))
        for name, part in self._parts.items():
            part.detach().copy_(saved[f"{name}.weight"])
        for optimiser in self._optimisers:
            optimiser.restore(saved)
