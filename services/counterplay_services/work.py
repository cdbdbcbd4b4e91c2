"""A request that has passed its checks, and what it can use while it runs."""

import importlib
import math
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from counterplay_api.v1.results_pb2 import Point, Result
from counterplay_engine.clock import Clock
from counterplay_engine.named_arrays import Arrays
from counterplay_services.storage.games import GameStore


class Context:
    """The surroundings of work that is answered at once: nobody listens, and nothing is saved."""

    def clock(self, limit: float = math.inf) -> Clock:
        return Clock(limit)

    def retitle(self, title: str) -> None:
        pass

    def inputs(self) -> Sequence[Result]:
        """The results of the jobs that this one waited for."""
        return ()

    def restore(self) -> Arrays | None:
        return None

    def checkpoint(self, state: Arrays, done: float, point: Point | None = None) -> None:
        pass


class Work(NamedTuple):
    title: str
    run: Callable[[Context], Result]
    small: bool = False  # too quick to be worth queueing
    queue: str = ""  # where it is not that of its kind

    def timed(self, context: Context) -> Result:
        began = time.perf_counter()
        result = self.run(context)
        result.seconds += time.perf_counter() - began
        return result


class Kind(NamedTuple):
    queue: str
    module: str  # its `prepare_<kind>` checks a request and returns its Work


# Keyed by the fields of Task. Modules load on first use, so that a process pays only for what it does.
KINDS = {
    "game": Kind("games", "games.tasks"),
    "solve": Kind("solver", "solver.tasks"),
    "measure": Kind("solver", "solver.measuring"),
    "portfolio": Kind("portfolios", "portfolios.tasks"),
    "evaluate": Kind("portfolios", "portfolios.tasks"),
    "compress": Kind("portfolios", "portfolios.tasks"),
    "study": Kind("portfolios", "studies.tasks"),
    "study_chunk": Kind("portfolios", "studies.tasks"),
    "study_run": Kind("training", "studies.training"),
    "train": Kind("training", "training.tasks"),
}


def prepare(kind: str, request: Any, game_store: GameStore) -> Work:
    module = importlib.import_module(f"counterplay_services.{KINDS[kind].module}")
    work: Work = getattr(module, f"prepare_{kind}")(request, game_store)
    return work
