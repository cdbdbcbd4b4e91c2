"""Embedded mode's jobs, which run on threads of the caller's process."""

import atexit
import contextlib
import logging
import os
import threading
import time
import uuid
from collections import defaultdict, deque
from pathlib import Path

import filelock

from counterplay_api.errors import Error
from counterplay_api.v1.stored_pb2 import JobRecord
from counterplay_services.jobs.attempt import Attempt
from counterplay_services.jobs.manager import JobManager
from counterplay_services.storage.artifacts import Artifacts
from counterplay_services.storage.sqlite_records import SqliteRecords
from counterplay_services.work import Prepare

_CLOSING_SECONDS = 10
log = logging.getLogger(__name__)


class Threads:
    """The process holds a file lock while it lives, so others can tell at once when its jobs are orphaned."""

    def __init__(self, home: Path, artifacts: Artifacts, prepare: Prepare) -> None:
        self._locks = home / "owners"
        self._locks.mkdir(parents=True, exist_ok=True)
        self._records = SqliteRecords(home / "jobs.sqlite")
        self.owner = uuid.uuid4().hex
        self._alive = filelock.FileLock(self._locks / self.owner, thread_local=False)
        self._alive.acquire()
        self.jobs, self._prepare = JobManager(self._records, artifacts, self), prepare
        self._waiting: dict[str, deque[str]] = defaultdict(deque)
        self._workers: dict[str, set[threading.Thread]] = defaultdict(set)
        self._guard, self._halt = threading.Lock(), threading.Event()
        atexit.register(self.close)

    def send(self, record: JobRecord) -> None:
        with self._guard:
            self._waiting[record.queue].append(record.job.id)
            if len(self._workers[record.queue]) < max(os.cpu_count() or 1, 2):
                worker = threading.Thread(target=self._work, args=(record.queue,), daemon=True)
                self._workers[record.queue].add(worker)
                worker.start()

    def _next(self, queue: str) -> str | None:
        with self._guard:
            if self._waiting[queue] and not self._halt.is_set():
                return self._waiting[queue].popleft()
            self._workers[queue].discard(threading.current_thread())
            return None

    def _work(self, queue: str) -> None:
        while job_id := self._next(queue):
            try:
                if claimed := self.jobs.claim(job_id):
                    Attempt(self.jobs, self._prepare, claimed, self._halt).run(retry=False)
            except Error:
                # Not even the failure could be recorded. Letting go marks this process's jobs as interrupted.
                log.exception("cannot record the state of job %s", job_id)
                self._alive.release()

    def abandoned(self, record: JobRecord) -> bool:
        if record.owner == self.owner:
            return not self._alive.is_locked
        with contextlib.suppress(filelock.Timeout), filelock.FileLock(self._locks / record.owner, timeout=0):
            (self._locks / record.owner).unlink(missing_ok=True)
            return True
        return False

    def ended(self, record: JobRecord, outcome: str) -> None:
        pass

    def close(self) -> None:
        atexit.unregister(self.close)
        self._halt.set()
        deadline = time.monotonic() + _CLOSING_SECONDS
        with self._guard:
            workers = [worker for queue in self._workers.values() for worker in queue]
        for worker in workers:
            worker.join(max(deadline - time.monotonic(), 0))
        self._alive.release()
        (self._locks / self.owner).unlink(missing_ok=True)
        if not any(worker.is_alive() for worker in workers):
            self._records.close()
