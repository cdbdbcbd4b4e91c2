"""The services and the command line, as real processes."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np
import psutil
from grpc_health.v1 import health_pb2, health_pb2_grpc

import counterplay
from benchmarks.timing import Row, once, typical
from tests import references
from tests.processes import Stack, command_line


def _study(client: counterplay.Client) -> float:
    return once(lambda: client.study(sizes=[12], seeds=300).result())


def services(_: counterplay.Client) -> Iterator[Row]:
    payoffs, times = np.random.default_rng().uniform(-1, 1, (10, 10)), []
    for workers in (1, 2):
        with (
            tempfile.TemporaryDirectory() as home,
            Stack(Path(home), "--workers", workers) as stack,
            counterplay.connect(stack.address) as client,
        ):
            times.append(_study(client))
            if workers == 1:
                checks = health_pb2_grpc.HealthStub(grpc.insecure_channel(stack.address))
                bare = typical(lambda checks=checks: checks.Check(health_pb2.HealthCheckRequest()))
                yield Row(
                    "Solve 10 × 10 through the services",
                    typical(lambda: client.solve(payoffs)),
                    "a bare gRPC call",
                    bare,
                    0.2,
                )
                queued = typical(lambda: client.solve(payoffs, wait=False).result())
                yield Row("The same as a queued job, to its result", queued, "the limit,", 0.3, 1)
    yield Row("A study on 2 workers", times[1], "on 1 worker", times[0], 1.8)


def start_up(client: counterplay.Client) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as home:
        np.savetxt(
            path := Path(home) / "game.csv", np.random.default_rng().uniform(-1, 1, (10, 10)), delimiter=","
        )
        importing = typical(
            lambda: subprocess.run([sys.executable, "-c", "import counterplay"], check=True), 2
        )
        yield Row("`import counterplay`", importing, "the limit,", 0.3, 1)
        yield Row(
            "`counterplay --help`",
            typical(lambda: command_line("--help", home=home, check=True), 2),
            "the limit,",
            0.3,
            1,
        )
        solving = typical(lambda: command_line("solve", path, home=home, check=True), 2)
        yield Row("`counterplay solve`, 10 × 10", solving, "the limit,", 1, 1)


def _checked_job(client: counterplay.Client, number: int) -> None:
    payoffs = np.random.default_rng(number).uniform(-1, 1, (8, 8))
    if number % 3 == 0:
        error = references.exploitability(payoffs, client.solve(payoffs, wait=False).result().strategies)
    elif number % 3 == 1:
        found = client.portfolio(payoffs, 2, wait=False).result()
        error = found.cost - references.pessimistic_cost(payoffs, found.strategies)
    else:
        error = references.exploitability(payoffs, client.train(payoffs, target=0).result().policy)
    assert abs(error) < 1e-5, (number, error)


def soak(_: counterplay.Client) -> Iterator[Row]:
    """1,000 mixed jobs from 32 clients, each checked against SciPy."""
    with tempfile.TemporaryDirectory() as home, Stack(Path(home)) as stack, ThreadPoolExecutor(32) as pool:
        clients, began = [counterplay.connect(stack.address) for _ in range(32)], time.perf_counter()
        for first in range(0, 1000, 200):
            list(
                pool.map(lambda number: _checked_job(clients[number % 32], number), range(first, first + 200))
            )
            memory = sum(p.memory_info().rss for p in [psutil.Process(stack.popen.pid), *stack.descendants()])
            print(
                f"{first + 200} jobs right in {time.perf_counter() - began:.0f} s; memory {memory >> 20} MiB"
            )
    yield from ()
