"""The network that learns. Its first bias depends on a condition, so one network can hold many responses."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from counterplay_engine.policies.mlp import Layer, Mlp

# Of the initial weights, in units of 1 / sqrt(inputs). Features are sparse, so the first layer's is large.
_FIRST_GAIN, _HIDDEN_GAIN, _CONDITION_GAIN = 2.0, 1.4, 0.3


class Conditioned(NamedTuple):
    """An actor-critic under some tasks' conditions, in the precision of its products."""

    first_weight: Tensor
    first_biases: Tensor  # (tasks, width), in single precision, as their gradients are long sums
    rest: tuple[Layer, ...]

    def _biases_of(self, tasks: Tensor) -> Tensor:
        biases = self.first_biases
        if len(biases) == 1:
            return biases
        if biases.is_cuda and biases.requires_grad:
            # On a GPU, the gradient of a selection is summed in no fixed order. That of a product is repeatable.
            one_hot = tasks[:, None] == torch.arange(len(biases), device=tasks.device)
            return one_hot.float() @ biases
        return biases.index_select(0, tasks)

    def __call__(self, features: Tensor, tasks: Tensor) -> tuple[Tensor, Tensor]:
        """Logits as (actions, n), the layout in which sums over actions are fast, and values."""
        precision, biases = self.first_weight.dtype, self._biases_of(tasks)
        network = Mlp((Layer(self.first_weight, biases.to(precision)), *self.rest))
        weight, bias = network.layers[-1]  # this bias is in single precision, and so are the outputs
        outputs = (network.trunk(features.to(precision)) @ weight + bias).T.contiguous()
        return outputs[:-1], outputs[-1]


class ActorCritic:
    """One trunk, whose outputs are the logits and then the value. It starts as uniform play, worth 0."""

    def __init__(self, network: Mlp, conditioning: Tensor) -> None:
        self.network, self.conditioning = network, conditioning  # the latter is (conditions, first width)

    @classmethod
    def fresh(
        cls, features: int, conditions: int, hidden: Sequence[int], actions: int, generator: torch.Generator
    ) -> "ActorCritic":
        def parameter(rows: int, columns: int, gain: float) -> Tensor:
            normal = torch.randn(rows, columns, generator=generator, device=generator.device)
            return (normal * (gain / math.sqrt(rows))).requires_grad_()

        sizes, layers = [features, *hidden, actions + 1], []
        for index, (inputs, outputs) in enumerate(itertools.pairwise(sizes)):
            gain = 0.0 if index == len(hidden) else _HIDDEN_GAIN if index else _FIRST_GAIN
            layers.append(Layer(parameter(inputs, outputs, gain), parameter(1, outputs, 0.0)))
        return cls(Mlp(tuple(layers)), parameter(conditions, sizes[1], _CONDITION_GAIN))

    @classmethod
    def from_named(cls, parameters: dict[str, Tensor]) -> "ActorCritic":
        layers = {name: tensor for name, tensor in parameters.items() if name != "conditioning"}
        return cls(Mlp.from_named(layers), parameters["conditioning"])

    def named(self) -> dict[str, Tensor]:
        return self.network.named() | {"conditioning": self.conditioning}

    def by_layer(self) -> list[dict[str, Tensor]]:
        """The parameters that feed each layer's units."""
        groups = [{f"w{n}": weight, f"b{n}": bias} for n, (weight, bias) in enumerate(self.network.layers, 1)]
        groups[0]["conditioning"] = self.conditioning
        return groups

    def detached(self) -> "ActorCritic":
        """A copy that does not learn."""
        return ActorCritic.from_named(
            {name: tensor.detach().clone() for name, tensor in self.named().items()}
        )

    def _first_biases(self, conditions: Tensor) -> Tensor:
        return torch.addmm(self.network.layers[0].bias, conditions, self.conditioning)

    def under(self, conditions: Tensor, precision: torch.dtype = torch.float32) -> Conditioned:
        """`conditions` has a row for each task."""
        first, *rest = self.network.layers
        layers = [Layer(weight.to(precision), bias.to(precision)) for weight, bias in rest[:-1]]
        layers += [Layer(weight.to(precision), bias) for weight, bias in rest[-1:]]
        return Conditioned(first.weight.to(precision), self._first_biases(conditions), tuple(layers))

    def _without_critic(self, layers: Sequence[Layer]) -> Mlp:
        *hidden, (weight, bias) = layers
        return Mlp((*hidden, Layer(weight[:, :-1], bias[:, :-1])))

    @torch.no_grad()
    def actor(self, condition: Tensor) -> Mlp:
        """A copy of the actor under one condition, which then needs nothing but the features."""
        first, *rest = self.network.layers
        actor = self._without_critic([Layer(first.weight, self._first_biases(condition[None])), *rest])
        return actor.map(lambda tensor: tensor.clone(memory_format=torch.contiguous_format))

    @torch.no_grad()
    def imitate(self, actor: Mlp) -> None:
        """Play as this network of the same shape does, under every condition."""
        given = actor.named()
        for name, own in self._without_critic(self.network.layers).named().items():
            own.copy_(given[name])
        self.conditioning.zero_()
