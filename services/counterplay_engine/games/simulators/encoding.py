"""What a policy sees of a state, and how features come from OpenSpiel's own tensors."""

import enum
from array import array
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.errors import InputError

INFORMATION_STATE, OBSERVATION = "information_state_tensor", "observation_tensor"


class Reads(enum.Enum):
    """The forms in which a simulator can show a decision to a policy."""

    FEATURES = "features"
    KEYS = "numbered information sets"
    STATES = "OpenSpiel states"


def tensor_sizes(rules: Any) -> dict[str, int]:
    """The tensors that an OpenSpiel game offers, the most informative first."""
    kind, sizes = rules.get_type(), {}
    if kind.provides_information_state_tensor:
        sizes[INFORMATION_STATE] = rules.information_state_tensor_size()
    if kind.provides_observation_tensor:
        sizes[OBSERVATION] = rules.observation_tensor_size()
    return sizes


class Encoding(NamedTuple):
    """The features as a function of an OpenSpiel state, which lets a network play outside the simulator."""

    features: int
    tensors: tuple[str, ...] = ()  # the state's methods whose results are joined; none for a game from a file
    projection: NDArray[np.float32] | None = None  # (seats, joined length, features); None for the identity

    @classmethod
    def plain(cls, rules: Any) -> "Encoding":
        """The information-state tensor or, failing that, the observation tensor."""
        for name, size in tensor_sizes(rules).items():
            return cls(size, (name,))
        raise InputError(f"{rules} offers no tensors, so a network has nothing to see; use the exact oracle")

    def read(self, state: Any, seat: int) -> NDArray[np.float32]:
        # `array` converts a list of Python floats several times faster than NumPy does.
        parts = (array("f", getattr(state, name)(seat)) for name in self.tensors)
        joined = np.frombuffer(b"".join(parts), np.float32)
        return joined if self.projection is None else joined @ self.projection[seat]
