"""Runs a request at once, or makes a job of it."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from counterplay_api.v1.jobs_pb2 import Outcome
from counterplay_services.storage.games import GameStore
from counterplay_services.work import Context, Kind, Step, Work

if TYPE_CHECKING:
    from counterplay_services.jobs.manager import JobManager


class Scheduler:
    """In embedded mode a caller who waits runs the work on its own thread, so only background work is a job."""

    def __init__(
        self,
        kinds: Mapping[str, Kind],
        game_store: GameStore,
        open_jobs: Callable[[], "JobManager"],
        embedded: bool,
    ) -> None:
        self._kinds, self._open_jobs = kinds, open_jobs
        self.game_store, self.embedded = game_store, embedded

    @cached_property
    def jobs(self) -> "JobManager":
        return self._open_jobs()

    def prepare(self, kind: str, request: Any) -> Work:
        """Check a request, and fill in its defaults."""
        return self._kinds[kind].prepare(request, self.game_store)

    def accept(self, kind: str, request: Any) -> Outcome:
        work = self.prepare(kind, request)
        if (work.small or self.embedded) and not request.submission.background:
            return Outcome(result=work.timed(Context()))
        return self.submit(Step(kind, request), work)

    def submit(self, step: Step, work: Work, follower: Step | None = None) -> Outcome:
        """Make a job of a prepared request. A repeat of an earlier request gets that one's job."""
        from counterplay_services.jobs.repeats import check_repeat

        record, is_new = self.jobs.submit(
            self._routed(step._replace(queue=work.queue)),
            work.title,
            parts=[self._routed(part) for part in work.parts()],
            follower=self._routed(follower) if follower else None,
        )
        if not is_new:
            check_repeat(step, record, self.jobs, self.game_store)
        return Outcome(job=record.job)

    def _routed(self, step: Step) -> Step:
        return step._replace(queue=step.queue or self._kinds[step.kind].queue)


class Servicer:
    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler
