"""The whole stack on one host: a Redis of its own, the workers, and all five services on one port."""

import contextlib
import dataclasses
import logging
import os
import secrets
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import filelock
import redis

from counterplay_api import services
from counterplay_api.errors import InvalidInput, Unavailable
from counterplay_services.config import Config
from counterplay_services.hosting import server
from counterplay_services.jobs.broker import Broker

_STOP_SECONDS = 15
log = logging.getLogger(__name__)


class _Child:
    """A process that is started again if it dies. A keeper stops it should this process be killed."""

    def __init__(self, name: str, command: Sequence[str], environment: dict[str, str] | None = None) -> None:
        self.name, self._environment = name, environment
        self._command = [sys.executable, "-I", str(Path(__file__).with_name("keeper.py")), *command]
        self._process = self._start()

    def _start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            env=self._environment,
            start_new_session=True,
        )

    @property
    def dead(self) -> bool:
        return self._process.poll() is not None

    def revive(self) -> None:
        if self.dead:
            log.warning("%s ended with status %s; starting it again", self.name, self._process.returncode)
            self.ask_to_stop()
            self._process = self._start()

    def ask_to_stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def wait(self) -> None:
        self._process.wait(_STOP_SECONDS)


def _start_redis(folder: Path) -> tuple[_Child, str]:
    if not (program := shutil.which("redis-server")):
        raise InvalidInput(
            "redis-server is not installed; install it, or give the URL of a Redis with --redis"
        )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, password = probe.getsockname()[1], secrets.token_hex(16)
    url = f"redis://:{password}@127.0.0.1:{port}"
    settings = {
        "bind": "127.0.0.1",
        "port": port,
        "requirepass": password,
        "loglevel": "warning",
        "save": '""',
    }
    settings |= {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
    (folder / "redis.conf").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
    (folder / "url").write_text(url)
    command = [program, str(folder / "redis.conf"), "--dir", str(folder), "--logfile", "redis.log"]
    child = _Child("Redis", command)
    while not child.dead:
        with contextlib.suppress(redis.RedisError), redis.Redis.from_url(url) as client:
            client.ping()
            return child, url
        time.sleep(0.05)
    raise Unavailable(f"Redis did not start; see {folder / 'redis.log'}")


def _stop(children: Sequence[_Child]) -> None:
    for child in children:
        child.ask_to_stop()
    for child in children:
        child.wait()


def _await_workers(
    config: Config, workers: Sequence[_Child], since: float, stopping: threading.Event
) -> None:
    statistics = Broker(config).statistics
    while len(statistics.workers(since)) < len(workers) and not stopping.wait(0.1):
        if dead := [worker.name for worker in workers if worker.dead]:
            raise Unavailable(f"{dead[0]} could not start")


def serve(home: Path, config: Config, host: str, port: int, metrics_port: int | None, workers: int) -> None:
    config.check_exposure(host)
    stopping, folder = server.stop_signal(), home / "redis"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds Redis's password
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(folder / "lock", timeout=0))
        except filelock.Timeout:
            raise InvalidInput(
                f"another server is using {home}; stop it, or set another COUNTERPLAY_HOME"
            ) from None
        stores: list[_Child] = []
        stack.callback(_stop, stores)
        if not config.redis_url:
            store, url = _start_redis(folder)
            stores.append(store)
            config = dataclasses.replace(config, redis_url=url)
        config = dataclasses.replace(config, artifacts_url=config.artifacts_url or str(home / "artifacts"))
        config.check_stores()
        began, command = time.time(), [sys.executable, "-m", "counterplay_services.hosting", "worker"]
        cores_each = max((os.cpu_count() or 1) // max(workers, 1), 1)
        environment = {"OPENBLAS_NUM_THREADS": str(cores_each)} | config.environment()
        # A game is loaded once and then cached, so one worker is enough for that queue.
        counts = dict.fromkeys(services.QUEUES, workers) | {"games": min(workers, 1)}
        children = [
            _Child(f"a {queue} worker", [*command, queue], environment)
            for queue, count in counts.items()
            for _ in range(count)
        ]
        stack.callback(_stop, children)
        port = stack.enter_context(server.serving(config, services.NAMES, host, port, metrics_port))
        _await_workers(config, children, began, stopping)
        print(f"ready on {server.address(host, port)}", flush=True)
        while not stopping.wait(0.5):
            for child in (*stores, *children):
                child.revive()
