"""python -m benchmarks.judges FOLDER GAME WORK... prints how near the judges come to exact values.

GAME is a key of GAMES. WORK is `exact` or a key of JUDGES, for a policy that is trained once and kept in FOLDER.
It may also be `ALGORITHM:STEPS`, for a whole run that is judged as a large game's is, or `ALGORITHM:STEPS:check`,
which holds that run's curve and mixture against exact values.
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

import numpy as np
import safetensors.numpy
import torch

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.evaluators import SampledEvaluator
from counterplay_engine.evaluation.exploitability import Method, measure
from counterplay_engine.evaluation.judges import STANDARD, STRONG, Judge
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.evaluation.population import Population
from counterplay_engine.games.game import Game, View
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.games.sources import named
from counterplay_engine.learning.devices import one_thread
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.policies.base import Policy
from counterplay_engine.policies.mlp import ARCHITECTURE
from counterplay_engine.policies.network import StoredNetworks
from counterplay_engine.training.loop import Run
from counterplay_engine.training.oracles import ppo
from counterplay_engine.training.runs import ppo_run
from counterplay_engine.training.settings import PpoSettings, Settings

GAMES = {
    "leduc": "leduc_poker",
    "liars_dice": "liars_dice",
    "goofspiel5": "goofspiel(num_cards=5)",
    "goofspiel7": "goofspiel(num_cards=7)",
    "goofspiel11": "goofspiel(num_cards=11,points_order=descending)",
    "goofspiel13": "goofspiel(num_cards=13)",
    "phantom_ttt": "phantom_ttt",
    "dark_hex": "dark_hex(board_size=3,gameversion=adh)",
}
JUDGES = {"standard": STANDARD, "unbranched": STANDARD._replace(branches=False), "strong": STRONG}
SEED, JUDGE_SEED, POLICY_STEPS = 1, 2, 3_200_000
CPU = torch.device("cpu")


class TimedEvaluator(SampledEvaluator):
    seconds = 0.0

    def add_newest(self, population: FrozenPopulation, rng: np.random.Generator) -> None:
        self.seconds -= time.process_time()
        super().add_newest(population, rng)
        self.seconds += time.process_time()

    def measure(
        self, population: FrozenPopulation, steps: int, final: bool, rng: np.random.Generator
    ) -> Measurement:
        self.seconds -= time.process_time()
        found = super().measure(population, steps, final, rng)
        self.seconds += time.process_time()
        return found


def new_run(game: Game, algorithm: str, steps: int, judge: Judge) -> Run[ppo.PpoOracle]:
    """With the default settings, but always with a judge and a sampled payoff table."""
    phase = min(steps // 16, 800_000)
    settings = Settings(algorithm=algorithm, members=1000, seed=SEED)
    budgets = PpoSettings(steps, phase, 0.0, max(1024 * phase // 800_000, 32), judge)
    sampled = TimedEvaluator(game.simulator(CPU), judge, budgets.table_episodes, Clock())
    with mock.patch.object(ppo, "evaluator_for", return_value=sampled):
        return ppo_run(game, settings, budgets, (), CPU, Clock())


def trained_policy(game: Game, path: Path) -> Policy:
    """The last self-play member of `global_plus`. One network has an exact value in all these games."""
    if not path.exists():
        run = new_run(game, "global_plus", POLICY_STEPS, Judge("custom", 1000))
        list(run.rounds())
        stored = StoredNetworks.of([run.oracle.members[-2]], run.oracle.simulator.encoding)
        safetensors.numpy.save_file(stored.parameters, path)
    return StoredNetworks(ARCHITECTURE, safetensors.numpy.load_file(path)).unpack(CPU)[0]


def exact_curve(game: Game, run: Run[ppo.PpoOracle]) -> list[float]:
    """PE at each point or, with no sequence form, the latest self-play member's exploitability, which is no less."""
    members, values = run.oracle.members, []
    if not game.has(View.SEQUENCE_FORM):
        latest = (members[max(point.members - 2, 0)] for point in run.curve)
        return [measure(game, [member], Clock(), method=Method(exact=True)).value for member in latest]
    plans = Population(game.form)
    for point in run.curve:
        for member in members[len(plans.payoffs) : point.members]:
            plans.add(game.form.plans(member.tabulate(game).policies))
        values.append(plans.measure().value)
    return values


def whole_run(game: Game, algorithm: str, steps: str, check: str = "") -> None:
    def say(text: str) -> None:
        print(f"{game.name} {algorithm} {steps}: {text}", flush=True)

    def exactly(members: Sequence[Policy], mixtures: Profile | None = None) -> Measurement:
        return measure(game, members, Clock(), mixtures, Method(exact=True))

    run, began = new_run(game, algorithm, int(float(steps)), STANDARD), time.process_time()
    list(run.rounds())
    evaluator, scale = run.oracle.evaluator, game.units.scale
    assert isinstance(evaluator, TimedEvaluator)
    say(f"{time.process_time() - began:.0f} s, {evaluator.seconds:.0f} of them on judges and tables")
    say(f"curve {np.round([point.exploitability for point in run.curve], 3)} ± {run.curve[-1].stderr:.3f}")
    if check:
        say(f"exact curve {np.round(scale * np.array(exact_curve(game, run)), 3)}")
        say(f"last self-play member {scale * exactly([run.oracle.members[-2]]).value:.3f}")
        found = exactly(run.oracle.members, run.measurement.mixtures)
        say(f"mixture {scale * found.value:.3f} to {scale * (found.upper_bound or found.value):.3f}")


def main(folder: str, key: str, *works: str) -> None:
    game = named.load(GAMES[key], Clock())
    for work in works:
        if ":" in work:
            whole_run(game, *work.split(":"))
            continue
        policy = trained_policy(game, Path(folder) / f"{key}.safetensors")
        method = Method(exact=True) if work == "exact" else Method(judge=JUDGES[work], seed=JUDGE_SEED)
        began, found = time.process_time(), measure(game, [policy], Clock(), method=method)
        figure = f"{game.units.scale * found.value:.4f} ± {game.units.scale * found.stderr:.4f}"
        print(
            f"{key} {work}: {figure} in {time.process_time() - began:.0f} s, {found.judge_steps:,} steps",
            flush=True,
        )


if __name__ == "__main__":
    with one_thread():
        main(*sys.argv[1:])
