"""The services inside the caller's process."""

import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from counterplay_api.vectors import Vector
from counterplay_services.errors import translated
from counterplay_services.scheduler import Scheduler
from counterplay_services.servicers import SERVICERS
from counterplay_services.storage.artifacts import Artifacts
from counterplay_services.storage.games import GameStore
from counterplay_services.tasks import KINDS

if TYPE_CHECKING:
    from counterplay_services.jobs.manager import JobManager
    from counterplay_services.jobs.threads import Threads


class Embedded:
    """Calls the servicers directly, with whole messages."""

    max_inline_bytes = 1 << 30

    def __init__(self, home: Path) -> None:
        self._home = home
        self._artifacts = Artifacts(str(home / "artifacts"))
        self._scheduler = self._new_scheduler()
        self._threads: Threads | None = None
        self._opening = threading.Lock()

    def _new_scheduler(self) -> Scheduler:
        return Scheduler(KINDS, GameStore(self._artifacts), self._open_jobs, embedded=True)

    def _open_jobs(self) -> "JobManager":
        from counterplay_services.jobs.threads import Threads

        with self._opening:
            self._threads = self._threads or Threads(self._home, self._artifacts, self._scheduler.prepare)
            return self._threads.jobs

    def call(self, service: str, method: str, request: Any, streamed: bool = False) -> Any:
        with translated():
            servicer = SERVICERS[service](self._scheduler)
            return getattr(servicer, method)([request] if streamed else request)

    def stream(self, service: str, method: str, request: Any) -> Iterator[Any]:
        with translated():
            yield from self.call(service, method, request)

    def refer(self, vector: Vector, lasting: bool) -> str:
        vectors = self._scheduler.game_store.vectors
        with translated():
            return vectors.put(vector) if lasting else vectors.lend(vector)

    def measure_here(self, request: Any, function: Any, batched: bool) -> Any:
        from counterplay_services.solver import python_policies

        with translated():
            return python_policies.measure_function(request, function, batched, self._scheduler.game_store)

    def close(self) -> None:
        if self._threads:
            self._threads.close()
        self._threads, self._scheduler = None, self._new_scheduler()
