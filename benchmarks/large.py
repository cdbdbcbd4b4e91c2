"""Exact answers in the native games.

python -m benchmarks large                  times them, each in a process of its own
python -m benchmarks.large GAME SECONDS     solves one by DCFR, and prints bounds on its value as it goes
"""

import argparse
import itertools
import math
import multiprocessing
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.timing import duration, once, typical
from counterplay import Client, connect
from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import regret, response
from counterplay_engine.equilibria.solve import solve
from counterplay_engine.games import native, openspiel_rules
from counterplay_engine.games.native.game import NativeGame

CLASSICAL = ("phantom_ttt", "dark_hex(board_size=3)")
ABRUPT = ("phantom_ttt(gameversion=abrupt)", "dark_hex(board_size=3,gameversion=adh)")
DICE = "liars_dice(numdice=2,dice_sides=5)"
_HIDDEN = (192, 192)
_FEWEST_BETWEEN_MEASUREMENTS = 20  # iterations; measuring costs about as much as four of them


class Timing(NamedTuple):
    work: str
    seconds: float
    gibibytes: float  # the process's peak
    most_seconds: float
    most_gibibytes: float = math.inf

    def __str__(self) -> str:
        target = f"{self.most_seconds:g} s"
        if math.isfinite(self.most_gibibytes):
            target += f", {self.most_gibibytes:g} GiB"
        if self.seconds > self.most_seconds or self.gibibytes > self.most_gibibytes:
            target += " MISSED"
        return f"| {self.work} | {duration(self.seconds)} | {self.gibibytes:.2f} GiB | {target} |"


def _built(name: str) -> NativeGame:
    game = native.find(openspiel_rules.load(name))
    if game is None:
        raise SystemExit(f"{name} is not a native game; try one of: {', '.join([*CLASSICAL, *ABRUPT, DICE])}")
    game.prepare(Clock())
    return game


def _first_load(name: str) -> float:
    return once(partial(_built, name))


def _tabular(name: str) -> float:
    """Random probabilities are the slowest case, as they leave nothing to skip."""
    form, rng = _built(name).form, np.random.default_rng()
    policies = tuple(treeplex.policy(rng.random(treeplex.sequences)) for treeplex in form.treeplexes)
    return typical(partial(response.exploitability, form, policies), seconds=2)


def _network(name: str) -> float:
    """An untrained network is likewise the slowest."""
    import torch

    torch.set_num_threads(1)
    game = _built(name)
    shapes = itertools.pairwise((game.features, *_HIDDEN, game.actions))
    layers = [layer for shape in shapes for layer in (torch.nn.Linear(*shape), torch.nn.ReLU(inplace=True))]
    network = torch.nn.Sequential(*layers[:-1]).requires_grad_(False)

    def probabilities(features: torch.Tensor, legal: torch.Tensor, seat: int) -> torch.Tensor:
        return network(features).masked_fill_(~legal, -math.inf).softmax(1)

    def measure() -> float:
        return response.exploitability(game.form, game.tabulate(probabilities, torch.device("cpu")).policies)

    return once(measure)


def _equilibrium(name: str) -> float:
    return once(partial(solve, _built(name), Clock(), "dcfr", 1e-3))


def _global_psro(name: str) -> float:
    with tempfile.TemporaryDirectory() as home, connect(home=home) as client:
        game = client.game(name)
        return once(lambda: client.train(game, algorithm="global", oracle="exact", members=51).result())


def _with_peak_memory(timed: Callable[[str], float], name: str) -> tuple[float, float]:
    seconds = timed(name)
    # Unlike getrusage, this does not count what the parent held when it started us.
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return seconds, int(kibibytes) / 2**20


def large(client: Client) -> Iterator[Timing]:
    rows = [
        *(("First load", _first_load, name, (10, 2)) for name in CLASSICAL),
        *(("Exploitability of a table", _tabular, name, (0.3, 2)) for name in CLASSICAL),
        *(("Exploitability of a 2 × 192 network", _network, name, (10,)) for name in CLASSICAL),
        *(("First load", _first_load, name, (60, 4)) for name in ABRUPT),
        *(("Exploitability of a table", _tabular, name, (60, 4)) for name in ABRUPT),
        ("Exploitability of a table", _tabular, DICE, (1,)),
        ("Equilibrium to 0.001", _equilibrium, "phantom_ttt", (20,)),
        ("Exact Global PSRO to 51 members", _global_psro, "phantom_ttt", (300, 4)),
    ]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for work, timed, name, target in rows:
            yield Timing(f"{work}, {name}", *pool.submit(_with_peak_memory, timed, name).result(), *target)


def print_bounds(name: str, seconds: float) -> None:
    """Each bound is what some policy is sure to win against an exact best response."""
    form = _built(name).form
    solver, began = regret.RegretMinimiser(form, regret.DCFR), time.process_time()
    iterations, lower, upper = 0, -math.inf, math.inf
    while (spent := time.process_time() - began) < seconds:
        count = max(iterations // 5, _FEWEST_BETWEEN_MEASUREMENTS)
        if iterations:
            count = min(count, math.ceil((seconds - spent) * iterations / spent))
        solver.advance(count)
        iterations += count
        average, _ = solver.candidates()
        low, high = response.value_bounds(form, average)
        lower, upper = max(lower, low), min(upper, high)
        print(
            f"{time.process_time() - began:.0f} s of CPU, {iterations} iterations: the value is from "
            f"{math.floor(lower * 1e6) / 1e6:.6f} to {math.ceil(upper * 1e6) / 1e6:.6f}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Bound a native game's value by DCFR.")
    parser.add_argument("game")
    parser.add_argument("seconds", type=float, help="of CPU time, once the game is built")
    arguments = parser.parse_args()
    print_bounds(arguments.game, arguments.seconds)
