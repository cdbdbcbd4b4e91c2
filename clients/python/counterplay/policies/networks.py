"""Policy networks, as NumPy arrays. The SDK has no torch, so it has a forward pass of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from counterplay.sources import Floats, numbers
from counterplay_api import arrays, networks
from counterplay_api.errors import InvalidInput
from counterplay_api.v1.common_pb2 import Networks

_INFORMATION_STATE = ("information_state_tensor",)


@dataclass(frozen=True, eq=False)
class Network:
    """A policy for both seats. Each layer computes x w + b, with a ReLU between layers, and the last gives logits."""

    weights: dict[str, NDArray[Any]] = field(
        repr=False
    )  # w1, b1, w2, ...; each starts with a dimension of 2 seats
    tensors: tuple[str, ...] = _INFORMATION_STATE  # an OpenSpiel state's methods, to be joined
    projection: NDArray[Any] | None = field(default=None, repr=False)  # for each seat, from those to x
    architecture: str = networks.MLP

    def _depth(self) -> int:
        if self.architecture != networks.MLP:
            raise InvalidInput(f"unknown architecture {self.architecture!r}; choose one of: {networks.MLP}")
        depth = len(self.weights) // 2
        if not depth or set(self.weights) != {f"{kind}{n + 1}" for n in range(depth) for kind in "wb"}:
            raise InvalidInput(
                "a network's weights must have the keys w1, b1, w2, b2 and so on, and no others"
            )
        return depth

    def probabilities(self, observations: ArrayLike, legal: ArrayLike, seat: int) -> Floats:
        """(n, actions), from the joined `tensors` of n states, and their legal actions as (n, actions) flags."""
        x = np.asarray(observations, float)
        x = x if self.projection is None else x @ self.projection[seat]
        for layer in range(1, self._depth() + 1):
            x = np.maximum(x, 0) if layer > 1 else x
            x = x @ self.weights[f"w{layer}"][seat] + self.weights[f"b{layer}"][seat]
        logits = np.where(legal, x, -np.inf)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        """As an OpenSpiel policy's."""
        if not (tensors := tuple(self.tensors)):
            raise InvalidInput(
                "this game has no OpenSpiel tensors; play the population's members, which are vectors"
            )
        if (
            tensors == _INFORMATION_STATE
            and not state.get_game().get_type().provides_information_state_tensor
        ):
            tensors = ("observation_tensor",)
        seat = state.current_player() if player_id is None else player_id
        observation = np.concatenate([getattr(state, name)(seat) for name in tensors])
        (chances,) = self.probabilities([observation], [state.legal_actions_mask(seat)], seat).tolist()
        return {action: chances[action] for action in state.legal_actions(seat)}


@dataclass(frozen=True, eq=False)
class Mixture:
    """For each seat, the chance of drawing each network at the start of an episode."""

    networks: Sequence[Network]
    weights: dict[int, Floats]


def unpack(message: Networks) -> tuple[Network, ...]:
    if not message.parameters:
        return ()
    stacks, tensors = networks.get(message), tuple(message.tensors)
    projection = arrays.get(message.projection) if message.HasField("projection") else None
    return tuple(
        Network(
            {name: stack[member] for name, stack in stacks.items()}, tensors, projection, message.architecture
        )
        for member in range(networks.count(message))
    )


def _weights(network: Network) -> dict[str, Floats]:
    network._depth()
    return {name: numbers(array, f"a network's {name}") for name, array in network.weights.items()}


def are_alike(members: Sequence[Network]) -> bool:
    """Whether they differ in nothing but the values of their weights."""

    def layout(network: Network) -> object:
        return tuple(network.tensors), {name: array.shape for name, array in _weights(network).items()}

    first, wanted = members[0], layout(members[0])
    return all(
        layout(member) == wanted
        and (member.projection is first.projection or np.array_equal(member.projection, first.projection))  # type: ignore[arg-type]
        for member in members
    )


def pack(message: Networks, members: Sequence[Network]) -> None:
    """They must be alike."""
    first, weights = members[0], [_weights(member) for member in members]
    stacks = {name: np.array([own[name] for own in weights], np.float32) for name in weights[0]}
    networks.put(message, first.architecture, stacks)
    if isinstance(first.tensors, str) or not all(isinstance(name, str) for name in first.tensors):
        raise InvalidInput('a network\'s tensors are a tuple of names, such as ("observation_tensor",)')
    message.tensors.extend(first.tensors)
    if first.projection is not None:
        arrays.put(message.projection, numbers(first.projection, "a network's projection").astype(np.float32))
