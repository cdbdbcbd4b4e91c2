"""python -m benchmarks.gpu [PART...] checks training on a GPU, and times it beside one CPU core.

It needs only torch, numba, numpy and scipy. Where OpenSpiel and OR-Tools are installed, it takes more games.
"""

import argparse
import functools
import importlib.util
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(tempfile.gettempdir()) / f"counterplay-{os.getuid()}"))
sys.path.append(str(Path(__file__).parents[1] / "services"))  # so that it runs from a bare checkout

import numpy as np
import torch

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.response import exploitability
from counterplay_engine.errors import InputError
from counterplay_engine.evaluation.judges import STANDARD, Judge
from counterplay_engine.games.game import Game
from counterplay_engine.games.native.open_goofspiel.response import best_response
from counterplay_engine.games.native.open_goofspiel.rules import Rules as GoofspielRules
from counterplay_engine.games.native.phantom.game import PhantomGame
from counterplay_engine.games.native.phantom.rules import tic_tac_toe
from counterplay_engine.games.sources import named
from counterplay_engine.learning.batches import Batch
from counterplay_engine.learning.config import PpoConfig, SelfPlayConfig
from counterplay_engine.learning.devices import check_device, choose_device, one_thread
from counterplay_engine.learning.ppo import Learner
from counterplay_engine.learning.rollouts import generator_from
from counterplay_engine.learning.self_play import SelfPlay
from counterplay_engine.learning.tasks import CONDITIONS
from counterplay_engine.policies.base import Observations
from counterplay_engine.policies.network import NetworkPolicy
from counterplay_engine.training.algorithms import ALGORITHMS
from counterplay_engine.training.loop import Run
from counterplay_engine.training.oracles.ppo import PpoOracle
from counterplay_engine.training.runs import ppo_run
from counterplay_engine.training.settings import PpoSettings, Settings

PHANTOM, LEDUC, GOOFSPIEL = "phantom_ttt", "leduc_poker", "goofspiel(num_cards=7)"
HAS_OPENSPIEL = all(map(importlib.util.find_spec, ("pyspiel", "ortools")))
GAMES = (PHANTOM, LEDUC, GOOFSPIEL) if HAS_OPENSPIEL else (PHANTOM,)
CPU = torch.device("cpu")
PHASE_STEPS, DEFAULT_STEPS = 800_000, 12_800_000  # those of `train`
FULL_SIZE = 64_000_000  # the steps after which a GPU's batches grow no more
MOST_LAUNCHES, LEAST_SPEED = 20_000, 8e6  # the targets: for a million steps, and steps a second
LAUNCHES = ("LaunchKernel", "GraphLaunch", "Memcpy", "Memset")  # parts of the names of CUDA's calls
UPDATE_TOLERANCE = 0.01  # of the update's length; Adam magnifies the rounding of gradients that are near 0


@functools.cache
def load(name: str) -> Game:
    return PhantomGame(name, tic_tac_toe(abrupt=False)) if name == PHANTOM else named.load(name, Clock())


def exact_exploitability(name: str, policy: NetworkPolicy) -> float:
    game, policy = load(name), policy.on(CPU)
    if name != GOOFSPIEL:
        return game.units.scale * exploitability(game.form, policy.tabulate(game).policies)

    def answer(features: torch.Tensor, legal: torch.Tensor, seat: int) -> torch.Tensor:
        return policy.probabilities(Observations(features), legal, seat)

    return best_response(GoofspielRules.of(game.rules()), answer, 0, Clock()).value


def new_run(
    name: str, algorithm: str, steps: int, phase: int, judge: Judge, device: torch.device
) -> Run[PpoOracle]:
    ppo = PpoSettings(steps, phase, 0.03 if algorithm == "psd" else 0.0, 1024, judge)
    return ppo_run(load(name), Settings(algorithm, members=1000), ppo, (), device, Clock())


def new_self_play(name: str, device: torch.device, rng: np.random.Generator, age: int = 0) -> SelfPlay:
    """With an `age`, its schedules are those of a run that has taken so many steps."""
    self_play = SelfPlay(load(name).simulator(device), SelfPlayConfig(), generator_from(rng, device))
    self_play.restore(self_play.save() | {"steps": np.array([age])})
    return self_play


def check_resuming(name: str, algorithm: str, device: torch.device) -> str:
    whole, resumed = (
        new_run(name, algorithm, 40_000, 10_000, Judge("custom", 4000), device) for _ in range(2)
    )
    checkpoints = [whole.save() for _ in whole.rounds()]
    resumed.restore(checkpoints[1])
    list(resumed.rounds())
    wanted, found = whole.oracle.save(), resumed.oracle.save()
    differing = [key for key in wanted if not np.array_equal(wanted[key], found[key])]
    if differing or whole.curve[-1].exploitability != resumed.curve[-1].exploitability:
        raise AssertionError(f"the resumed run differs, in {differing[:3] or 'its exploitability'}")
    first, last = whole.curve[0].exploitability, whole.curve[-1].exploitability
    return f"resumes bit for bit; PE from {first:.3f} to {last:.3f}"


