"""The multilayer perceptron, of any depth: ReLU after each layer but the last.

Its tensors are named w1, b1, w2, b2 and so on.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from counterplay_engine.errors import InputError

ARCHITECTURE = "mlp"


class Layer(NamedTuple):
    weight: Tensor  # (inputs, outputs)
    bias: Tensor  # (1, outputs), or one row for each input row

    def __call__(self, inputs: Tensor) -> Tensor:
        return (torch.baddbmm if inputs.dim() == 3 else torch.addmm)(self.bias, inputs, self.weight)


@dataclass(frozen=True, eq=False)
class Mlp:
    """With a leading dimension on each tensor and on the features, it is a stack of networks."""

    layers: tuple[Layer, ...]

    def trunk(self, features: Tensor) -> Tensor:
        """The last hidden layer's activations."""
        for layer in self.layers[:-1]:
            features = layer(features).relu_()
        return features

    def __call__(self, features: Tensor) -> Tensor:
        return self.layers[-1](self.trunk(features))

    @classmethod
    def from_named(cls, tensors: Mapping[str, Tensor]) -> "Mlp":
        numbers = range(1, len(tensors) // 2 + 1)
        if not numbers or set(tensors) != {f"{kind}{number}" for number in numbers for kind in "wb"}:
            raise InputError(
                f"a network's weights must have the keys w1, b1, w2, b2 and so on, not {', '.join(tensors)}"
            )
        return cls(tuple(Layer(tensors[f"w{number}"], tensors[f"b{number}"]) for number in numbers))

    def named(self) -> dict[str, Tensor]:
        return {
            f"{kind}{number}": tensor
            for number, layer in enumerate(self.layers, 1)
            for kind, tensor in zip("wb", layer, strict=True)
        }

    @property
    def inputs(self) -> int:
        return self.layers[0].weight.shape[-2]

    @property
    def hidden(self) -> tuple[int, ...]:
        """The widths of the hidden layers."""
        return tuple(layer.weight.shape[-1] for layer in self.layers[:-1])

    def map(self, function: Callable[[Tensor], Tensor]) -> "Mlp":
        return Mlp(tuple(Layer(function(weight), function(bias)) for weight, bias in self.layers))

    def equals(self, other: "Mlp") -> bool:
        pairs = zip(self.named().values(), other.named().values(), strict=False)
        return self is other or (self.hidden == other.hidden and all(torch.equal(*pair) for pair in pairs))

    def check(self, actions: int) -> None:
        """Refuse one network whose layers do not fit each other and the game, or are not finite."""
        inputs = None
        for number, (weight, bias) in enumerate(self.layers, 1):
            if weight.dim() != 2 or not weight.numel():
                raise InputError(f"a network's w{number} must have the shape (2, inputs, units), with none 0")
            inputs = inputs or len(weight)
            outputs = actions if number == len(self.layers) else weight.shape[1]
            for name, tensor, shape in (
                (f"w{number}", weight, (inputs, outputs)),
                (f"b{number}", bias, (1, outputs)),
            ):
                if tensor.shape != shape:
                    raise InputError(
                        f"the networks are not for this game, which has {actions} actions: {name} has shape "
                        f"{(2, *tensor.shape)}, not {(2, *shape)}"
                    )
                if not tensor.isfinite().all():
                    raise InputError(f"the networks' {name} holds a NaN or an infinite weight")
            inputs = outputs

    def _resized(self, hidden: Sequence[int]) -> "Mlp":
        """With hidden units that do nothing added at the end of each layer, or the last ones removed."""
        more = [0, *(new - old for new, old in zip(hidden, self.hidden, strict=True)), 0]
        if not any(more):
            return self
        return Mlp(
            tuple(
                Layer(pad(weight, (0, more_outputs, 0, more_inputs)), pad(bias, (0, more_outputs)))
                for (weight, bias), (more_inputs, more_outputs) in zip(
                    self.layers, itertools.pairwise(more), strict=True
                )
            )
        )

    def _deepened(self, depth: int) -> "Mlp":
        """The same function with this many layers, as x = relu(x) - relu(-x)."""
        layers = list(self.layers)
        while len(layers) < depth:
            weight, bias = layers.pop()
            identity = torch.eye(weight.shape[1], device=weight.device)
            layers.append(Layer(torch.cat([weight, -weight], 1), torch.cat([bias, -bias], 1)))
            layers.append(Layer(torch.cat([identity, -identity]), torch.zeros_like(bias)))
        return Mlp(tuple(layers))

    def trimmed(self) -> "Mlp":
        """Without the hidden units that `stacked` added."""
        used = [weight.any(1).nonzero() for weight, _ in self.layers[1:]]
        return self._resized([int(units.max()) + 1 if len(units) else 1 for units in used])


def stacked(networks: Sequence[Mlp]) -> Mlp:
    """Shallower and narrower networks get extra layers and units, which change nothing."""
    depth = max(len(network.layers) for network in networks)
    deep = [network._deepened(depth) for network in networks]
    hidden = [max(widths) for widths in zip(*(network.hidden for network in deep), strict=True)]
    named = [network._resized(hidden).named() for network in deep]
    return Mlp.from_named({name: torch.stack([tensors[name] for tensors in named]) for name in named[0]})
