"""A run's steps, handed out in phases. Each new member costs one."""

import numpy as np

from counterplay_engine.named_arrays import Arrays

_GROWTH = 50  # a phase is at least this fraction of the steps so far, so a long run keeps a small population


class Budget:
    """Phases come in equal pairs, so that a round which needs two never finds the budget spent half-way."""

    def __init__(self, steps: int | None, phase: int) -> None:
        self._steps, self._phase = steps, phase
        self._spent, self._second = 0, 0

    @property
    def done(self) -> float:
        if self._steps is None:
            return 0.0
        return 1.0 if self._steps - self._spent < max(self._phase // 8, 2) else self._spent / self._steps

    def phase(self) -> int:
        size, self._second = self._second, 0
        if not size:
            size = self._phase
            if self._steps is not None:
                size, left = max(size, self._spent // _GROWTH), self._steps - self._spent
                size = size if left >= 3 * size else left // 2
            self._second = size
        self._spent += size
        return size

    def save(self) -> Arrays:
        return {"state": np.array([self._spent, self._second])}

    def restore(self, arrays: Arrays) -> None:
        self._spent, self._second = arrays["state"].tolist()
