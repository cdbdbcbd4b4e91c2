"""How a network's features come from OpenSpiel's own tensors, so that it can play outside the simulator."""

from array import array
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.errors import InputError


class Encoding(NamedTuple):
    features: int
    tensors: tuple[
        str, ...
    ] = ()  # the methods of an OpenSpiel state whose results are joined; none for a file
    projection: NDArray[np.float32] | None = (
        None  # (seats, joined length, features), unless they are the same
    )

    @classmethod
    def plain(cls, game: Any) -> "Encoding":
        kind = game.get_type()
        if kind.provides_information_state_tensor:
            return cls(game.information_state_tensor_size(), ("information_state_tensor",))
        if kind.provides_observation_tensor:
            return cls(game.observation_tensor_size(), ("observation_tensor",))
        raise InputError(f"{game} offers no tensors, so a network has nothing to see; use the exact oracle")

    def read(self, state: Any, seat: int) -> NDArray[np.float32]:
        joined = np.frombuffer(
            b"".join(array("f", getattr(state, name)(seat)) for name in self.tensors), np.float32
        )
        return joined if self.projection is None else joined @ self.projection[seat]
