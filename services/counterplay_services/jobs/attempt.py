"""One attempt at a job: running its work, saving its checkpoints and committing its result."""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence

from counterplay_api import tensors
from counterplay_api.errors import ComputationFailed, Error, Unavailable
from counterplay_api.v1.jobs_pb2 import JOB_STATE_SUCCEEDED
from counterplay_api.v1.results_pb2 import Point, Result
from counterplay_api.v1.stored_pb2 import JobRecord
from counterplay_engine.clock import Clock
from counterplay_engine.named_arrays import Arrays
from counterplay_services.errors import translated
from counterplay_services.jobs.manager import MAX_TITLE_LENGTH, JobManager
from counterplay_services.work import Context, Prepare

_REPORT_SECONDS = 0.25  # each report of progress is a durable write
log = logging.getLogger(__name__)


class _Superseded(BaseException):
    """The job was stopped, deleted or given to another attempt."""


class Attempt(Context):
    def __init__(self, jobs: JobManager, prepare: Prepare, claimed: JobRecord, halt: threading.Event) -> None:
        self._jobs, self._prepare, self._claimed, self._halt = jobs, prepare, claimed, halt
        self._folder = f"jobs/{claimed.job.id}"
        self._checkpoint, self._writes = claimed.checkpoint, 0
        self._reported = time.monotonic()

    def _report(self, done: float, note: str) -> None:
        def show(record: JobRecord) -> None:
            record.job.done, record.job.note = done or record.job.done, note

        if self._halt.is_set():
            raise _Superseded
        if time.monotonic() - self._reported > _REPORT_SECONDS:
            self._reported = time.monotonic()
            if not self._jobs.as_attempt(self._claimed, show):
                raise _Superseded

    def clock(self, limit: float = math.inf) -> Clock:
        return Clock(limit, self._report)

    def retitle(self, title: str) -> None:
        self._jobs.as_attempt(
            self._claimed, lambda record: setattr(record.job, "title", title[:MAX_TITLE_LENGTH])
        )

    def inputs(self) -> Sequence[Result]:
        return [self._jobs.result(job_id) for job_id in self._claimed.after]

    def restore(self) -> Arrays | None:
        return tensors.load(self._jobs.artifacts.read(self._checkpoint)) if self._checkpoint else None

    def _commit(self, name: str, content: bytes, point_at: Callable[[JobRecord, str], None]) -> str:
        """Write an artifact under a name of this attempt's own, then make the record point at it."""
        self._writes += 1
        key = f"{self._folder}/{name}-{self._claimed.job.attempts}-{self._writes}"
        self._jobs.artifacts.write(key, content)
        if self._jobs.as_attempt(self._claimed, lambda record: point_at(record, key)):
            return key
        self._jobs.discard(self._claimed.job.id, key)
        raise _Superseded

    def checkpoint(self, state: Arrays, done: float, curve: Sequence[Point] = ()) -> None:
        def advance(record: JobRecord, key: str) -> None:
            if record.checkpoint != key:  # a write whose answer was lost may be made twice
                record.checkpoint, record.losses, record.job.done, record.job.note = key, 0, done, ""
                record.checkpointed = time.time()
                del record.job.curve[:]
                record.job.curve.extend(curve)

        previous = self._checkpoint
        self._checkpoint = self._commit("checkpoint", tensors.save(state), advance)
        if previous:
            self._jobs.artifacts.remove(previous)
        if self._halt.is_set():
            raise _Superseded

    def _remove_leftovers(self) -> None:
        """Remove what earlier attempts wrote. The listing precedes the check of the lease, to spare later files."""
        needed = {self._claimed.task, self._claimed.first_task, self._checkpoint}
        leftovers = set(self._jobs.artifacts.keys(self._folder)) - needed
        if self._jobs.renew(self._claimed):
            for key in leftovers:
                self._jobs.artifacts.remove(key)

    def _finish(self) -> None:
        def succeed(record: JobRecord, key: str) -> None:
            record.result, record.job.state = key, JOB_STATE_SUCCEEDED
            record.job.done, record.job.note = 1.0, ""

        task = self._jobs.task(self._claimed.task)
        kind = self._claimed.job.kind
        request = getattr(task, kind)
        result = self._prepare(kind, request).timed(self)
        if hasattr(request, "game") and not result.game.HasField(
            "ref"
        ):  # a stored result must lead back to its game
            result.game.ref.CopyFrom(request.game)
        if self._claimed.job.attempts > 1:
            self._remove_leftovers()
        self._commit("result", result.SerializeToString(), succeed)

    def run(self, retry: bool) -> None:
        """With `retry`, a failure of storage counts as a lost attempt, not as the job's own failure."""
        try:
            with translated():
                self._finish()
        except _Superseded:
            pass
        except Error as error:
            if retry and isinstance(error, Unavailable):
                self._jobs.lose(self._claimed, str(error))
            else:
                self._jobs.fail(self._claimed, error)
        except Exception as error:
            log.exception("job %s failed", self._claimed.job.id)
            self._jobs.fail(self._claimed, ComputationFailed(f"{type(error).__name__}: {error}"))
