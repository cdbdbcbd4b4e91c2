"""A run's steps, handed out in phases. Each new member costs one."""

import numpy as np

from counterplay_engine.named_arrays import Arrays

_GROWTH = 50  # a phase is at least the steps so far over this, so that a long run keeps a small population
_SCRAP = 8  # less than a phase over this is not worth another round


class Budget:
    """Phases come in equal pairs, so that a round which needs two never finds the budget spent half-way."""

    def __init__(self, steps: int | None, phase: int) -> None:
        self._steps, self._phase = steps, phase
        self._spent, self._second_of_pair = 0, 0

    @property
    def done(self) -> float:
        if self._steps is None:
            return 0.0
        if self._steps - self._spent < max(self._phase // _SCRAP, 2):
            return 1.0
        return self._spent / self._steps

    def _size_of_next_pair(self) -> int:
        if self._steps is None:
            return self._phase
        size, left = max(self._phase, self._spent // _GROWTH), self._steps - self._spent
        return size if left >= 3 * size else left // 2  # the last pair takes what would be left over

    def phase(self) -> int:
        if self._second_of_pair:
            size, self._second_of_pair = self._second_of_pair, 0
        else:
            size = self._second_of_pair = self._size_of_next_pair()
        self._spent += size
        return size

    def save(self) -> Arrays:
        return {"state": np.array([self._spent, self._second_of_pair])}

    def restore(self, arrays: Arrays) -> None:
        self._spent, self._second_of_pair = arrays["state"].tolist()