def check_update(name: str, device: torch.device) -> str:
    """From the same weights and batch, PPO's update as a graph on the device, against the CPU's."""
    generator, rows, config = torch.Generator().manual_seed(0), 1500, PpoConfig(soap=False)
    reference = Learner(load(name).new_simulator(CPU), config, generator)
    reference.simulator.precision = torch.float32
    ours, start = Learner(load(name).simulator(device), config, torch.Generator(device)), reference.save()
    ours.restore(start)

    def random(*shape: int) -> torch.Tensor:
        return torch.rand(shape, generator=generator)

    features, actions = reference.simulator.encoding.features, reference.simulator.actions
    batch = Batch(
        tasks=torch.arange(rows) % 2,
        features=random(rows, features).round(),
        masks=torch.zeros(rows, actions),
        log_policy=random(rows, actions).log_softmax(1),
        gains=random(rows, actions),
        losses=-random(rows, actions),
        visits=torch.ones(rows),
        targets=random(rows),
    )
    conditions, changes = random(2, CONDITIONS), []
    for learner in (reference, ours):
        there = learner.simulator.device
        moved = Batch(*(tensor.to(there) for tensor in batch))
        learner.update(moved, conditions.to(there), torch.ones((), device=there), 1e-3, learner.generator)
        end = learner.save()
        changes.append(np.concatenate([(end[k] - start[k]).ravel() for k in end if k.endswith(".weight")]))
    error = np.linalg.norm(changes[1] - changes[0]) / np.linalg.norm(changes[0])
    if not error < UPDATE_TOLERANCE:
        raise AssertionError(f"the update differs from the CPU's by {error:.1e} of its length")
    return f"the update is the CPU's, to {error:.0e} of its length"


def speed(name: str, age: int, device: torch.device) -> str:
    """Of one round's self-play, after others that have captured the graphs."""
    rng = np.random.default_rng(0)
    self_play = new_self_play(name, device, rng, age)
    budget = max(PHASE_STEPS // 2, age // 25)
    for _ in range(2):
        self_play.train(budget // 2, rng, Clock())
    began = time.perf_counter()
    rate = self_play.train(budget, rng, Clock()) / (time.perf_counter() - began)
    if device.type != "cuda":
        return f"{rate / 1e6:.2f}M steps a second"
    with torch.profiler.profile() as profile:
        steps = self_play.train(budget // 4, rng, Clock())
    calls = [event.name for event in profile.events() if event.name.startswith("cu")]
    launches = sum(any(part in call for part in LAUNCHES) for call in calls) / steps * 1e6
    missed = launches > MOST_LAUNCHES or (age >= FULL_SIZE and rate < LEAST_SPEED)
    return f"{rate / 1e6:.2f}M steps a second; {launches:,.0f} launches for a million{' MISSED' * missed}"


def quality(name: str, marks: tuple[int, ...], seed: int, device: torch.device) -> str:
    """The exact exploitability of self-play's policy after so many steps, in rounds like those of `train`."""
    rng = np.random.default_rng(seed)
    self_play, spent, seconds, found = new_self_play(name, device, rng), 0, 0.0, []
    for steps in marks:
        began = time.perf_counter()
        while steps - spent > PHASE_STEPS // 8:
            spent += self_play.train(min(2 * max(PHASE_STEPS, spent // 50), steps - spent), rng, Clock())
        seconds += time.perf_counter() - began
        found.append(f"{exact_exploitability(name, self_play.snapshot()):.4f} after {seconds:.1f} s")
    return "; ".join(found)


def whole_run(name: str, algorithm: str, steps: int, device: torch.device) -> str:
    """With the defaults of `train`, judges included."""
    run = new_run(name, algorithm, steps, min(PHASE_STEPS, steps // 16), STANDARD, device)
    *_, last = run.rounds()
    return f"{last.seconds:.1f} s; PE {last.exploitability:.4f}{', estimated' if last.judge_steps else ''}"


Work = functools.partial[str]


def _checks(name: str, device: torch.device) -> Iterator[Work]:
    yield Work(check_update, name, device)
    yield from (Work(check_resuming, name, algorithm, device) for algorithm in ALGORITHMS)


def _speeds(name: str, device: torch.device) -> Iterator[Work]:
    for game in (name, "goofspiel(num_cards=13)") if name == GOOFSPIEL else (name,):
        yield from (Work(speed, game, age, on) for age, on in ((0, CPU), (0, device), (FULL_SIZE, device)))


def _qualities(name: str, device: torch.device) -> Iterator[Work]:
    yield Work(quality, name, (DEFAULT_STEPS,), 0, CPU)
    yield Work(quality, name, (DEFAULT_STEPS, FULL_SIZE), 0, device)


def _runs(name: str, device: torch.device) -> Iterator[Work]:
    yield from (Work(whole_run, name, "global_plus", DEFAULT_STEPS, where) for where in (CPU, device))


PARTS: dict[str, Callable[[str, torch.device], Iterator[Work]]] = {
    "checks": _checks,
    "speed": _speeds,
    "quality": _qualities,
    "runs": _runs,
}


def _report(part: str, name: str, device: torch.device) -> bool:
    """Print a table row for each piece of work. Returns whether none failed."""
    passed = True
    for work in PARTS[part](name, device):
        try:
            with one_thread():
                outcome = work()
        except Exception as error:
            outcome, passed = f"FAILED: {error!r}", False
        print(f"| {work.func.__name__} | {', '.join(map(str, work.args))} | {outcome} |", flush=True)
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all if none is given")
    parser.add_argument("--device", default="cuda")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"unknown part {unknown.pop()!r}; choose from {', '.join(PARTS)}")
    try:
        check_device(given.device)
        device = choose_device(given.device)
    except InputError as error:
        parser.error(str(error))
    print(
        torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU", "and torch", torch.__version__
    )
    # A CUDA error lasts as long as its process, so each part has a new one for each game.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        reports = [
            pool.submit(_report, part, name, device) for part in given.parts or PARTS for name in GAMES
        ]
    sys.exit(not all(report.result() for report in reports))


if __name__ == "__main__":
    main()
