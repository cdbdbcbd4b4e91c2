"""The store of job records, as the job manager needs it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from google.protobuf.message import DecodeError

from counterplay_api import envelope
from counterplay_api.errors import DamagedData, NotFound
from counterplay_api.v1.stored_pb2 import JobRecord

# Edits a record in place, and says whether it did. It may be called again if another writer gets in first.
Change = Callable[[JobRecord], bool]


class Records(Protocol):
    def create(self, records: Sequence[JobRecord]) -> bool:
        """Add them all at once; or none, if the first one's id is taken."""

    def get(self, job_id: str) -> JobRecord: ...

    def update(self, job_id: str, change: Change) -> JobRecord | None:
        """Apply a change atomically. Returns the new record, or None if the change declined."""

    def delete(self, job_id: str) -> None: ...

    def page(self, before: int | None, size: int) -> list[tuple[int, JobRecord]]:
        """Listed jobs with their positions, newest first, from below the position `before`."""

    def active(self) -> list[JobRecord]: ...

    def count_active(self) -> int: ...

    def follow(self, job_id: str) -> Iterator[JobRecord]:
        """The record now, soon after each change, and at least once a second."""


def decode(job_id: str, data: bytes | None) -> JobRecord:
    if data is None:
        raise NotFound(f"there is no job {job_id!r}; `counterplay jobs` lists them")
    try:
        record = JobRecord.FromString(data)
    except DecodeError:
        raise DamagedData(f"the record of job {job_id} is damaged") from None
    envelope.check_format(record.format, f"job {job_id}")
    return record


def changed(job_id: str, data: bytes | None, change: Change) -> JobRecord | None:
    record = decode(job_id, data)
    if not change(record):
        return None
    record.revision += 1
    return record
