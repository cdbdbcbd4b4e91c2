"""A network with its optimiser."""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor

from counterplay_engine.learning.soap import Soap
from counterplay_engine.named_arrays import Arrays, nest, unnest
from counterplay_engine.policies.mlp import Layer, Mlp

_MOMENTUM = 0.9


def network_arrays(network: Mlp) -> Arrays:
    return {name: tensor.cpu().numpy() for name, tensor in network.named().items()}


def network_from(arrays: Arrays, device: torch.device) -> Mlp:
    return Mlp.from_named({name: torch.tensor(array, device=device) for name, array in arrays.items()})


class Regression:
    def __init__(self, widths: Sequence[int], generator: torch.Generator) -> None:
        """`widths` run from the inputs to the outputs, which all start at 0."""
        layers, device = [], generator.device
        for inputs, outputs in itertools.pairwise(widths):
            weight = torch.randn(inputs, outputs, generator=generator, device=device) * (2 / inputs) ** 0.5
            layers.append(Layer(weight, torch.zeros(1, outputs, device=device)))
        layers[-1].weight.zero_()
        self.network = Mlp(tuple(layers)).map(Tensor.requires_grad_)
        self._optimisers = [
            Soap(layer._asdict(), _MOMENTUM, True, torch.float32) for layer in self.network.layers
        ]

    def descend(self, loss: Tensor, rate: float) -> None:
        tensors = [tensor for layer in self.network.layers for tensor in layer]
        gradients = torch.autograd.grad(loss, tensors)
        for optimiser, weight, bias in zip(self._optimisers, gradients[::2], gradients[1::2], strict=True):
            optimiser.step({"weight": weight, "bias": bias}, rate)

    def snapshot(self) -> Mlp:
        return self.network.map(lambda tensor: tensor.detach().clone())

    def save(self) -> Arrays:
        arrays = nest("network", network_arrays(self.snapshot()))
        for number, optimiser in enumerate(self._optimisers):
            arrays |= nest(
                f"optimiser{number}", {k: t.cpu().numpy().copy() for k, t in optimiser.save().items()}
            )
        return arrays

    def fits(self, arrays: Arrays) -> bool:
        """Whether they were saved from a network of this shape."""
        shapes = {name: array.shape for name, array in unnest("network", arrays).items()}
        return shapes == {name: tuple(tensor.shape) for name, tensor in self.network.named().items()}

    @torch.no_grad()
    def restore(self, arrays: Arrays) -> None:
        saved = unnest("network", arrays)
        for name, tensor in self.network.named().items():
            tensor.copy_(torch.tensor(saved[name]))
        for number, optimiser in enumerate(self._optimisers):
            optimiser.restore({k: torch.tensor(a) for k, a in unnest(f"optimiser{number}", arrays).items()})
