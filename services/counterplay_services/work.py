"""A request that has passed its checks, and what it can use while it runs."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from counterplay_api import progress
from counterplay_api.v1.results_pb2 import Point, Result
from counterplay_engine.clock import Clock
from counterplay_engine.named_arrays import Arrays
from counterplay_services.storage.games import GameStore


class Context:
    """What work can use while it runs. This one, for work whose caller waits, only logs its progress."""

    def clock(self, limit: float = math.inf) -> Clock:
        return Clock(limit, progress.Reporter() if progress.is_wanted() else None)

    def retitle(self, title: str) -> None:
        pass

    def inputs(self) -> Sequence[Result]:
        """The results of the jobs that this one waited for."""
        return ()

    def restore(self) -> Arrays | None:
        return None

    def checkpoint(self, state: Arrays, done: float, curve: Sequence[Point] = ()) -> None:
        """`curve` is the whole of it, as a judge's later find lifts the earlier points."""


class Step(NamedTuple):
    """What one job is to do."""

    kind: str  # a field of the Task message
    request: Any
    queue: str = ""  # where it is not that of its kind


class Work(NamedTuple):
    title: str
    run: Callable[[Context], Result]
    small: bool = False  # too quick to be worth queueing
    queue: str = ""  # where it is not that of its kind
    parts: Callable[[], Sequence[Step]] = tuple  # lists the jobs whose results `run` takes as its inputs

    def timed(self, context: Context) -> Result:
        began = time.perf_counter()
        result = self.run(context)
        result.seconds += time.perf_counter() - began
        return result


class Kind(NamedTuple):
    queue: str
    prepare: Callable[[Any, GameStore], Work]  # checks a request, and fills in its defaults


# Prepares a request of the named kind.
Prepare = Callable[[str, Any], Work]
