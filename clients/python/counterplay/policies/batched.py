"""A policy that is the user's own function of a batch of observations."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from counterplay_api.errors import InvalidInput


@dataclass(frozen=True)
class BatchedPolicy:
    """`function(observations, legal, seat)` gives each action's probability, with shape (n, actions).

    `observations` is (n, features), `legal` is (n, actions) and boolean, and `seat` is 0 or 1.
    """

    function: Callable[[NDArray[np.float32], NDArray[np.bool_], int], ArrayLike]

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InvalidInput(
                f"a BatchedPolicy takes a function of (observations, legal, seat), not {str(self.function)[:60]!r}"
            )
