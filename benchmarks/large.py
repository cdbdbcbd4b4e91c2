"""Exact answers in the native games and in open-bid Goofspiel.

python -m benchmarks large                          times them, each in a process of its own
python -m benchmarks.large goofspiel13              times the one that takes many minutes
python -m benchmarks.large curves [IMAGE]           draws the PE of exact PSRO and Global PSRO on phantom_ttt
python -m benchmarks.large value GAME SECONDS       solves a game by DCFR, and prints bounds on its value
"""

import argparse
import itertools
import math
import multiprocessing
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np

from benchmarks.timing import duration, once, typical
from counterplay import Client, Network, connect
from counterplay.presentation import plots
from counterplay.results.population import training_chart
from counterplay_engine.games import native

CLASSICAL = ("phantom_ttt", "dark_hex(board_size=3)")
ABRUPT = ("phantom_ttt(gameversion=abrupt)", "dark_hex(board_size=3,gameversion=adh)")
DICE = "liars_dice(numdice=2,dice_sides=5)"
_HIDDEN = (192, 192)
_MEMBERS = 51
_DIGITS = 6  # of a printed bound, which is rounded outward

Timed = Callable[[Client, str], float]
Row = tuple[str, Timed, str, tuple[float, ...]]  # the work, how to time it, the game and the target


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


def _first_load(client: Client, name: str) -> float:
    return once(partial(client.game, name))


def _table(client: Client, name: str) -> float:
    """Random probabilities are the slowest case, as they leave nothing to skip."""
    game, rng = client.game(name), np.random.default_rng()
    policy = [own.policy(rng.random(own.sequences)) for own in native.named(game.name).form.treeplexes]
    measure = partial(client.exploitability, game, policy)
    measure()  # loads the kernels
    return typical(measure, seconds=2)


def _untrained(features: int, actions: int, seats: int) -> Network:
    """Like a random table, this leaves nothing to skip. With 1 for `seats`, both share the weights."""
    rng, weights = np.random.default_rng(), {}
    for layer, (inputs, outputs) in enumerate(itertools.pairwise((features, *_HIDDEN, actions)), 1):
        own = rng.normal(scale=inputs**-0.5, size=(seats, inputs, outputs))
        weights[f"w{layer}"], weights[f"b{layer}"] = (
            np.resize(own, (2, inputs, outputs)),
            np.zeros((2, 1, outputs)),
        )
    return Network(weights)


def _measure_exactly(client: Client, name: str, network: Network) -> float:
    import torch  # noqa: F401 (so that loading it is not timed)

    return once(partial(client.exploitability, client.game(name), network, judge="exact"))


def _network(client: Client, name: str) -> float:
    game = native.named(client.game(name).name)
    return _measure_exactly(client, name, _untrained(game.features, game.actions, seats=2))


def _goofspiel_network(client: Client, name: str) -> float:
    """Training gives one network for both seats of this symmetric game."""
    from counterplay_engine.games.native.open_goofspiel.queries import Columns

    cards = int(re.findall(r"num_cards=(\d+)", name)[0])
    return _measure_exactly(client, name, _untrained(Columns.of(cards).end, cards, seats=1))


def _equilibrium(client: Client, name: str) -> float:
    return once(partial(client.solve, client.game(name), tolerance=1e-3))


def _train(client: Client, name: str, algorithm: str) -> Any:
    return client.train(name, algorithm=algorithm, oracle="exact", members=_MEMBERS).result()


def _global_psro(client: Client, name: str) -> float:
    client.game(name)
    return once(partial(_train, client, name, "global"))


def _peak_gibibytes() -> float:
    # Unlike getrusage, this does not count what the parent held when it started us.
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) / 2**20


def _with_own_client(timed: Timed, name: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as home, connect(home=home) as client:
        return timed(client, name), _peak_gibibytes()


def _timings(rows: Iterable[Row]) -> Iterator[Timing]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for work, timed, name, target in rows:
            yield Timing(f"{work}, {name}", *pool.submit(_with_own_client, timed, name).result(), *target)


def large(client: Client) -> Iterator[Timing]:
    return _timings(
        [
            *(("First load", _first_load, name, (10, 2)) for name in CLASSICAL),
            *(("Exploitability of a table", _table, name, (0.3, 2)) for name in CLASSICAL),
            *(("Exploitability of a 2 × 192 network", _network, name, (10,)) for name in CLASSICAL),
            *(("First load", _first_load, name, (60, 4)) for name in ABRUPT),
            *(("Exploitability of a table", _table, name, (60, 4)) for name in ABRUPT),
            ("Exploitability of a table", _table, DICE, (1,)),
            ("Equilibrium to 0.001", _equilibrium, "phantom_ttt", (20,)),
            (f"Exact Global PSRO to {_MEMBERS} members", _global_psro, "phantom_ttt", (300, 4)),
            ("Exploitability of a 2 × 192 network", _goofspiel_network, "goofspiel(num_cards=7)", (10,)),
        ]
    )


def time_largest_goofspiel(arguments: argparse.Namespace) -> None:
    name = "goofspiel(num_cards=13,points_order=descending)"
    print(*_timings([("Exploitability of a 2 × 192 network", _goofspiel_network, name, (900,))]))


def draw_curves(arguments: argparse.Namespace) -> None:
    runs = {}
    with tempfile.TemporaryDirectory() as home, connect(home=home) as client:
        for title, algorithm in (("Global PSRO", "global"), ("PSRO", "psro")):
            runs[title] = _train(client, "phantom_ttt", algorithm)
            print(f"{runs[title]}\nThe peak memory so far is {_peak_gibibytes():.2f} GiB.\n", flush=True)
    plots.save(training_chart(runs, "members"), arguments.image)


def print_value(arguments: argparse.Namespace) -> None:
    """Each bound is what one seat's policy is sure to win against an exact best response."""
    with tempfile.TemporaryDirectory() as home, connect(home=home) as client:
        found = client.solve(arguments.game, method="dcfr", tolerance=0, time_limit=arguments.seconds)
    lower = math.floor((found.value - found.exploitability) * 10**_DIGITS) / 10**_DIGITS
    upper = math.ceil((found.value + found.exploitability) * 10**_DIGITS) / 10**_DIGITS
    print(
        f"{arguments.game}: the value is from {lower:.{_DIGITS}f} to {upper:.{_DIGITS}f}, after "
        f"{found.iterations:,} iterations in {found.seconds:.0f} s and {_peak_gibibytes():.2f} GiB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    commands.add_parser("goofspiel13").set_defaults(run=time_largest_goofspiel)
    curves = commands.add_parser("curves")
    curves.add_argument("image", nargs="?", default="docs/images/phantom_ttt.png")
    curves.set_defaults(run=draw_curves)
    value = commands.add_parser("value")
    value.add_argument("game")
    value.add_argument("seconds", type=float)
    value.set_defaults(run=print_value)
    arguments = parser.parse_args()
    arguments.run(arguments)
