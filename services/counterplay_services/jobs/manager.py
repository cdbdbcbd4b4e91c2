"""The life cycle of a job. Each step is one atomic change to its record, which is the only truth.

A job may wait for *parts*, which are stopped, resumed and deleted with it. A job may also have a *follower*, which
works on its result. Each time that a job is resumed its generation rises. A follower records the generation that it
follows, and whoever reads it starts it again if that is not the current one. So no order of events, and no crash
between two changes, can leave a follower with the result of an earlier generation.
"""

import contextlib
import hashlib
import time
import uuid
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from counterplay_api import envelope, migration
from counterplay_api.errors import Error, JobStopped, NotFound, QueueFull, WrongState, from_code
from counterplay_api.states import ACTIVE, state_name
from counterplay_api.v1 import jobs_pb2
from counterplay_api.v1.jobs_pb2 import JOB_STATE_FAILED as FAILED
from counterplay_api.v1.jobs_pb2 import JOB_STATE_QUEUED as QUEUED
from counterplay_api.v1.jobs_pb2 import JOB_STATE_RUNNING as RUNNING
from counterplay_api.v1.jobs_pb2 import JOB_STATE_SUCCEEDED as SUCCEEDED
from counterplay_api.v1.jobs_pb2 import JOB_STATE_WAITING as WAITING
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.stored_pb2 import JobRecord, Task
from counterplay_services.storage.artifacts import Artifacts
from counterplay_services.storage.records import Change, Records
from counterplay_services.work import Step

MAX_UNFINISHED = 10_000
MAX_LOSSES = 4
MAX_TITLE_LENGTH = 200  # a title is in every update of a job, and is a label of its metrics
LEASE_SECONDS = 10.0
DELIVERY_SECONDS = 3.0  # after this long, the reaper looks for a queued job's message


class Dispatcher(Protocol):
    owner: str

    def send(self, record: JobRecord) -> None:
        """Get a queued job to a worker."""

    def abandoned(self, record: JobRecord) -> bool:
        """Whether the process that owned this unfinished job has gone, leaving nobody to run it."""

    def ended(self, record: JobRecord, outcome: str) -> None:
        """Hear that a job has finished or stopped, or that an attempt at it was lost."""


def _queue(record: JobRecord) -> None:
    record.job.state, record.due = QUEUED, time.time() + DELIVERY_SECONDS


def _fail(record: JobRecord, code: str, message: str) -> None:
    record.job.state, record.job.failure.code, record.job.failure.message = FAILED, code, message


def _reopen(record: JobRecord, owner: str) -> None:
    record.owner, record.losses = owner, 0
    record.generation += 1
    record.job.state, record.job.done = WAITING, 0.0
    record.job.ClearField("failure")


def _parts(record: JobRecord) -> list[str]:
    return [job_id for job_id in record.after if job_id.startswith(f"{record.job.id}-")]


def _is_stale(follower: JobRecord, leader: JobRecord) -> bool:
    if leader.generation == 0:  # format 1 counts no generations, so the order of the attempts must tell
        in_order = leader.job.state == SUCCEEDED and leader.started <= follower.started
        return follower.job.state == SUCCEEDED and not in_order
    return follower.leader_generation != leader.generation


