"""A study as a whole: its defaults and limits, its parts, and the gathering of their measurements."""

import math
from collections.abc import Sequence
from typing import Any

from counterplay_api import options
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1.portfolios_pb2 import RunStudyRequest
from counterplay_api.v1.results_pb2 import Result, Study
from counterplay_engine.errors import choose
from counterplay_services.storage.games import GameStore
from counterplay_services.studies import portfolios, training
from counterplay_services.studies.instances import instances
from counterplay_services.studies.presets import PAPER_METHODS, PRESETS
from counterplay_services.work import Context, Step, Work

MAX_OBSERVATIONS = 1_000_000
MAX_RUNS = 1000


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


def _check_size(request: RunStudyRequest) -> None:
    methods, portfolio_sizes = [*request.methods, *request.algorithms], [*request.k, *request.rates] or [0]
    swept: tuple[Any, ...] = request.games, request.sizes, methods, portfolio_sizes
    limit, unit = (MAX_RUNS, "runs") if request.algorithms else (MAX_OBSERVATIONS, "measurements")
    if request.seeds * math.prod(map(len, swept)) > limit:
        raise LimitExceeded(f"the study is past the limit of {limit:,} {unit}; split it")


def _parts(request: RunStudyRequest) -> list[Step]:
    parts = training.runs(request) if request.algorithms else portfolios.chunks(request)
    if not parts:
        raise InvalidInput("the study has nothing to run: each k is past each size, or rps has no odd size")
    return parts


def _gather(request: RunStudyRequest, parts: Sequence[Study]) -> Study:
    methods = [*request.methods, *request.algorithms]
    sweeps_size = any(found.size for family in request.games for found in instances(family, request)[:1])
    rows = []
    for part in parts:
        for row in part.observations:
            # A part that was stored in format 1 names no axis in its rows.
            row.axis = row.axis or part.x_label or ("n" if sweeps_size or request.rates else "k")
            rows.append(row)
    rows.sort(key=lambda row: (row.panel, row.axis, row.x, row.seed, methods.index(row.method)))
    axes = {row.axis for row in rows}
    study = Study(observations=rows, x_label=axes.pop() if len(axes) == 1 else "x", value_label="cost")
    if request.algorithms:
        estimated = any(row.kind == "estimate" or row.stderr for row in rows)
        study.value_label = "exploitability (at least)" if estimated else "exploitability"
        if any(row.kind == "upper_bound" for row in rows):
            study.value_label = "exploitability (mixed kinds)"
    return study


def prepare_study(request: RunStudyRequest, game_store: GameStore) -> Work:
    _complete(request)
    _check_size(request)
    for method in request.methods:
        portfolios.method_options(method, k=1, seed=0)

    def gather(context: Context) -> Result:
        results = context.inputs()
        study = _gather(request, [result.study for result in results])
        return Result(study=study, seconds=sum(result.seconds for result in results))

    return Work(request.preset or ", ".join(request.games), gather, parts=lambda: _parts(request))
