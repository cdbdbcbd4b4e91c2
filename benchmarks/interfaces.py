"""Each feature through each interface, on a usual input and on one ten times its size."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import counterplay
from benchmarks.timing import Row, duration, typical
from tests.processes import Stack, command_line

# A command, its options, and the numbers of actions whose matrices have 1 and 10 times the usual cells.
FEATURES: list[tuple[str, dict[str, Any], tuple[int, int]]] = [
    ("solve", {}, (100, 316)),
    ("solve", {"selection": "maxent"}, (30, 95)),
    ("solve", {"method": "dcfr"}, (100, 316)),
    ("portfolio", {"k": 3}, (15, 47)),
    ("portfolio", {"k": 3, "method": "pure"}, (15, 47)),
    ("portfolio", {"k": 3, "method": "gct"}, (15, 47)),
    ("evaluate", {}, (100, 316)),
    ("train", {}, (100, 316)),
]


def _through_sdk(
    client: counterplay.Client, command: str, files: list[Path], options: dict[str, Any]
) -> None:
    answer = getattr(client, command)(*files, **options)
    if command == "train":
        answer.result()


def interfaces(local: counterplay.Client) -> Iterator[Row]:
    rng = np.random.default_rng()
    with tempfile.TemporaryDirectory() as folder, Stack(home := Path(folder)) as stack:
        clients = local, counterplay.connect(stack.address)
        print("| Work, from a CSV file | Actions | Embedded | Remote | Command line |")
        for command, options, sizes in FEATURES:
            flags = [f"--{name}={value}" for name, value in options.items()]
            cells: list[list[str]] = []
            for n in sizes:
                files = [home / "game.csv", home / "portfolio.csv"][: 1 + (command == "evaluate")]
                for path, table in zip(
                    files, (rng.uniform(-1, 1, (n, n)), rng.dirichlet(np.ones(n), 5)), strict=False
                ):
                    np.savetxt(path, table, delimiter=",")
                calls = [partial(_through_sdk, client, command, files, options) for client in clients]
                calls.append(partial(command_line, command, *files, *flags, home=home / "shell", check=True))
                cells.append([str(n), *(duration(typical(call, 0.4)) for call in calls)])
            print(
                f"| `{' '.join([command, *flags])}` |",
                *(f"{a} / {b} |" for a, b in zip(*cells, strict=True)),
                flush=True,
            )
    yield from ()
