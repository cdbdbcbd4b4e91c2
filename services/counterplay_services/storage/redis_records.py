"""Job records in Redis."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import redis
from redis.backoff import ConstantBackoff
from redis.retry import Retry

from counterplay_api.errors import Unavailable
from counterplay_api.states import ACTIVE
from counterplay_api.v1.stored_pb2 import JobRecord
from counterplay_services.storage.records import Change, changed, decode

_ACTIVE, _LISTED, _POSITION = "counterplay:active", "counterplay:listed", "counterplay:position"
_RUNS = "counterplay:runs"
_RETRY_PAUSE_SECONDS, _RETRIES = 0.25, 12  # three seconds in all


def connect(url: str) -> Any:
    """A client that rides out a brief restart of Redis."""
    retry = Retry(ConstantBackoff(_RETRY_PAUSE_SECONDS), _RETRIES)
    return redis.Redis.from_url(
        url, retry=retry, socket_timeout=10, socket_connect_timeout=2, max_connections=4096
    )


@contextlib.contextmanager
def reachable() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise Unavailable(f"Redis is not available: {error}") from error


def _key(job_id: str) -> str:
    """A record's key, which is also the channel that announces its changes."""
    return f"counterplay:job:{job_id}"


def _store(pipeline: Any, record: JobRecord) -> None:
    job = record.job
    pipeline.set(_key(job.id), record.SerializeToString())
    if job.state in ACTIVE:
        pipeline.sadd(_ACTIVE, job.id)
    else:
        pipeline.srem(_ACTIVE, job.id)
    pipeline.publish(_key(job.id), "")


class RedisRecords:
    def __init__(self, client: Any) -> None:
        self._redis = client

    @reachable()
    def create(self, records: Sequence[JobRecord]) -> bool:
        first = self._redis.incrby(_POSITION, len(records)) - len(records)

        def add(pipeline: Any) -> bool:
            if pipeline.exists(_key(records[0].job.id)):
                return False
            pipeline.multi()
            for position, record in enumerate(records, first):
                _store(pipeline, record)
                if not record.part:
                    pipeline.zadd(_LISTED, {record.job.id: position})
                if record.job.kind == "train":
                    pipeline.zadd(_RUNS, {record.job.id: position})
            return True

        return bool(self._redis.transaction(add, _key(records[0].job.id), value_from_callable=True))

    @reachable()
    def get(self, job_id: str) -> JobRecord:
        return decode(job_id, self._redis.get(_key(job_id)))

    @reachable()
    def update(self, job_id: str, change: Change) -> JobRecord | None:
        def apply(pipeline: Any) -> JobRecord | None:
            if record := changed(job_id, pipeline.get(_key(job_id)), change):
                pipeline.multi()
                _store(pipeline, record)
            return record

        result: JobRecord | None = self._redis.transaction(apply, _key(job_id), value_from_callable=True)
        return result

    @reachable()
    def delete(self, job_id: str) -> None:
        pipeline = self._redis.pipeline().delete(_key(job_id)).srem(_ACTIVE, job_id).zrem(_LISTED, job_id)
        pipeline.zrem(_RUNS, job_id).publish(_key(job_id), "").execute()

    def _many(self, raw_ids: Sequence[bytes]) -> list[JobRecord | None]:
        """None stands for a record that was deleted since its id was read."""
        ids = [job_id.decode() for job_id in raw_ids]
        found = self._redis.mget([_key(job_id) for job_id in ids]) if ids else []
        return [decode(job_id, data) if data else None for job_id, data in zip(ids, found, strict=True)]

    @reachable()
    def page(self, before: int | None, size: int) -> list[tuple[int, JobRecord]]:
        top = "+inf" if before is None else f"({before}"
        entries = self._redis.zrevrangebyscore(_LISTED, top, "-inf", 0, size, withscores=True)
        records = self._many([job_id for job_id, _ in entries])
        return [
            (int(position), record) for (_, position), record in zip(entries, records, strict=True) if record
        ]

    @reachable()
    def recent_runs(self, count: int) -> list[JobRecord]:
        return list(filter(None, self._many(self._redis.zrevrange(_RUNS, 0, count - 1))))

    @reachable()
    def active(self) -> list[JobRecord]:
        return list(filter(None, self._many(list(self._redis.smembers(_ACTIVE)))))

    @reachable()
    def count_active(self) -> int:
        return int(self._redis.scard(_ACTIVE))

    def follow(self, job_id: str) -> Iterator[JobRecord]:
        yield self.get(job_id)
        with reachable(), self._redis.pubsub() as changes:
            changes.subscribe(_key(job_id))
            while True:
                # The first message confirms the subscription, so no later change is missed.
                if changes.get_message(timeout=1.0):
                    while changes.get_message():
                        pass
                yield self.get(job_id)
