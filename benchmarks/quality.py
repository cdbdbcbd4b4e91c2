"""The neural quality tables. Each run is a resumable job, and each figure is appended to a file as it arrives.

python -m benchmarks.quality FOLDER TABLE...    runs what is missing; several processes can share a folder
python -m benchmarks.quality FOLDER             prints the means
"""

import json
import resource
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import filelock

import counterplay

GOOFSPIEL = "goofspiel(num_cards=13)"
MAIN = ("global_plus", "global")
BASELINES = (
    "psro",
    "psro:meta_solver=alpharank",
    "anytime",
    "neupl:meta_solver=alpharank",
    "psd:meta_solver=alpharank",
)
OTHERS = ("psro:meta_solver=uniform", "psro:meta_solver=prd", "mmd")
GLOBAL_ABLATIONS = (
    "exploitation_only",
    "random_selection",
    "no_regularisation",
    "exact_pe",
    "neighbour_search",
)
UNSEEN = [
    "goofspiel(num_cards=4,imp_info=True)",
    "oshi_zumo(coins=6,size=2,min_bid=1)",
    "battleship(board_width=2,board_height=2,ship_sizes=[1],ship_values=[1],num_shots=3,allow_repeated_shots=False)",
    "universal_poker(betting=limit,numRounds=2,blind=1 1,raiseSize=2 4,firstPlayer=1 1,"
    "maxRaises=3 3,numSuits=2,numRanks=4)",
]
PLUS_ABLATIONS = tuple(
    f"global_plus:ablation=no_{part}" for part in ("soap", "exploration", "magnet", "averaging", "response")
)


class Run(NamedTuple):
    game: str
    algorithm: str  # with at most one option, as name:key=value
    budgets: tuple[float, ...]  # the run is extended to each in turn
    seed: int
    strong: bool = False


def _runs(games: list[str], algorithms: tuple[str, ...], steps: float, seeds: range) -> list[Run]:
    return [Run(game, name, (steps,), seed) for seed in seeds for game in games for name in algorithms]


TABLES = {
    "goofspiel_long": [Run(GOOFSPIEL, name, (19.2e6, 76.8e6, 153.6e6), 0, strong=True) for name in MAIN],
    "goofspiel_seeds": _runs([GOOFSPIEL], MAIN, 19.2e6, range(1, 3)),
    "goofspiel_baselines": _runs([GOOFSPIEL], BASELINES, 19.2e6, range(1)),
    "poker": _runs(["leduc_poker", "liars_dice"], MAIN, 4e7, range(3))
    + _runs(["liars_dice"], ("psro",), 4e7, range(3)),
    "small": _runs(["kuhn_poker", "leduc_poker", "liars_dice"], MAIN + BASELINES + OTHERS, 1.6e6, range(1)),
    "goofspiel_5": _runs(["goofspiel(num_cards=5)"], MAIN + BASELINES + OTHERS, 8e5, range(1)),
    "ablations": _runs(
        ["leduc_poker"],
        (
            *MAIN,
            "global:diversity=0.03",
            *(f"global:ablation={a}" for a in GLOBAL_ABLATIONS),
            *PLUS_ABLATIONS,
        ),
        3.2e6,
        range(2),
    ),
    "goofspiel_ablations": _runs([GOOFSPIEL], ("global_plus", *PLUS_ABLATIONS), 4.8e6, range(3)),
    "unseen": _runs(UNSEEN, MAIN, 3.2e6, range(3)),
}


def measure(client: counterplay.Client, run: Run) -> Iterator[dict[str, Any]]:
    name, _, option = run.algorithm.partition(":")
    options = (
        {key: float(text) if text[0].isdigit() else text for key, text in [option.split("=")]}
        if option
        else {}
    )
    game, spent = client.game(run.game), time.process_time()
    job = client.train(
        game, algorithm=name, steps=run.budgets[0], seed=run.seed, request_id=repr(run), **options
    )
    populations = []
    for steps in run.budgets:
        if job.curve and job.curve[-1].steps > steps:
            continue
        populations.append(
            (
                steps,
                population := job.resume(steps=int(steps)).result()
                if job.state not in ("queued", "running")
                else job.result(),
            )
        )
        yield {
            "steps": steps,
            "pe": population.exploitability.value,
            "stderr": population.exploitability.stderr,
            "meta": population.meta_exploitability,
            "seconds": population.curve[-1].seconds,
            "cpu_seconds": time.process_time() - spent,
            "peak_gib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20,
        }
    for steps, population in populations if run.strong else ():
        mixtures = population.exploitability.mixtures
        judged = client.population_exploitability(game, population, mixtures=mixtures, judge="strong")
        yield {"steps": steps, "strong": judged.value}


def fill(folder: Path, runs: list[Run]) -> None:
    with counterplay.connect(home=folder) as client:
        for run in runs:
            mark = folder / "-".join(map(str, run[:4]))
            try:
                with filelock.FileLock(f"{mark}.lock", timeout=0):
                    if mark.exists():
                        continue
                    for figures in measure(client, run):
                        with (folder / "figures.jsonl").open("a") as file:
                            print(
                                json.dumps(
                                    {
                                        "game": run.game,
                                        "algorithm": run.algorithm,
                                        "seed": run.seed,
                                        **figures,
                                    }
                                ),
                                file=file,
                            )
                    mark.touch()
            except filelock.Timeout:
                continue


def summarise(folder: Path) -> None:
    cells: dict[Any, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for row in map(json.loads, (folder / "figures.jsonl").read_text().splitlines()):
        place, seed = (row.pop("game"), row.pop("steps"), row.pop("algorithm")), row.pop("seed")
        for name, figure in row.items():
            if figure is not None:
                cells[place][name][seed] = figure
    for (game, steps, algorithm), figures in sorted(cells.items()):
        means = (f"{name} {statistics.fmean(by_seed.values()):.4g}" for name, by_seed in figures.items())
        print(game, f"{steps / 1e6:g}M", algorithm, [round(pe, 3) for pe in figures["pe"].values()], *means)


if __name__ == "__main__":
    home, *tables = sys.argv[1:]
    if tables:
        Path(home).mkdir(parents=True, exist_ok=True)
        fill(Path(home), [run for table in tables for run in TABLES[table]])
    else:
        summarise(Path(home))
