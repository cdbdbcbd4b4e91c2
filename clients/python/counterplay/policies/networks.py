"""Policy networks, as NumPy arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay.sources import Floats, numbers
from counterplay_api import arrays
from counterplay_api.errors import InvalidInput
from counterplay_api.v1.common_pb2 import Networks

LAYERS = ("w1", "b1", "w2", "b2", "w3", "b3")


@dataclass(frozen=True, eq=False)
class Network:
    """A policy for both seats. With x the features, the logits are relu(relu(x w1 + b1) w2 + b2) w3 + b3."""

    weights: dict[str, NDArray[Any]] = field(repr=False)  # each has a first dimension of 2, for the seat
    tensors: tuple[str, ...] = ("information_state_tensor",)  # an OpenSpiel state's methods, to be joined
    projection: NDArray[Any] | None = field(default=None, repr=False)  # for each seat, from those to x

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        """As an OpenSpiel policy's."""
        if not self.tensors:
            raise InvalidInput(
                "this game has no OpenSpiel tensors; play the population's members, which are vectors"
            )
        seat = state.current_player() if player_id is None else player_id
        x = np.concatenate([getattr(state, name)(seat) for name in self.tensors])
        x = x if self.projection is None else x @ self.projection[seat]
        w1, b1, w2, b2, w3, b3 = (self.weights[name][seat] for name in LAYERS)
        legal = state.legal_actions(seat)
        logits = (np.maximum(np.maximum(x @ w1 + b1, 0) @ w2 + b2, 0) @ w3 + b3)[0, legal]
        odds = np.exp(logits - logits.max())
        return dict(zip(legal, (odds / odds.sum()).tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Mixture:
    """For each seat, the chance of drawing each network at the start of an episode."""

    networks: Sequence[Network]
    weights: dict[int, Floats]


def unpack(message: Networks) -> tuple[Network, ...]:
    if not message.HasField("w1"):
        return ()
    layers = {name: arrays.get(getattr(message, name)) for name in LAYERS}
    projection = arrays.get(message.projection) if message.HasField("projection") else None
    return tuple(
        Network({name: values[member] for name, values in layers.items()}, tuple(message.tensors), projection)
        for member in range(len(layers["w1"]))
    )


def pack(message: Networks, networks: Sequence[Network]) -> None:
    for name in LAYERS:
        if not all(name in network.weights for network in networks):
            raise InvalidInput(f"a network's weights must have the keys {', '.join(LAYERS)}")
        layers = [numbers(network.weights[name], f"a network's {name}") for network in networks]
        if len({layer.shape for layer in layers}) > 1:
            raise InvalidInput(f"the networks differ in the shape of {name}; give them all one width")
        arrays.put(getattr(message, name), np.array(layers, np.float32))
