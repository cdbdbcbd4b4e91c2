"""Policies that are networks. One is stored as its architecture's name and its named tensors."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from counterplay_engine.errors import InputError, choose
from counterplay_engine.games.game import Game
from counterplay_engine.games.sequence_form.form import SEATS
from counterplay_engine.games.simulators.encoding import INFORMATION_STATE, Encoding, tensor_sizes
from counterplay_engine.named_arrays import Arrays
from counterplay_engine.policies import mlp
from counterplay_engine.policies.base import Observations, Policy
from counterplay_engine.policies.callables import StateReader
from counterplay_engine.policies.mlp import Layer, Mlp

ARCHITECTURES: dict[str, Callable[[Mapping[str, Tensor]], Mlp]] = {mlp.ARCHITECTURE: Mlp.from_named}
_SHARPNESS = 30.0  # all but greedy, while the logits stay far above an illegal action's


class NetworkPolicy(Policy):
    """For each seat, a network from the game's own features to the logits of its actions."""

    def __init__(self, first: Mlp, second: Mlp) -> None:
        self.networks = first, second

    def probabilities(self, observations: Observations, legal: Tensor, seat: int) -> Tensor:
        return self.networks[seat](observations.features).masked_fill_(~legal, -torch.inf).softmax(1)

    @property
    def ignores_seat(self) -> bool:
        return self.networks[0].equals(self.networks[1])

    def on(self, device: torch.device) -> "NetworkPolicy":
        return NetworkPolicy(*(network.map(lambda tensor: tensor.to(device)) for network in self.networks))


class OwnEncodingPolicy(StateReader):
    """A network whose features are not the game's own, and so must be read from OpenSpiel's states."""

    def __init__(self, policy: NetworkPolicy, encoding: Encoding) -> None:
        self._policy, self._encoding = policy.on(torch.device("cpu")), encoding

    def probabilities(self, observations: Observations, legal: Tensor, seat: int) -> Tensor:
        features = torch.from_numpy(np.array([self._encoding.read(s, seat) for s in observations.states]))
        return self._policy.probabilities(Observations(features), legal.cpu(), seat).to(legal.device)


def greedy(network: Mlp) -> Mlp:
    """The network that all but always takes the likeliest action."""
    *hidden, (weight, bias) = network.layers
    return Mlp((*hidden, Layer(weight * _SHARPNESS, bias * _SHARPNESS)))


class StoredNetworks(NamedTuple):
    """Members that share an architecture and an encoding."""

    architecture: str
    parameters: Arrays  # each of shape (members, seats, ...)
    tensors: tuple[str, ...] = ()  # as in Encoding; with none, the features are the game's own
    projection: NDArray[Any] | None = None

    @classmethod
    def of(cls, members: Sequence[NetworkPolicy], encoding: Encoding) -> "StoredNetworks":
        stack = mlp.stacked([network for member in members for network in member.networks])
        parameters = {name: t.unflatten(0, (-1, 2)).cpu().numpy() for name, t in stack.named().items()}
        return cls(mlp.ARCHITECTURE, parameters, encoding.tensors, encoding.projection)

    def unpack(self, device: torch.device) -> list[NetworkPolicy]:
        """As they are, with no regard to the encoding."""
        build = choose("architecture", self.architecture, ARCHITECTURES)
        leading = {array.shape[:2] for array in self.parameters.values()}
        if len(leading) != 1 or (shape := leading.pop())[1:] != (2,):
            raise InputError("each of a network's weights must have a first dimension of 2, for the seat")

        def network(member: int, seat: int) -> Mlp:
            arrays = {name: array[member, seat] for name, array in self.parameters.items()}
            return build(
                {name: torch.tensor(a, dtype=torch.float32, device=device) for name, a in arrays.items()}
            )

        return [NetworkPolicy(network(member, 0), network(member, 1)) for member in range(shape[0])]

    def policies(self, game: Game, device: torch.device) -> list[Policy]:
        """Checked against the game. Each sees what its `tensors` and `projection` say."""
        simulator, members = game.simulator(device), self.unpack(device)
        for member in members:
            for network in member.networks:
                network.check(simulator.actions)
        usual = simulator.encoding
        own = self._encoding(game, usual, members[0].networks[0].inputs)
        if own.tensors == usual.tensors:
            if _same(own.projection, usual.projection):
                return list(members)
            if usual.projection is None and own.projection is not None:
                return [_projected(member, own.projection) for member in members]
        return [OwnEncodingPolicy(member, own) for member in members]

    def _encoding(self, game: Game, usual: Encoding, inputs: int) -> Encoding:
        sizes = tensor_sizes(rules) if (rules := game.rules()) else {}
        # The SDK names the information-state tensor by default, even where that is not what a network sees.
        by_default = self.tensors == (INFORMATION_STATE,) and sizes.get(INFORMATION_STATE) != inputs
        if self.projection is None and (by_default or not self.tensors):
            if inputs != usual.features:
                raise InputError(
                    f"the networks are not for this game, which has {usual.features} features: w1 takes "
                    f"{inputs}. If they read other features, give their tensors and projection"
                )
            return usual
        if not self.tensors or not sizes.keys() >= set(self.tensors):
            raise InputError(
                f"the networks read the tensors {list(self.tensors)}, but {game.name} offers {list(sizes)}"
            )
        length = sum(sizes[name] for name in self.tensors)
        if self.projection is None:
            if inputs != length:
                raise InputError(
                    f"the networks are not for this game: their tensors hold {length} numbers, and w1 takes {inputs}"
                )
            return Encoding(inputs, self.tensors)
        if self.projection.shape != (2, length, inputs) or not np.isfinite(self.projection).all():
            raise InputError(
                f"the networks' projection has shape {self.projection.shape}; it must be finite, and have the "
                f"shape {(2, length, inputs)}, from each seat's tensors to the inputs of w1"
            )
        return Encoding(inputs, self.tensors, self.projection.astype(np.float32))


def _same(first: NDArray[Any] | None, second: NDArray[Any] | None) -> bool:
    return first is second if first is None or second is None else np.array_equal(first, second)


def _projected(member: NetworkPolicy, projection: NDArray[np.float32]) -> NetworkPolicy:
    """A projection is linear, so it folds into the first layer."""
    networks = []
    for seat in SEATS:
        (weight, bias), *rest = member.networks[seat].layers
        networks.append(Mlp((Layer(weight.new_tensor(projection[seat]) @ weight, bias), *rest)))
    return NetworkPolicy(*networks)
