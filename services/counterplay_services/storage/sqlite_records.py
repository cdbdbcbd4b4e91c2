"""Job records in an SQLite file, which several embedded processes can share."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from filelock import FileLock

from counterplay_api import envelope
from counterplay_api.errors import DamagedData, Unavailable
from counterplay_api.states import ACTIVE
from counterplay_api.v1.stored_pb2 import JobRecord
from counterplay_services.storage.records import Change, changed, decode

_PAST_ALL_POSITIONS = 2**63 - 1  # SQLite's largest integer
_POLL_SECONDS = 0.2  # another process's writes give no signal
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS jobs (
        position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, listed INTEGER, active INTEGER, record BLOB
    );
    CREATE INDEX IF NOT EXISTS active_jobs ON jobs (active);
    PRAGMA user_version = {envelope.FORMAT};
"""


class SqliteRecords:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._changed = threading.Condition()  # also guards the connection
        self._writes = 0
        self._db = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        # Switching to WAL ignores the busy timeout, so processes take turns at it.
        with FileLock(f"{path}.lock"), self._open() as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            envelope.check_format(version, str(path))
            if version == 0:
                db.executescript(_SCHEMA)
            db.execute("PRAGMA synchronous = FULL")

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._changed:
                yield self._db
        except sqlite3.OperationalError as error:
            raise Unavailable(f"cannot use {self._path}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise DamagedData(f"{self._path} is damaged: {error}") from error

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._open() as db:
            with db:
                db.execute("BEGIN IMMEDIATE")
                yield db
            self._writes += 1
            self._changed.notify_all()

    def _read(self, job_id: str) -> bytes | None:
        with self._open() as db:
            row = db.execute("SELECT record FROM jobs WHERE id = ?", (job_id,)).fetchone()
        return row[0] if row else None

    def create(self, records: Sequence[JobRecord]) -> bool:
        with self._transaction() as db:
            if self._read(records[0].job.id) is not None:
                return False
            rows = ((r.job.id, not r.part, r.job.state in ACTIVE, r.SerializeToString()) for r in records)
            db.executemany("INSERT INTO jobs (id, listed, active, record) VALUES (?, ?, ?, ?)", rows)
        return True

    def get(self, job_id: str) -> JobRecord:
        return decode(job_id, self._read(job_id))

    def update(self, job_id: str, change: Change) -> JobRecord | None:
        with self._transaction() as db:
            if record := changed(job_id, self._read(job_id), change):
                row = record.job.state in ACTIVE, record.SerializeToString(), job_id
                db.execute("UPDATE jobs SET active = ?, record = ? WHERE id = ?", row)
        return record

    def delete(self, job_id: str) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM jobs WHERE id = ?", (job_id,))

    def page(self, before: int | None, size: int) -> list[tuple[int, JobRecord]]:
        query = "SELECT position, id, record FROM jobs WHERE listed AND position < ? ORDER BY 1 DESC LIMIT ?"
        with self._open() as db:
            rows = db.execute(query, (_PAST_ALL_POSITIONS if before is None else before, size)).fetchall()
        return [(position, decode(job_id, data)) for position, job_id, data in rows]

    def active(self) -> list[JobRecord]:
        with self._open() as db:
            return [decode(*row) for row in db.execute("SELECT id, record FROM jobs WHERE active = 1")]

    def count_active(self) -> int:
        with self._open() as db:
            return int(db.execute("SELECT count(*) FROM jobs WHERE active = 1").fetchone()[0])

    def follow(self, job_id: str) -> Iterator[JobRecord]:
        while True:
            seen = self._writes
            yield self.get(job_id)
            with self._changed:
                if seen == self._writes:
                    self._changed.wait(_POLL_SECONDS)

    def close(self) -> None:
        with self._open() as db:
            db.close()
