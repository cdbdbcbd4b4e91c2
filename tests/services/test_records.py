"""One suite for both stores of job records."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from counterplay_api import envelope
from counterplay_api.errors import DamagedData, NotFound
from counterplay_api.v1.jobs_pb2 import JOB_STATE_QUEUED, JOB_STATE_SUCCEEDED, Job
from counterplay_api.v1.stored_pb2 import JobRecord
from counterplay_services.storage import redis_records
from counterplay_services.storage.sqlite_records import SqliteRecords
from tests.processes import Redis


@pytest.fixture(params=["sqlite", "redis"])
def records(request, tmp_path):
    if request.param == "sqlite":
        yield SqliteRecords(tmp_path / "jobs.sqlite")
    else:
        with Redis(tmp_path) as server:
            yield redis_records.RedisRecords(redis_records.connect(server.url))


def record(job_id, **fields):
    return JobRecord(job=Job(id=job_id, state=JOB_STATE_QUEUED), **fields)


def test_creation_is_all_or_nothing(records):
    assert records.create([record("a"), record("a-0", part=True)])
    assert not records.create([record("a"), record("b")])
    assert records.count_active() == 2
    with pytest.raises(NotFound):
        records.get("b")


def test_no_concurrent_update_is_lost(records):
    def count(stored):
        stored.losses += 1
        return True

    records.create([record("a")])
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: records.update("a", count), range(80)))
    assert records.update("a", lambda stored: False) is None
    assert (records.get("a").losses, records.get("a").revision) == (80, 80)


def test_paging_following_and_deleting(records):
    for name in "abc":
        records.create([record(name), record(f"{name}-0", part=True)])
    changes = records.follow("a")
    next(changes)
    records.update("a", lambda stored: not setattr(stored.job, "state", JOB_STATE_SUCCEEDED))
    assert next(changes).job.state == JOB_STATE_SUCCEEDED
    records.delete("b")
    ((position, newest),) = records.page(None, 1)
    assert [newest.job.id, *(found.job.id for _, found in records.page(position, 5))] == ["c", "a"]
    assert {found.job.id for found in records.active()} == {"c", "a-0", "b-0", "c-0"}


def test_a_newer_record_is_refused(records):
    records.create([record("a", format=envelope.FORMAT + 1)])
    with pytest.raises(DamagedData, match="newer"):
        records.get("a")
