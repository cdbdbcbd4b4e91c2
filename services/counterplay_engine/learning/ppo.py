"""Proximal policy optimisation: the one update behind every neural algorithm and every judge."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from counterplay_engine.games.simulators.base import Simulator
from counterplay_engine.games.simulators.tensors import pick
from counterplay_engine.learning.actor_critic import ActorCritic, Conditioned
from counterplay_engine.learning.batches import Batch
from counterplay_engine.learning.config import PpoConfig
from counterplay_engine.learning.graphs import Graphs, Scalar
from counterplay_engine.learning.soap import Soap
from counterplay_engine.learning.tasks import CONDITIONS
from counterplay_engine.named_arrays import Arrays

# An action that had been ruled out can gain enough to overflow, and infinity times its 0 visits is NaN.
_MAX_LOG_RATIO = 20.0
_ROW_MULTIPLE = 1024  # a graph has one shape, so its minibatch is filled up to a multiple of this
_WEIGHT = ".weight"  # in a checkpoint, tells a parameter from its optimiser's state


class KlPenalty(NamedTuple):
    """A term strength · KL(policy ‖ reference) in the loss. A negative strength pushes away."""

    log_reference: Tensor  # (n, actions)
    strength: Tensor  # (n,)


Regulariser = Callable[[Batch], KlPenalty]


def _filled_up(tensor: Tensor) -> Tensor:
    """With more rows, of zeros. They have no visits and no advantages, and so add nothing to the loss."""
    more_rows = -len(tensor) % _ROW_MULTIPLE
    return pad(tensor, (0, more_rows) if tensor.dim() == 1 else (0, 0, 0, more_rows))


class Learner:
    def __init__(self, simulator: Simulator, config: PpoConfig, generator: torch.Generator) -> None:
        self.simulator, self.config = simulator, config
        self.generator = torch.Generator(simulator.device)  # its graphs are tied to it; each phase seeds it
        features, actions = simulator.encoding.features, simulator.actions
        self._take(ActorCritic.fresh(features, CONDITIONS, config.hidden, actions, generator))

    def _take(self, network: ActorCritic) -> None:
        self.network, self._parameters = network, network.named()
        self.graphs = Graphs(self.simulator, self.generator)
        self._optimisers = [
            Soap(layer, self.config.momentum, self.config.soap, self.simulator.precision)
            for layer in network.by_layer()
        ]

    @torch.no_grad()
    def frozen(self, conditions: Tensor) -> Conditioned:
        """For playing with, until the next update."""
        return self.network.under(conditions, self.simulator.precision)

    def _actor_loss(self, batch: Batch, logits: Tensor, return_std: Tensor, kl: KlPenalty | None) -> Tensor:
        """Summed over the visits. `logits` is (actions, n)."""
        log_policy = (logits + batch.masks.T).log_softmax(0)
        ratio, clip = (log_policy - batch.log_policy.T).clamp(max=_MAX_LOG_RATIO).exp(), self.config.clip
        surrogate = ratio.clamp(max=1 + clip) * batch.gains.T + ratio.clamp(min=1 - clip) * batch.losses.T
        penalty = self.config.entropy * log_policy
        if kl is not None:
            penalty = penalty + kl.strength * (log_policy - kl.log_reference.T)
        expected_penalty = ((logits + batch.masks.T).softmax(0) * penalty).sum(0)
        return expected_penalty @ batch.visits - surrogate.sum() / return_std

    def _loss(self, batch: Batch, conditions: Tensor, return_std: Tensor, kl: KlPenalty | None) -> Tensor:
        logits, values = self.network.under(conditions, self.simulator.precision)(batch.features, batch.tasks)
        critic = self.config.value_weight * ((values - batch.targets) / return_std).square() @ batch.visits
        total: Tensor = self._actor_loss(batch, logits, return_std, kl) + critic
        return total / batch.visits.sum().clamp(min=1)

    def observe(self, batch: Batch, conditions: Tensor, return_std: Tensor, kl: KlPenalty | None) -> None:
        """Find the gradient for the next `descend`."""
        found = torch.autograd.grad(
            self._loss(batch, conditions, return_std, kl), [*self._parameters.values()]
        )
        gradients = dict(zip(self._parameters, found, strict=True))
        for optimiser in self._optimisers:
            optimiser.observe(gradients)

    def _observe_columns(self, conditions: Tensor, return_std: Tensor, *columns: Tensor) -> None:
        """`columns` are the fields of a batch, and then those of its penalty, if it has one."""
        batch, kl = columns[: len(Batch._fields)], columns[len(Batch._fields) :]
        self.observe(Batch(*batch), conditions, return_std, KlPenalty(*kl) if kl else None)

    def _apply(self, learning_rate: Scalar, in_mean: Scalar, in_square: Scalar) -> None:
        for optimiser in self._optimisers:
            optimiser.apply(learning_rate, in_mean, in_square)

    def descend(self, learning_rate: float) -> None:
        weights = [optimiser.advance() for optimiser in self._optimisers]  # the same for every layer
        self.graphs.run(self._apply, learning_rate, *weights[0])

    def update(
        self,
        batch: Batch,
        conditions: Tensor,
        return_std: Tensor,
        learning_rate: float,
        generator: torch.Generator,
        kl: KlPenalty | None = None,
    ) -> None:
        """`conditions` has a row for each task."""
        size, device = len(batch.tasks), batch.tasks.device
        minibatches = max(round(size / self.config.minibatch), 1)
        for _epoch in range(math.ceil(self.config.least_updates / minibatches)):
            order = torch.randperm(size, generator=generator, device=device) if minibatches > 1 else None
            for rows in [None] if order is None else order.tensor_split(minibatches):
                columns = [pick(tensor, rows) for tensor in (*batch, *(kl or ()))]
                if not self.simulator.compacts:
                    columns = [_filled_up(tensor) for tensor in columns]
                self.graphs.run(self._observe_columns, conditions, return_std, *columns, settings=self.config)
                self.descend(learning_rate)

    def is_finite(self) -> bool:
        return bool(torch.stack([tensor.isfinite().all() for tensor in self._parameters.values()]).all())

    def save(self) -> Arrays:
        saved = {name + _WEIGHT: tensor for name, tensor in self._parameters.items()}
        for optimiser in self._optimisers:
            saved |= optimiser.save()
        return {key: tensor.detach().cpu().numpy().copy() for key, tensor in saved.items()}

    def restore(self, arrays: Arrays) -> None:
        """A run keeps the shape of network that it began with."""
        saved = {key: torch.tensor(array, device=self.simulator.device) for key, array in arrays.items()}
        weights = {
            key.removesuffix(_WEIGHT): t.requires_grad_() for key, t in saved.items() if key.endswith(_WEIGHT)
        }
        self._take(ActorCritic.from_named(weights))
        for optimiser in self._optimisers:
            optimiser.restore(saved)
