"""Prometheus metrics. Those of jobs are read from Redis at each scrape, so none depends on who ran the job."""

import itertools
import math
import time
from collections import Counter
from collections.abc import Iterator

import prometheus_client
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from counterplay_api import services
from counterplay_api.states import ACTIVE, state_name
from counterplay_api.v1 import jobs_pb2
from counterplay_api.v1.results_pb2 import Point
from counterplay_api.v1.stored_pb2 import JobRecord
from counterplay_services.jobs.broker import Broker
from counterplay_services.jobs.statistics import DURATION_BOUNDS
from counterplay_services.tasks import KINDS

MAX_RUNS = 20  # each point of a curve is a series, so more runs would swamp Prometheus
_ESTIMATES = "Where kind is estimate, PE is at least this, and 0 means no exploit found."
_OUTCOMES = ("succeeded", "failed", "cancelled", "lost")

RPC_SECONDS = prometheus_client.Histogram(
    "counterplay_rpc_seconds",
    "Time to answer a call.",
    ["service", "method"],
    buckets=(0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60),
)
RPCS = prometheus_client.Counter("counterplay_rpcs", "Calls answered.", ["service", "method", "code"])


def _gauge(name: str, text: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"counterplay_{name}", text, labels=labels)


def _kind(point: Point) -> str:
    return "estimate" if point.judge_steps else point.bound or "exact"


class JobMetrics(Collector):
    def __init__(self, broker: Broker) -> None:
        self._records, self._statistics = broker.records, broker.statistics

    def describe(self) -> list[Metric]:
        return []  # or registering would collect, and need Redis to be up

    def collect(self) -> Iterator[Metric]:
        active = self._records.active()
        yield from self._runs(active)
        yield from self._queues(active)
        yield from self._history()

    def _runs(self, active: list[JobRecord]) -> Iterator[Metric]:
        running = [record for record in active if record.job.state == jobs_pb2.JOB_STATE_RUNNING]
        recent = self._records.recent_runs(MAX_RUNS)
        runs = {r.job.id: r for r in (*running, *recent) if r.job.kind == "train"}
        latest = _gauge("run_exploitability", f"A run's latest PE. {_ESTIMATES}", "run", "title", "kind")
        speed = _gauge("run_steps_per_second", "Steps a second in a run's latest round.", "run", "title")
        idle = _gauge("run_idle_seconds", "Time since a running run last finished a round.", "run", "title")
        pace = _gauge("run_round_seconds", "How long a run's latest round took.", "run", "title")
        # A series for each point, so that a scrape gets the whole curve however fast the rounds come.
        curve = _gauge(
            "curve_exploitability",
            f"PE after each round. {_ESTIMATES}",
            "run",
            "title",
            "kind",
            "members",
            "steps",
            "seconds",
        )
        for record in itertools.islice(runs.values(), MAX_RUNS):
            job, run = record.job, [record.job.id, record.job.title]
            for point in job.curve:
                place = [str(point.members), str(point.steps), f"{point.seconds:.3f}"]
                curve.add_metric([*run, _kind(point), *place], point.exploitability)
            if job.state == jobs_pb2.JOB_STATE_RUNNING:
                idle.add_metric(run, time.time() - max(record.started, record.checkpointed))
            if job.curve:
                latest.add_metric([*run, _kind(job.curve[-1])], job.curve[-1].exploitability)
            if len(job.curve) > 1:
                before, last = job.curve[-2:]
                pace.add_metric(run, last.seconds - before.seconds)
                speed.add_metric(run, (last.steps - before.steps) / (last.seconds - before.seconds))
        yield from (latest, speed, idle, pace, curve)

    def _queues(self, active: list[JobRecord]) -> Iterator[Metric]:
        jobs = _gauge(
            "jobs", "Unfinished jobs. Those in the state queued are the queue's depth.", "queue", "state"
        )
        workers = _gauge("workers", "Workers, alive or recently dead.", "queue", "state")
        job_counts = Counter((record.queue, record.job.state) for record in active)
        worker_counts = Counter((queue, alive) for queue, _, alive in self._statistics.workers())
        for queue in services.QUEUES:
            for state in ACTIVE:
                jobs.add_metric([queue, state_name(state)], job_counts[queue, state])
            for name, alive in (("alive", True), ("dead", False)):
                workers.add_metric([queue, name], worker_counts[queue, alive])
        yield from (jobs, workers)

    def _history(self) -> Iterator[Metric]:
        counts, durations = self._statistics.outcomes(), self._statistics.durations()
        outcomes = CounterMetricFamily(
            "counterplay_job_outcomes",
            "Jobs that ended, and attempts that were lost.",
            labels=["kind", "outcome"],
        )
        seconds = HistogramMetricFamily(
            "counterplay_job_seconds", "Time of successful attempts.", labels=["kind"]
        )
        for kind in KINDS:
            for outcome in _OUTCOMES:
                outcomes.add_metric([kind, outcome], counts.get((kind, outcome), 0))
            totals = itertools.accumulate(
                durations.get((kind, str(i)), 0) for i in range(len(DURATION_BOUNDS))
            )
            bounds = ("+Inf" if math.isinf(bound) else str(float(bound)) for bound in DURATION_BOUNDS)
            seconds.add_metric(
                [kind], list(zip(bounds, totals, strict=True)), durations.get((kind, "sum"), 0)
            )
        yield from (outcomes, seconds)
