"""The life cycle of a job. Each step is one atomic change to its record, which is the only truth."""

import contextlib
import hashlib
import time
import uuid
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from counterplay_api import envelope
from counterplay_api.errors import Error, JobStopped, NotFound, QueueFull, WrongState, from_code
from counterplay_api.v1 import jobs_pb2
from counterplay_api.v1.jobs_pb2 import JOB_STATE_FAILED as FAILED
from counterplay_api.v1.jobs_pb2 import JOB_STATE_QUEUED as QUEUED
from counterplay_api.v1.jobs_pb2 import JOB_STATE_RUNNING as RUNNING
from counterplay_api.v1.jobs_pb2 import JOB_STATE_SUCCEEDED as SUCCEEDED
from counterplay_api.v1.jobs_pb2 import JOB_STATE_WAITING as WAITING
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.stored_pb2 import JobRecord, Task
from counterplay_services.storage.artifacts import Artifacts
from counterplay_services.storage.records import ACTIVE, Records
from counterplay_services.work import KINDS

MAX_UNFINISHED = 10_000
MAX_LOSSES = 4
LEASE_SECONDS = 10.0
DELIVERY_SECONDS = 3.0  # after this long, the reaper looks for a queued job's message

Step = tuple[str, Any]  # a kind of task, and its request


class Dispatcher(Protocol):
    owner: str

    def send(self, record: JobRecord) -> None:
        """Get a queued job to a worker."""

    def abandoned(self, record: JobRecord) -> bool:
        """Whether the process that owned this unfinished job has gone, leaving nobody to run it."""

    def ended(self, record: JobRecord, outcome: str) -> None:
        """Hear that a job has finished or stopped, or that an attempt at it was lost."""


def state_name(state: jobs_pb2.JobState) -> str:
    return jobs_pb2.JobState.Name(state).removeprefix("JOB_STATE_").lower()


def _queue(record: JobRecord) -> None:
    record.job.state, record.due = QUEUED, time.time() + DELIVERY_SECONDS


