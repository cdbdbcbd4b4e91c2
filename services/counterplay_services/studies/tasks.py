"""Studies: sweeps over games, sizes, methods and seeds, cut into chunks that run as jobs of their own."""

import itertools
import math
import time
from typing import Any

from counterplay_api import options
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1.portfolios_pb2 import PortfolioOptions, RunStudyRequest
from counterplay_api.v1.results_pb2 import Result, Study
from counterplay_api.v1.stored_pb2 import StudyChunk, Trial
from counterplay_engine.errors import choose
from counterplay_engine.games.game import View
from counterplay_engine.games.sources import generators
from counterplay_engine.games.sources import spec as specs
from counterplay_services.games.tasks import load_named
from counterplay_services.jobs.manager import Step
from counterplay_services.portfolios import tasks as portfolios
from counterplay_services.portfolios.families import problem_of
from counterplay_services.storage.games import GameStore, describe
from counterplay_services.studies.presets import PAPER_METHODS, PRESETS
from counterplay_services.work import Context, Work

MAX_OBSERVATIONS = 1_000_000
MAX_RUNS = 1000
_CHUNKS = 100


def _complete(request: RunStudyRequest) -> None:
    options.settle(request)
    if request.algorithms:
        if request.preset or request.methods or request.k or request.rates:
            raise InvalidInput("a study compares either training algorithms or portfolio methods, not both")
        request.games.extend([] if request.games else ["leduc_poker"])
        request.sizes.extend([] if request.sizes else [10])
        request.seeds = request.seeds or 3
        return
    if request.steps or request.members:
        raise InvalidInput("steps and members are for a study of training algorithms; name some")
    fallback = RunStudyRequest(games=["random"], sizes=[10], rates=[0.3], methods=PAPER_METHODS, seeds=10)
    preset = choose("preset", request.preset, PRESETS) if request.preset else fallback
    for name in ("games", "sizes", "methods", *([] if request.k else ["rates"])):
        if not getattr(request, name):
            getattr(request, name).extend(getattr(preset, name))
    request.seeds = request.seeds or preset.seeds


def _options(method: str, k: int, seed: int) -> PortfolioOptions:
    name, arguments = specs.parse(method)
    wanted = options.fill_from_text(PortfolioOptions(method=name, k=k, seed=seed), arguments)
    portfolios.check_options(wanted)
    return wanted


def _instances(family: str, request: RunStudyRequest) -> list[tuple[str, int, int]]:
    """(game, size, seed). The size and seed go to a generator that takes them and was not given them."""
    name, fixed = specs.parse(family)
    open_keys = generators.defaults(name).keys() - fixed.keys() if name in generators.GENERATORS else set()
    sizes = [n for n in request.sizes if name != "rps" or n % 2] if "n" in open_keys else [0]
    instances = []
    for size, seed in itertools.product(sizes, range(request.seeds)):
        arguments = fixed | {key: str(v) for key, v in (("n", size), ("seed", seed)) if key in open_keys}
        instances.append(
            (f"{name}({','.join(map('='.join, arguments.items()))})".removesuffix("()"), size, seed)
        )
    return instances


def _runs(request: RunStudyRequest) -> list[Step]:
    from counterplay_services.studies.training import run_of

    trials = [
        Trial(panel=f"{family}, n = {size}" if size else family, game=game, seed=seed)
        for family in request.games
        for game, size, seed in _instances(family, request)
    ]
    return [("study_run", run_of(trial, name, request)) for trial in trials for name in request.algorithms]


def chunks(request: RunStudyRequest) -> list[Step]:
    if request.algorithms:
        return _runs(request)
    trials = []
    for family in request.games:
        for game, size, seed in _instances(family, request):
            common: dict[str, Any] = {"game": game, "size": size, "seed": seed}
            trials += [
                Trial(panel=f"{family}, k = {rate:g} n", rate=rate, **common) for rate in request.rates
            ]
            trials += [
                Trial(panel=f"{family}, k = {k}" if size else family, k=k, **common)
                for k in request.k
                if not size or k <= size
            ]
    if not trials:
        raise InvalidInput("the study has nothing to run: each k is past each size, or rps has no odd size")
    # Dealing the trials round gives each chunk the same mix of small and large games.
    count = min(_CHUNKS, len(trials))
    return [
        ("study_chunk", StudyChunk(trials=trials[i::count], methods=request.methods)) for i in range(count)
    ]


def _size(trial: Trial, actions: int) -> int:
    """The paper's rule, by which half of 3 is 2."""
    if trial.k:
        return trial.k
    if actions == 3 and 0.5 <= trial.rate < 1:
        return 2
    return max(math.floor(trial.rate * actions + 1e-9), 1)


def prepare_study_chunk(chunk: StudyChunk, game_store: GameStore) -> Work:
    def run(context: Context) -> Result:
        study = Study()
        for trial in chunk.trials:
            game, problems = load_named(trial.game, game_store, context)[0], {}
            if not trial.k and not game.has(View.MATRIX):
                raise InvalidInput(f"{game.name} is a tree, so give the portfolios' sizes as k, not as rates")
            for method in chunk.methods:
                context.clock().expired(len(study.observations) / len(chunk.trials) / len(chunk.methods))
                wanted = _options(method, 1, trial.seed)
                actions = describe(game).actions[wanted.player - 1] if game.has(View.MATRIX) else 0
                wanted.k, began = _size(trial, actions), time.perf_counter()
                portfolios.fit_options(wanted, game)
                if wanted.player not in problems:  # methods share the equilibrium, and any population
                    problems[wanted.player] = problem_of(
                        game, wanted.player, context.clock(), seed=trial.seed
                    )
                point = portfolios.construct(game, problems[wanted.player], wanted, context).portfolio.curve[
                    -1
                ]
                study.observations.add(
                    panel=trial.panel,
                    game=trial.game,
                    method=method,
                    seed=trial.seed,
                    x=trial.size or (wanted.k if trial.k else actions),
                    k=wanted.k,
                    value=point.cost,
                    lower_bound=point.lower_bound,
                    seconds=time.perf_counter() - began,
                )
        return Result(study=study)

    return Work("a chunk of a study", run)


def prepare_study(request: RunStudyRequest, game_store: GameStore) -> Work:
    _complete(request)
    methods = [*request.methods, *request.algorithms]
    lists: tuple[Any, ...] = request.games, request.sizes, methods, [*request.k, *request.rates] or [0]
    limit = MAX_RUNS if request.algorithms else MAX_OBSERVATIONS
    if request.seeds * math.prod(map(len, lists)) > limit:
        raise LimitExceeded(f"the study is past the limit of {limit:,} measurements; split it")
    for method in request.methods:
        _options(method, 1, 0)

    def gather(context: Context) -> Result:
        parts = context.inputs()
        rows = sorted(
            (row for part in parts for row in part.study.observations),
            key=lambda row: (row.panel, row.x, row.seed, methods.index(row.method)),
        )
        swept = any(size for family in request.games for _, size, _ in _instances(family, request)[:1])
        study = Study(observations=rows, x_label="n" if swept or request.rates else "k", value_label="cost")
        if request.algorithms:
            estimated = " (estimate)" if any(row.stderr for row in rows) else ""
            study.x_label, study.value_label = parts[0].study.x_label, f"exploitability{estimated}"
        return Result(study=study, seconds=sum(part.seconds for part in parts))

    return Work(request.preset or ", ".join(request.games), gather)
