"""The time limit of a long computation, and its line to whoever is waiting."""

import copy
import math
import time
from collections.abc import Callable


class Clock:
    """`listener` hears of progress between slices of work, and may raise to stop the computation."""

    def __init__(self, limit: float = math.inf, listener: Callable[[float, str], None] | None = None) -> None:
        self._start = time.monotonic()
        self._deadline = self._start + limit
        self._listener = listener

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    @property
    def remaining(self) -> float:
        return max(self._deadline - time.monotonic(), 0.0)

    def share(self, fraction: float) -> "Clock":
        """A clock for one stage, which runs out after this fraction of the remaining time."""
        return self.limited(fraction * self.remaining)

    def limited(self, seconds: float) -> "Clock":
        """A clock with a limit of its own, and the same listener."""
        stage = copy.copy(self)
        stage._deadline = time.monotonic() + seconds
        return stage

    def unlimited(self) -> "Clock":
        """A clock for work that must finish, which can still be stopped by the listener."""
        return self.limited(math.inf)

    def expired(self, done: float = 0.0, note: str = "") -> bool:
        """Report the fraction done, if it is known, and say whether time is up."""
        if self._listener:
            self._listener(done, note)
        return time.monotonic() >= self._deadline