class JobManager:
    def __init__(self, records: Records, artifacts: Artifacts, dispatcher: Dispatcher) -> None:
        self.records, self.artifacts, self._dispatcher = records, artifacts, dispatcher

    # Callers

    def submit(
        self, step: Step, title: str, parts: Sequence[Step] = (), follower: Step | None = None
    ) -> tuple[JobRecord, bool]:
        """Accept a job, with its parts and its follower, all at once.

        Returns its record, and whether it is new. If the request's id is taken, the record is that of the earlier job.
        """
        request_id = step.request.submission.request_id or uuid.uuid4().hex
        job_id = hashlib.sha256(request_id.encode()).hexdigest()[:12]
        with contextlib.suppress(NotFound):
            return self.get(job_id), False
        if self.records.count_active() + len(parts) >= MAX_UNFINISHED:
            raise QueueFull(
                f"the limit of {MAX_UNFINISHED:,} unfinished jobs is reached; wait, or cancel some"
            )
        others = [
            self._draft(f"{job_id}-{i}", part, title, next=job_id, part=True) for i, part in enumerate(parts)
        ]
        main = self._draft(job_id, step, title, after=[part.job.id for part in others])
        if follower:
            main.next = main.job.follower = self._unused_id(f"{job_id}-next")
            others.append(
                self._draft(main.next, follower, title, after=[job_id], leader_generation=main.generation)
            )
        records = [main, *others]
        if not self.records.create(records):
            for record in records:
                self.discard(record.job.id, record.task)
            return self.get(job_id), False
        for record in records:
            if record.job.state == QUEUED:
                self._dispatcher.send(record)
        return main, True

    def _unused_id(self, wanted: str) -> str:
        """A follower outlives its leader, whose id a later request may take again."""
        try:
            self.records.get(wanted)
        except NotFound:
            return wanted
        return f"{wanted}-{uuid.uuid4().hex[:8]}"

    def _draft(self, job_id: str, step: Step, title: str, **links: Any) -> JobRecord:
        job = jobs_pb2.Job(
            id=job_id, kind=step.kind, title=title[:MAX_TITLE_LENGTH], state=WAITING, created=time.time()
        )
        record = JobRecord(format=envelope.FORMAT, job=job, queue=step.queue, generation=1, **links)
        record.owner = self._dispatcher.owner
        record.task = record.first_task = self._store_task(job_id, Task(**{step.kind: step.request}))
        if not record.after:
            _queue(record)
        return record

    def _store_task(self, job_id: str, task: Task) -> str:
        key = f"jobs/{job_id}/task-{uuid.uuid4().hex[:8]}"
        self.artifacts.write(key, task.SerializeToString())
        return key

    def task(self, key: str) -> Task:
        return migration.upgrade_task(Task.FromString(self.artifacts.read(key)))

    def checked(self, record: JobRecord) -> JobRecord:
        """The record as callers may see it: started again if stale, and interrupted if nobody is left to run it."""
        if self._newer_leader(record):
            self._move(record.job.id, self._restart_if_stale)
            record = self.records.get(record.job.id)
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
        return migration.upgrade_result(Result.FromString(self.artifacts.read(record.result)))

    def stop(self, job_id: str, state: jobs_pb2.JobState, owner: str | None = None) -> None:
        """Stop a job and its parts. With `owner`, only those that this process still owns."""

        def halt(record: JobRecord) -> bool:
            if record.job.state not in ACTIVE or owner not in (None, record.owner):
                return False
            record.job.state = state
            return True

        self._move(job_id, halt)
        for part in _parts(self.records.get(job_id)):
            self._move(part, halt, tell_next=False)

    def resume(self, job_id: str) -> None:
        """Run a stopped job again, with its parts and its follower."""

        def reopen(record: JobRecord) -> bool:
            if record.job.state in (*ACTIVE, SUCCEEDED):
                return False
            _reopen(record, self._dispatcher.owner)
            return True

        record = self.get(job_id)
        for other in (*_parts(record), job_id):
            self.get(other)  # marks it as interrupted, if its process has gone
            self._move(other, reopen)
        if record.job.follower:
            with contextlib.suppress(NotFound):
                self.get(record.job.follower)
                self._move(record.job.follower, reopen)

    def extend(self, seen: JobRecord, task: Task) -> bool:
        """Run a stopped or finished job on with a new task. Declines if it was resumed since `seen` was read."""
        job_id = seen.job.id
        key = self._store_task(job_id, task)

        def replace_task(record: JobRecord) -> bool:
            if record.job.state in ACTIVE or record.generation != seen.generation:
                return False
            _reopen(record, self._dispatcher.owner)
            record.task = key
            return True

        if not self._move(job_id, replace_task):
            self.discard(job_id, key)
            return False
        if seen.job.follower:
            self._move(seen.job.follower, self._restart_if_stale)
        return True

    def delete(self, job_id: str) -> None:
        self.stop(job_id, jobs_pb2.JOB_STATE_CANCELLED)
        record = self.records.get(job_id)
        if record.job.follower:  # once this record is gone, nothing could show that its follower is stale
            self.advance(record.job.follower)
        # Artifacts go first: should this be cut short, the record is still there to delete again.
        for doomed in (*_parts(record), job_id):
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

    def renew(self, claimed: JobRecord) -> bool:
        """Renew the lease, if this attempt is still the current one."""
        return self.as_attempt(claimed, lambda record: None)

    def discard(self, job_id: str, key: str) -> None:
        """Remove what was written for a change that was declined, unless the record took it after all."""
        try:
            record = self.records.get(job_id)
        except NotFound:
            self.artifacts.remove(f"jobs/{job_id}")
        else:
            if key not in (record.task, record.first_task, record.checkpoint, record.result):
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
            record.due = time.time() + 2.0 ** (record.losses - 1) - 1  # after 0, 1 and 3 seconds
            if record.losses >= MAX_LOSSES:
                _fail(
                    record, "INTERNAL", f"{MAX_LOSSES} attempts in a row made no progress; the last: {reason}"
                )

        if self.as_attempt(claimed, retry):
            self._dispatcher.ended(claimed, "lost")

    # Jobs that wait for others

    def _inputs(self, record: JobRecord) -> list[JobRecord]:
        """The records of a job's parts, or of its leader. A later job with a deleted leader's id does not count."""
        inputs = [self.records.get(other) for other in record.after]
        if any(other.next != record.job.id for other in inputs):
            raise NotFound(f"the job that {record.job.id} follows was deleted")
        return inputs

    def _newer_leader(self, record: JobRecord) -> JobRecord | None:
        """The job that this one follows, if it has been resumed since."""
        if not record.after or _parts(record):
            return None
        try:
            (leader,) = self._inputs(record)
        except NotFound:
            return None
        return leader if _is_stale(record, leader) else None

    def _restart_if_stale(self, record: JobRecord) -> bool:
        """This takes the lease from any attempt that is working on the earlier result."""
        if not (leader := self._newer_leader(record)):
            return False
        _reopen(record, leader.owner)
        record.leader_generation = leader.generation
        return True

    def _follow_inputs(self, record: JobRecord) -> bool:
        if record.job.state != WAITING or (record.losses and record.due > time.time()):
            return False
        try:
            inputs = [other.job for other in self._inputs(record)]
        except NotFound:
            _fail(record, "NOT_FOUND", "a job that this one needs was deleted")
            return True
        done = sum(job.state == SUCCEEDED for job in inputs)
        if stopped := [job for job in inputs if job.state not in (*ACTIVE, SUCCEEDED)]:
            record.job.state = stopped[0].state
            record.job.failure.CopyFrom(stopped[0].failure)
        elif done == len(inputs):
            _queue(record)
            record.owner = self._dispatcher.owner  # an embedded process sends jobs only to its own threads
        elif done / len(inputs) == record.job.done:
            return False
        else:
            record.job.done, record.job.note = done / len(inputs), f"{done} of {len(inputs)} chunks"
        return True

    def advance(self, job_id: str) -> None:
        """Queue a waiting job whose time has come and whose inputs are ready, or stop it if one has stopped."""

        def follow(record: JobRecord) -> bool:
            restarted = self._restart_if_stale(record)
            return self._follow_inputs(record) or restarted

        if (record := self._move(job_id, follow, again=False)) and record.job.state == FAILED:
            self.stop(job_id, jobs_pb2.JOB_STATE_CANCELLED)  # its other parts would run for nothing

    def _move(
        self, job_id: str, change: Change, tell_next: bool = True, again: bool = True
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
