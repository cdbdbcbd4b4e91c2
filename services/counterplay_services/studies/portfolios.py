"""Studies that compare portfolio methods. Their trials are cut into chunks, each of which is a job."""

import math
import time

from counterplay_api import options
from counterplay_api.errors import InvalidInput
from counterplay_api.v1.portfolios_pb2 import PortfolioOptions, RunStudyRequest
from counterplay_api.v1.results_pb2 import Result, Study
from counterplay_api.v1.stored_pb2 import StudyChunk, Trial
from counterplay_engine.games.game import View
from counterplay_engine.games.sources import spec as specs
from counterplay_engine.portfolios.construct import construct
from counterplay_engine.portfolios.problem import Problem
from counterplay_services.games.tasks import load_named
from counterplay_services.portfolios.messages import request_from
from counterplay_services.storage.games import GameStore, describe
from counterplay_services.studies.instances import instances
from counterplay_services.work import Context, Step, Work

_MAX_CHUNKS = 100  # enough to keep many workers busy, and few enough that queueing them costs little
_ROUNDING = 1e-9  # in floating point, 0.29 * 100 is just under 29


def method_options(method: str, k: int, seed: int) -> PortfolioOptions:
    name, arguments = specs.parse(method)
    wanted = options.fill_from_text(PortfolioOptions(method=name, k=k, seed=seed), arguments)
    request_from(wanted)
    return wanted


def chunks(request: RunStudyRequest) -> list[Step]:
    trials = []
    for family in request.games:
        for instance in instances(family, request):
            for rate in request.rates:
                trials.append(Trial(panel=f"{family}, k = {rate:g} n", rate=rate, **instance._asdict()))
            for k in request.k:
                if not instance.size:
                    trials.append(Trial(panel=family, k=k, **instance._asdict()))
                elif k <= instance.size:
                    trials.append(Trial(panel=f"{family}, k = {k}", k=k, **instance._asdict()))
    # Dealing the trials round gives each chunk the same mix of small and large games.
    count = min(_MAX_CHUNKS, len(trials))
    return [
        Step("study_chunk", StudyChunk(trials=trials[i::count], methods=request.methods))
        for i in range(count)
    ]


def _portfolio_size(trial: Trial, actions: int) -> int:
    """The paper's rule, by which half of 3 is 2."""
    if trial.k:
        return trial.k
    if actions == 3 and 0.5 <= trial.rate < 1:
        return 2
    return max(math.floor(trial.rate * actions + _ROUNDING), 1)


def prepare_study_chunk(chunk: StudyChunk, game_store: GameStore) -> Work:
    def run(context: Context) -> Result:
        study = Study()
        for trial in chunk.trials:
            game, problems = load_named(trial.game, game_store, context)[0], {}
            if not trial.k and not game.has(View.MATRIX):
                raise InvalidInput(f"{game.name} is a tree, so give the portfolios' sizes as k, not as rates")
            for method in chunk.methods:
                context.clock().expired(len(study.observations) / len(chunk.trials) / len(chunk.methods))
                wanted = method_options(method, 1, trial.seed)
                actions = describe(game).actions[wanted.player - 1] if game.has(View.MATRIX) else 0
                wanted.k, began = _portfolio_size(trial, actions), time.perf_counter()
                if wanted.player not in problems:  # methods share the equilibrium
                    problems[wanted.player] = Problem.of(game, wanted.player - 1, context.clock())
                portfolio = construct(problems[wanted.player], request_from(wanted), context.clock())
                axis, x = ("k", wanted.k) if trial.k and not trial.size else ("n", trial.size or actions)
                study.observations.add(
                    panel=trial.panel,
                    game=trial.game,
                    method=method,
                    seed=trial.seed,
                    axis=axis,
                    x=x,
                    k=wanted.k,
                    value=game.units.scale * portfolio.evaluation.cost,
                    kind=portfolio.evaluation.kind,
                    lower_bound=game.units.scale * portfolio.lower_bound,
                    seconds=time.perf_counter() - began,
                )
        return Result(study=study)

    return Work("a chunk of a study", run)