class JobManager:
    def __init__(self, records: Records, artifacts: Artifacts, dispatcher: Dispatcher) -> None:
        self.records, self.artifacts, self._dispatcher = records, artifacts, dispatcher

    # Callers

    def submit(
        self,
        kind: str,
        request: Any,
        title: str,
        parts: Sequence[Step] = (),
        follower: Step | None = None,
        queue: str = "",
    ) -> jobs_pb2.Job:
        """Accept a job, with the parts that it waits for and the job that follows it, all at once."""
        job_id = hashlib.sha256((request.submission.request_id or uuid.uuid4().hex).encode()).hexdigest()[:12]
        with contextlib.suppress(NotFound):
            return self.get(job_id).job
        if self.records.count_active() + len(parts) >= MAX_UNFINISHED:
            raise QueueFull(
                f"the limit of {MAX_UNFINISHED:,} unfinished jobs is reached; wait, or cancel some"
            )
        pieces = [
            self._draft(f"{job_id}-{i}", part, title, next=job_id, part=True) for i, part in enumerate(parts)
        ]
        records = [
            self._draft(job_id, (kind, request), title, after=[piece.job.id for piece in pieces]),
            *pieces,
        ]
        records[0].queue = queue or records[0].queue
        if follower:
            records.append(self._draft(f"{job_id}-next", follower, title, after=[job_id]))
            records[0].next = records[0].job.follower = records[-1].job.id
        if not self.records.create(records):
            return self.get(job_id).job
        for record in records:
            if record.job.state == QUEUED:
                self._dispatcher.send(record)
        return records[0].job

    def _draft(self, job_id: str, step: Step, title: str, **links: Any) -> JobRecord:
        job = jobs_pb2.Job(id=job_id, kind=step[0], title=title[:200], state=WAITING, created=time.time())
        record = JobRecord(format=envelope.FORMAT, job=job, queue=KINDS[step[0]].queue, **links)
        record.owner = self._dispatcher.owner
        record.task = self.store_task(job_id, Task(**{step[0]: step[1]}))
        if not record.after:
            _queue(record)
        return record

    def store_task(self, job_id: str, task: Task) -> str:
        key = f"jobs/{job_id}/task-{uuid.uuid4().hex[:8]}"
        self.artifacts.write(key, task.SerializeToString())
        return key

    def task(self, record: JobRecord) -> Task:
        return Task.FromString(self.artifacts.read(record.task))

    def checked(self, record: JobRecord) -> JobRecord:
        """The record, marked as interrupted if nobody is left to run it."""
        if record.job.state in ACTIVE and self._dispatcher.abandoned(record):
            self.stop(record.job.id, jobs_pb2.JOB_STATE_INTERRUPTED, record.owner)
            return self.records.get(record.job.id)
        return record

    def get(self, job_id: str) -> JobRecord:
        return self.checked(self.records.get(job_id))

    def result(self, job_id: str) -> Result:
        record = self.get(job_id)
        job = record.job
        if job.state == FAILED:
            raise from_code(job.failure.code, job.failure.message)
        if job.state in ACTIVE:
            raise WrongState(f"job {job_id} is still {state_name(job.state)}")
        if job.state != SUCCEEDED:
            raise JobStopped(
                f"job {job_id} was {state_name(job.state)}; `counterplay jobs resume {job_id}` goes on"
            )
        return Result.FromString(self.artifacts.read(record.result))

    def _parts(self, record: JobRecord) -> list[str]:
        return [job_id for job_id in record.after if job_id.startswith(f"{record.job.id}-")]

    def stop(self, job_id: str, state: jobs_pb2.JobState, owner: str | None = None) -> None:
        def halt(record: JobRecord) -> bool:
            if record.job.state not in ACTIVE or owner not in (None, record.owner):
                return False
            record.job.state = state
            return True

        self._move(job_id, halt)
        for part in self._parts(self.records.get(job_id)):
            with contextlib.suppress(NotFound):
                self._move(part, halt, tell_next=False)

    def resume(self, job_id: str, task: str = "") -> None:
        """Run a stopped job again. With the key of a new task, run a finished one on too."""

        def reopen(record: JobRecord, task: str = "") -> bool:
            if record.job.state in ACTIVE or (record.job.state == SUCCEEDED and not task):
                return False
            record.owner, record.losses, record.task = self._dispatcher.owner, 0, task or record.task
            record.job.state, record.job.done = WAITING, 0.0
            record.job.ClearField("failure")
            return True

        record = self.get(job_id)
        for part in self._parts(record):
            self.get(part)
            self._move(part, reopen)
        self._move(job_id, lambda current: reopen(current, task))
        if record.job.follower:
            with contextlib.suppress(NotFound):
                follower = self.get(record.job.follower)
                self._move(follower.job.id, lambda current: reopen(current, task and follower.task))

    def delete(self, job_id: str) -> None:
        self.stop(job_id, jobs_pb2.JOB_STATE_CANCELLED)
        # Artifacts go first: should this be cut short, the record is still there to delete again.
        for doomed in (*self._parts(self.records.get(job_id)), job_id):
            self.artifacts.remove(f"jobs/{doomed}")
            self.records.delete(doomed)
            self.artifacts.remove(f"jobs/{doomed}")  # what an attempt wrote in between

    # Workers

    def claim(self, job_id: str) -> JobRecord | None:
        """Take the lease on a queued job. A duplicate or stale message gets None."""

        def take(record: JobRecord) -> bool:
            if record.job.state != QUEUED or record.owner != self._dispatcher.owner:
                return False
            record.job.state, record.started, record.due = RUNNING, time.time(), time.time() + LEASE_SECONDS
            record.job.attempts += 1
            return True

        return self._move(job_id, take)

    def as_attempt(self, claimed: JobRecord, change: Callable[[JobRecord], object]) -> bool:
        """Renew the lease and make a change, if this attempt is still the current one."""

        def guarded(record: JobRecord) -> bool:
            if record.job.state != RUNNING or record.started != claimed.started:
                return False
            record.due = time.time() + LEASE_SECONDS
            change(record)
            return True

        return self._move(claimed.job.id, guarded) is not None

    def discard(self, job_id: str, key: str) -> None:
        """Remove what a superseded attempt wrote, unless the record took it after all."""
        try:
            record = self.records.get(job_id)
        except NotFound:
            self.artifacts.remove(f"jobs/{job_id}")
        else:
            if key not in (record.checkpoint, record.result):
                self.artifacts.remove(key)

    def fail(self, claimed: JobRecord, error: Error) -> None:
        self.as_attempt(claimed, lambda record: _fail(record, error.code, str(error)))

    def release(self, claimed: JobRecord) -> None:
        """Hand a job back, as when its worker shuts down."""
        self.as_attempt(claimed, _queue)

    def lose(self, claimed: JobRecord, reason: str) -> None:
        """Count a lost attempt. The reaper sends the job again after a pause, unless too many are lost."""

        def retry(record: JobRecord) -> None:
            record.losses += 1
            record.job.state, record.job.note = WAITING, f"trying again: {reason}"
            record.due = time.time() + 2.0 ** (record.losses - 1) - 1
            if record.losses >= MAX_LOSSES:
                _fail(
                    record, "INTERNAL", f"{MAX_LOSSES} attempts in a row made no progress; the last: {reason}"
                )

        if self.as_attempt(claimed, retry):
            self._dispatcher.ended(claimed, "lost")

    def advance(self, job_id: str) -> None:
        """Queue a waiting job whose time has come and whose inputs are ready, or stop it if one has stopped."""

        def follow(record: JobRecord) -> bool:
            if record.job.state != WAITING or (record.losses and record.due > time.time()):
                return False
            try:
                inputs = [self.records.get(other).job for other in record.after]
            except NotFound:
                _fail(record, "NOT_FOUND", "a job that this one needs was deleted")
                return True
            done = sum(job.state == SUCCEEDED for job in inputs)
            if stopped := [job for job in inputs if job.state not in (*ACTIVE, SUCCEEDED)]:
                record.job.state = stopped[0].state
                record.job.failure.CopyFrom(stopped[0].failure)
            elif done == len(inputs):
                _queue(record)
            elif done / len(inputs) == record.job.done:
                return False
            else:
                record.job.done, record.job.note = done / len(inputs), f"{done} of {len(inputs)} chunks"
            return True

        if (record := self._move(job_id, follow, again=False)) and record.job.state == FAILED:
            self.stop(job_id, jobs_pb2.JOB_STATE_CANCELLED)  # its other parts would run for nothing

    def _move(
        self, job_id: str, change: Callable[[JobRecord], bool], tell_next: bool = True, again: bool = True
    ) -> JobRecord | None:
        """Change a record, then set off what follows from its new state. The reaper redoes what is missed."""
        try:
            record = self.records.update(job_id, change)
        except NotFound:
            return None
        if record is None:
            return None
        if record.job.state == QUEUED:
            self._dispatcher.send(record)
        elif record.job.state == WAITING and again:
            self.advance(job_id)
        elif record.job.state not in ACTIVE:
            self._dispatcher.ended(record, state_name(record.job.state))
            if record.next and tell_next:
                self.advance(record.next)
        return record


def _fail(record: JobRecord, code: str, message: str) -> None:
    record.job.state, record.job.failure.code, record.job.failure.message = FAILED, code, message
