"""Figures that outlive processes, kept in Redis for the metrics: outcomes, durations and live workers."""

import bisect
import contextlib
import time
from typing import Any

import redis

from counterplay_api.v1.stored_pb2 import JobRecord

DURATION_BOUNDS = (0.1, 1, 10, 60, 600, 3600, 6 * 3600, float("inf"))
_OUTCOMES, _DURATIONS, _WORKERS = "counterplay:outcomes", "counterplay:durations", "counterplay:workers"
_SILENT_SECONDS, _FORGOTTEN_SECONDS = 15, 900


class JobStatistics:
    """A write that fails is dropped: no job should fail for the sake of a metric."""

    def __init__(self, client: Any) -> None:
        self._redis = client

    def count(self, record: JobRecord, outcome: str) -> None:
        kind, pipeline = record.job.kind, self._redis.pipeline()
        pipeline.hincrby(_OUTCOMES, f"{kind} {outcome}")
        if outcome == "succeeded":
            seconds = time.time() - record.started
            pipeline.hincrby(_DURATIONS, f"{kind} {bisect.bisect_left(DURATION_BOUNDS, seconds)}")
            pipeline.hincrbyfloat(_DURATIONS, f"{kind} sum", seconds)
        with contextlib.suppress(redis.RedisError):
            pipeline.execute()

    def beat(self, queue: str, worker: str) -> None:
        with contextlib.suppress(redis.RedisError):
            self._redis.zadd(_WORKERS, {f"{queue} {worker}": time.time()})
            self._redis.zremrangebyscore(_WORKERS, 0, time.time() - _FORGOTTEN_SECONDS)

    def sign_off(self, queue: str, worker: str) -> None:
        with contextlib.suppress(redis.RedisError):
            self._redis.zrem(_WORKERS, f"{queue} {worker}")

    def _table(self, key: str) -> dict[tuple[str, ...], float]:
        return {
            tuple(field.decode().split()): float(value) for field, value in self._redis.hgetall(key).items()
        }

    def outcomes(self) -> dict[tuple[str, ...], float]:
        """Keyed by kind and outcome."""
        return self._table(_OUTCOMES)

    def durations(self) -> dict[tuple[str, ...], float]:
        """Keyed by kind, and by a bound's index or "sum"."""
        return self._table(_DURATIONS)

    def workers(self, since: float = 0.0) -> list[tuple[str, str, bool]]:
        """The queue, name and liveness of each worker that has not signed off."""
        now = time.time()
        entries = self._redis.zrangebyscore(
            _WORKERS, max(now - _FORGOTTEN_SECONDS, since), "+inf", withscores=True
        )
        return [(*name.decode().split(" ", 1), now - seen < _SILENT_SECONDS) for name, seen in entries]
