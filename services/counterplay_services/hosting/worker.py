"""A Celery worker. Its task only supervises: it takes the lease, and renews it while a runner computes."""

import contextlib
import os
import select
import socket
import subprocess
import sys
import threading
import time

from celery import signals

from counterplay_api.errors import Unavailable
from counterplay_api.v1.stored_pb2 import JobRecord
from counterplay_services.config import Config
from counterplay_services.jobs.broker import TASK, Broker, queue_name

_RENEW_SECONDS = 1.0
_GRACE_SECONDS = 2.0  # for a stopped job to notice, which keeps the runner warm
_BEAT_SECONDS = 5.0


class Supervisor:
    def __init__(self, broker: Broker, config: Config, queue: str) -> None:
        self._jobs, self._config, self._queue = broker.jobs, config, queue
        self.stopping = threading.Event()
        self._runner = self._start_runner()

    def _start_runner(self) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-m", "counterplay_services.hosting.runner", self._queue]
        pipe = subprocess.PIPE
        runner = subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0, env=self._config.environment())
        assert runner.stdout
        while not select.select([runner.stdout], [], [], 0.2)[0] and not self.stopping.is_set():
            pass
        if not self.stopping.is_set() and not runner.stdout.readline():
            raise SystemExit(f"the {self._queue} runner could not start")
        return runner

    def close(self) -> None:
        self._runner.kill()
        self._runner.communicate()

    def _restart_runner(self) -> None:
        self.close()
        self._runner = self._start_runner()

    def _watch(self, claimed: JobRecord) -> bool:
        """Renew the lease until the attempt ends. Returns whether the runner is fit for the next job."""
        replies, give_up = self._runner.stdout, float("inf")
        assert replies
        while not select.select([replies], [], [], _RENEW_SECONDS)[0]:
            if self.stopping.is_set() or time.monotonic() > give_up:
                return False
            with contextlib.suppress(Unavailable):
                if not self._jobs.renew(claimed):
                    give_up = min(give_up, time.monotonic() + _GRACE_SECONDS)
        return bool(replies.readline())

    def run(self, job_id: str) -> None:
        if self._runner.poll() is not None:
            self._restart_runner()
        if self.stopping.is_set() or not (claimed := self._jobs.claim(job_id)):
            return
        assert self._runner.stdin
        with contextlib.suppress(BrokenPipeError):
            self._runner.stdin.writelines([claimed.SerializeToString().hex().encode(), b"\n"])
        if self._watch(claimed):
            return
        self.close()
        if self.stopping.is_set():
            self._jobs.release(claimed)
        else:
            self._jobs.lose(claimed, f"its process ended with status {self._runner.returncode}")
            self._runner = self._start_runner()


def work(config: Config, queue: str) -> None:
    """Serve one queue, one job at a time, until told to stop."""
    broker, name = Broker(config), f"{socket.gethostname()}:{os.getpid()}"
    supervisor = Supervisor(broker, config, queue)

    def keep_beating() -> None:
        broker.statistics.beat(queue, name)
        while not supervisor.stopping.wait(_BEAT_SECONDS):
            broker.statistics.beat(queue, name)

    def run(job_id: str) -> None:
        supervisor.run(job_id)

    broker.celery.task(name=TASK, shared=False)(run)
    signals.worker_ready.connect(
        lambda **_: threading.Thread(target=keep_beating, daemon=True).start(), weak=False
    )
    signals.worker_shutting_down.connect(lambda **_: supervisor.stopping.set(), weak=False)
    try:
        broker.celery.Worker(
            hostname=f"{queue}@{name}",
            queues=[queue_name(queue)],
            pool_cls="solo",
            concurrency=1,
            loglevel="WARNING",
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
    finally:
        supervisor.stopping.set()
        supervisor.close()
        broker.statistics.sign_off(queue, name)
