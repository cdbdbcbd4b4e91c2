"""A handle on work that runs in the background."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from counterplay.presentation.output import plain
from counterplay.results.decoding import decode
from counterplay.results.population import Point
from counterplay.results.portfolio import Portfolio
from counterplay.transport.protocol import Transport
from counterplay_api.errors import InvalidInput, Timeout
from counterplay_api.states import ACTIVE, state_name
from counterplay_api.v1 import jobs_pb2, results_pb2

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    state: str
    done: float  # the fraction, or 0 where it is not known
    note: str


class Job(Generic[T]):
    def __init__(self, transport: Transport, message: jobs_pb2.Job) -> None:
        self._transport, self._message = transport, message
        self.id: str = message.id
        self.kind: str = message.kind
        self.title: str = message.title
        self.created: float = message.created

    def _call(self, method: str, request: Any) -> jobs_pb2.Job:
        message: jobs_pb2.Job = self._transport.call("jobs", method, request)
        self._message = message
        return message

    def _now(self) -> jobs_pb2.Job:
        return self._call("GetJob", jobs_pb2.GetJobRequest(id=self.id))

    @property
    def state(self) -> str:
        """One of waiting, queued, running, succeeded, failed, cancelled and interrupted."""
        return state_name(self._now().state)

    @property
    def attempts(self) -> int:
        return self._now().attempts

    @property
    def curve(self) -> tuple[Point, ...]:
        """A training run's points so far. An estimate rises when a later one finds more."""
        return tuple(map(Point.of, self._now().curve))

    @property
    def follower(self) -> "Job[Portfolio] | None":
        """The portfolio job that follows this training run, if it named one."""
        if not self._message.follower:
            return None
        request = jobs_pb2.GetJobRequest(id=self._message.follower)
        return Job(self._transport, self._transport.call("jobs", "GetJob", request))

    def _updates(self, timeout: float | None) -> Iterator[jobs_pb2.Job]:
        seen, deadline = 0, time.monotonic() + (math.inf if timeout is None else timeout)
        while True:
            request = jobs_pb2.WatchJobRequest(id=self.id, points_seen=seen)
            for update in self._transport.stream("jobs", "WatchJob", request):
                seen += len(update.curve)
                yield update
                if update.state not in ACTIVE:
                    return
                if time.monotonic() > deadline:
                    raise Timeout(f"job {self.id} is still {state_name(update.state)} after {timeout:g} s")

    def watch(self, timeout: float | None = None) -> Iterator[Any]:
        """Follow the job until it stops: each Point of a training run from the first, or else each Progress."""
        last = None
        for update in self._updates(timeout):
            yield from map(Point.of, update.curve)
            if (
                self.kind != "train"
                and (now := Progress(state_name(update.state), update.done, update.note)) != last
            ):
                yield (last := now)

    def result_message(self, timeout: float | None = None) -> results_pb2.Result:
        for _ in self._updates(timeout):
            pass
        request = jobs_pb2.GetResultRequest(id=self.id)
        message: results_pb2.Result = next(self._transport.stream("jobs", "GetResult", request))
        return message

    def result(self, timeout: float | None = None) -> T:
        """Wait for the result. Raises the job's error if it failed, and JobStopped if it was stopped."""
        result: T = decode(self.result_message(timeout), self._transport)
        return result

    def cancel(self) -> "Job[T]":
        self._call("CancelJob", jobs_pb2.CancelJobRequest(id=self.id))
        return self

    def resume(
        self,
        members: int | None = None,
        steps: int | None = None,
        *,
        judge: str | None = None,
        judge_steps: int | None = None,
    ) -> "Job[T]":
        """Go on from the last checkpoint. A larger `members` or `steps` extends a training run.

        A stronger `judge`, or more `judge_steps` in all, has a finished run judged further.
        """
        try:
            request = jobs_pb2.ResumeJobRequest(
                id=self.id, members=members, steps=steps, judge=judge, judge_steps=judge_steps
            )
        except (TypeError, ValueError):
            raise InvalidInput(
                "members, steps and judge_steps must be whole numbers, and judge a name"
            ) from None
        self._call("ResumeJob", request)
        return self

    def delete(self) -> None:
        """Stop the job, and free its record and artifacts."""
        self._transport.call("jobs", "DeleteJob", jobs_pb2.DeleteJobRequest(id=self.id))

    def to_dict(self) -> dict[str, Any]:
        """The job as it was when last asked about."""
        m = self._message
        about = {
            "id": m.id,
            "kind": m.kind,
            "title": m.title,
            "state": state_name(m.state),
            "created": m.created,
            "done": m.done,
        }
        return about | {
            "latest": plain(Point.of(m.curve[-1])) if m.curve else None,
            "error": m.failure.message or None,
        }

    def __repr__(self) -> str:
        return f"Job({self.id!r}, {self.kind}: {self.title!r})"
