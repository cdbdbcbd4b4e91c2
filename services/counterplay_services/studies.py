"""Studies: sweeps over games, sizes, methods and seeds, cut into chunks that run as jobs of their own."""

import itertools
import math
import time

from counterplay_api import options
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1.portfolios_pb2 import PortfolioOptions, RunStudyRequest
from counterplay_api.v1.results_pb2 import Result, Study
from counterplay_api.v1.stored_pb2 import StudyChunk, Trial
from counterplay_engine.errors import choose
from counterplay_engine.games import generators
from counterplay_engine.games import spec as specs
from counterplay_services import portfolios
from counterplay_services.games import load_named
from counterplay_services.storage.library import Library
from counterplay_services.study_presets import PAPER_METHODS, PRESETS
from counterplay_services.work import Context, Work

MAX_OBSERVATIONS = 1_000_000
_CHUNKS = 100


def _complete(request: RunStudyRequest) -> None:
    options.settle(request)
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


def chunks(request: RunStudyRequest) -> list[tuple[str, StudyChunk]]:
    trials = []
    for family in request.games:
        for game, size, seed in _instances(family, request):
            common = {"game": game, "size": size, "seed": seed}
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
    return (
        2
        if actions == 3 and trial.rate >= 0.5 and trial.rate < 1
        else max(math.floor(trial.rate * actions + 1e-9), 1)
    )


def prepare_study_chunk(chunk: StudyChunk, library: Library) -> Work:
    def run(context: Context) -> Result:
        study = Study()
        for trial in chunk.trials:
            game = portfolios.as_matrix(load_named(trial.game, library, context)[0])
            for method in chunk.methods:
                context.clock().expired(len(study.observations) / len(chunk.trials) / len(chunk.methods))
                wanted = _options(method, 1, trial.seed)
                wanted.k, began = _size(trial, game.payoffs.shape[wanted.player - 1]), time.perf_counter()
                (point,) = portfolios.construct(game, wanted, context).portfolio.curve
                study.observations.add(
                    panel=trial.panel,
                    game=trial.game,
                    method=method,
                    seed=trial.seed,
                    x=trial.size or (wanted.k if trial.k else game.payoffs.shape[1]),
                    k=wanted.k,
                    value=point.cost,
                    lower_bound=point.lower_bound,
                    seconds=time.perf_counter() - began,
                )
        return Result(study=study)

    return Work("a chunk of a study", run)


def prepare_study(request: RunStudyRequest, library: Library) -> Work:
    _complete(request)
    lists = request.games, request.sizes, request.methods, [*request.k, *request.rates]
    if request.seeds * math.prod(map(len, lists)) > MAX_OBSERVATIONS:
        raise LimitExceeded(f"the study is past the limit of {MAX_OBSERVATIONS:,} measurements; split it")
    for method in request.methods:
        _options(method, 1, 0)
    methods = list(request.methods)

    def gather(context: Context) -> Result:
        parts = context.inputs()
        rows = sorted(
            (row for part in parts for row in part.study.observations),
            key=lambda row: (row.panel, row.x, row.seed, methods.index(row.method)),
        )
        swept = any(size for family in request.games for _, size, _ in _instances(family, request)[:1])
        study = Study(observations=rows, x_label="n" if swept or request.rates else "k", value_label="cost")
        return Result(study=study, seconds=sum(part.seconds for part in parts))

    return Work(request.preset or ", ".join(request.games), gather)
