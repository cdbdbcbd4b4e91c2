"""The policy network: two hidden layers, with a bias that can depend on what it is asked to respond to."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from counterplay_engine.errors import InputError
from counterplay_engine.named_arrays import Arrays

_SHARPNESS = 30.0


class Weights(NamedTuple):
    """A policy on its own. With a leading dimension on each tensor, a stack of them."""

    w1: Tensor  # (features, width)
    b1: Tensor  # (1, width)
    w2: Tensor  # (width, width)
    b2: Tensor  # (1, width)
    w3: Tensor  # (width, actions)
    b3: Tensor  # (1, actions)


Member = tuple[Weights, Weights]  # one for each seat


def logits(weights: Weights, features: Tensor) -> Tensor:
    affine = torch.baddbmm if features.dim() == 3 else torch.addmm
    hidden = affine(weights.b1, features, weights.w1).relu_()
    return affine(weights.b3, affine(weights.b2, hidden, weights.w2).relu_(), weights.w3)


def stacked(policies: Sequence[Weights]) -> Weights:
    """Narrower networks get extra hidden units, which do nothing."""
    width = max(policy.w2.shape[-1] for policy in policies)

    def widened(policy: Weights) -> Weights:
        more = width - policy.w2.shape[-1]
        paddings = (0, more), (0, more), (0, more, 0, more), (0, more), (0, 0, 0, more), (0, 0)
        return Weights(*map(torch.nn.functional.pad, policy, paddings)) if more else policy

    return Weights(*map(torch.stack, zip(*map(widened, policies), strict=True)))


def trimmed(policy: Weights) -> Weights:
    """Without the hidden units that `stacked` added."""
    used = torch.cat([policy.w2.T, policy.w3.T]).any(0)
    width = int((used * torch.arange(len(used), device=used.device)).max()) + 1
    w1, b1, w2, b2, w3, b3 = policy
    parts = w1[:, :width], b1[:, :width], w2[:width, :width], b2[:, :width], w3[:width], b3
    return Weights(*(part.contiguous() for part in parts))


def greedy(weights: Weights) -> Weights:
    """The policy that all but always takes the likeliest action. Its logits stay far above an illegal one's."""
    return weights._replace(w3=weights.w3 * _SHARPNESS, b3=weights.b3 * _SHARPNESS)


def to_arrays(members: Sequence[Member]) -> Arrays:
    """Each array is (members, seats, ...)."""
    whole = stacked([stacked(member) for member in members])
    return {name: part.cpu().numpy() for name, part in whole._asdict().items()}


def check(arrays: Arrays, features: int, actions: int) -> None:
    members, width = (*arrays["w1"].shape, 0)[0], (0, *arrays["w1"].shape)[-1]
    shapes = (features, width), (1, width), (width, width), (1, width), (width, actions), (1, actions)
    for name, shape in zip(Weights._fields, shapes, strict=True):
        if arrays[name].shape != (members, 2, *shape):
            raise InputError(
                f"the networks are not for this game, which has {features} features and {actions} actions: "
                f"{name} has shape {arrays[name].shape}, not {(members, 2, *shape)}"
            )
        if not np.isfinite(arrays[name]).all():
            raise InputError(f"the networks' {name} holds a NaN or an infinite weight")


def from_arrays(arrays: Arrays, device: torch.device) -> list[Member]:
    def policy(member: int, seat: int) -> Weights:
        return Weights(
            **{
                name: torch.tensor(part[member, seat], dtype=torch.float32, device=device)
                for name, part in arrays.items()
            }
        )

    return [(policy(member, 0), policy(member, 1)) for member in range(len(arrays["w1"]))]


class Conditioned(NamedTuple):
    """A learning network under some tasks' conditions, in the precision of its products."""

    w1: Tensor
    biases: Tensor  # (tasks, width), in single precision, as their gradients are long sums
    w2: Tensor
    b2: Tensor
    w3: Tensor
    b3: Tensor

    def __call__(self, features: Tensor, tasks: Tensor) -> tuple[Tensor, Tensor]:
        """Logits as (actions, n), the layout in which sums over actions are fast, and values."""
        biases = self.biases.index_select(0, tasks) if len(self.biases) > 1 else self.biases
        hidden = torch.addmm(biases.to(self.w1.dtype), features.to(self.w1.dtype), self.w1).relu_()
        hidden = torch.addmm(self.b2, hidden, self.w2).relu_()
        outputs = (hidden @ self.w3 + self.b3).T.contiguous()
        return outputs[:-1], outputs[-1]


class Network(torch.nn.Module):
    """An actor and a critic on one trunk. It starts as the uniform policy, with a value of 0."""

    LAYERS = ("w1", "b1", "conditioning"), ("w2", "b2"), ("w3", "b3")

    def __init__(
        self, features: int, conditions: int, width: int, actions: int, generator: torch.Generator
    ) -> None:
        super().__init__()

        def parameter(rows: int, columns: int, gain: float) -> torch.nn.Parameter:
            normal = torch.randn(rows, columns, generator=generator, device=generator.device)
            return torch.nn.Parameter(normal * (gain / math.sqrt(rows)))

        self.w1, self.b1 = parameter(features, width, 2.0), parameter(1, width, 0.0)
        self.w2, self.b2 = parameter(width, width, 1.4), parameter(1, width, 0.0)
        self.w3, self.b3 = parameter(width, actions + 1, 0.0), parameter(1, actions + 1, 0.0)
        self.conditioning = parameter(conditions, width, 0.3)

    def _biases(self, conditions: Tensor) -> Tensor:
        return torch.addmm(self.b1, conditions, self.conditioning)

    def under(self, conditions: Tensor, precision: torch.dtype = torch.float32) -> Conditioned:
        w1, w2, b2, w3 = (part.to(precision) for part in (self.w1, self.w2, self.b2, self.w3))
        return Conditioned(w1, self._biases(conditions), w2, b2, w3, self.b3)

    @torch.no_grad()
    def policy(self, condition: Tensor) -> Weights:
        """A copy of the actor under one condition, which then needs nothing but the features."""
        parts = self.w1, self._biases(condition[None]), self.w2, self.b2, self.w3[:, :-1], self.b3[:, :-1]
        return Weights(*(part.clone(memory_format=torch.contiguous_format) for part in parts))

    @torch.no_grad()
    def imitate(self, weights: Weights) -> None:
        for own, given in zip(
            (self.w1, self.b1, self.w2, self.b2, self.w3[:, :-1], self.b3[:, :-1]), weights, strict=True
        ):
            own.copy_(given)
        self.conditioning.zero_()
