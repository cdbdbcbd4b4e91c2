"""Runs a request at once, or makes a job of it."""

import importlib
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from counterplay_api.v1.jobs_pb2 import Outcome
from counterplay_services.storage.artifacts import Artifacts
from counterplay_services.storage.games import GameStore
from counterplay_services.work import Context, prepare

if TYPE_CHECKING:
    from counterplay_services.jobs.manager import JobManager


class Scheduler:
    """In embedded mode a caller who waits lends its own thread, so only background work becomes a job."""

    def __init__(self, artifacts: Artifacts, open_jobs: Callable[[], "JobManager"], embedded: bool) -> None:
        self.game_store = GameStore(artifacts)
        self._open_jobs, self.embedded = open_jobs, embedded

    @cached_property
    def jobs(self) -> "JobManager":
        return self._open_jobs()

    def accept(self, kind: str, request: Any) -> Outcome:
        work = prepare(kind, request, self.game_store)
        if (work.small or self.embedded) and not request.submission.background:
            return Outcome(result=work.timed(Context()))
        return Outcome(job=self.jobs.submit(kind, request, work.title, queue=work.queue))

    def servicer(self, name: str) -> Any:
        module = importlib.import_module(f"counterplay_services.{name}.servicer")
        return getattr(module, f"{name.title()}Servicer")(self)


class Servicer:
    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler
