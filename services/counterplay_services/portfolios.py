"""The Portfolios service."""

from collections.abc import Iterable

import numpy as np

from counterplay_api import arrays, options, streams
from counterplay_api.errors import InvalidInput
from counterplay_api.v1 import results_pb2
from counterplay_api.v1.jobs_pb2 import Outcome
from counterplay_api.v1.portfolios_pb2 import (
    ConstructRequest,
    EvaluateRequest,
    PortfolioOptions,
    RunStudyRequest,
)
from counterplay_api.v1.results_pb2 import Result
from counterplay_engine.errors import choose
from counterplay_engine.games.game import Game
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.policies import checked_policy
from counterplay_engine.games.treeplex import Treeplex
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios import transformations
from counterplay_engine.portfolios.evaluate import UTILITIES, Evaluation, evaluate
from counterplay_engine.portfolios.methods import METHODS
from counterplay_engine.portfolios.problem import CLOSE, Problem, Settings
from counterplay_services.desk import Servicer
from counterplay_services.games import read_file
from counterplay_services.storage.library import Library, describe
from counterplay_services.work import Context, Work

_SMALL_CELLS = 2500


def as_matrix(game: Game) -> MatrixGame:
    if not isinstance(game, MatrixGame):
        raise InvalidInput(f"{game.name} is a tree, and portfolios need a matrix; try normal_form(game=...)")
    return game


def _put_evaluation(
    message: results_pb2.Evaluation, evaluation: Evaluation, utility: str, game: Game
) -> None:
    message.cost, message.utility, message.kind = game.units.scale * evaluation.cost, utility, "exact"
    arrays.put(message.strategy, evaluation.strategy)
    arrays.put(message.response, evaluation.response)


def check_options(wanted: PortfolioOptions) -> None:
    options.settle(wanted)
    choose("method", wanted.method, METHODS)
    choose("normalisation", wanted.normalisation, transformations.NORMALISATIONS)
    choose("grounding", wanted.grounding, transformations.GROUNDINGS)
    if not (wanted.HasField("k") or wanted.HasField("max_cost") or wanted.curve):
        raise InvalidInput("give k, the portfolio's size, or max_cost, the largest acceptable cost")


def _check_size(k: int, actions: int, player: int) -> None:
    if k > actions:
        raise InvalidInput(f"k = {k}, but player {player} has only {actions} actions")


def construct(game: MatrixGame, wanted: PortfolioOptions, context: Context) -> Result:
    scale, max_cost = game.units.scale, options.given(wanted, "max_cost")
    settings = Settings(
        seed=wanted.seed,
        normalisation=wanted.normalisation,
        gradients=wanted.gradients,
        scale=wanted.scale,
        grounding=wanted.grounding,
        grounding_epsilon=wanted.grounding_epsilon / scale,
    )
    problem = Problem.of(game, wanted.player - 1)
    _check_size(wanted.k, problem.payoffs.shape[1], wanted.player)
    largest = wanted.k or problem.payoffs.shape[1]
    result = Result(game=describe(game))
    message = result.portfolio
    for k in range(1 if wanted.curve or max_cost is not None else largest, largest + 1):
        found = METHODS[wanted.method](problem, k, settings, context.clock(wanted.time_limit))
        evaluation = evaluate(problem, found.portfolio, context.clock())
        message.curve.add(
            k=k, cost=scale * evaluation.cost, lower_bound=scale * min(found.lower_bound, evaluation.cost)
        )
        # With no size given, a curve ends where the cost reaches 0.
        enough = max_cost if max_cost is not None else -np.inf if wanted.k else 0.0
        if evaluation.cost <= enough / scale + CLOSE:
            break
    else:
        if max_cost is not None:
            raise InvalidInput(
                f"{wanted.method} found no portfolio of up to {largest} strategies that costs at most "
                f"{max_cost:g}; the last cost {scale * evaluation.cost:.6g}. Allow a larger size or cost"
            )
    arrays.put(message.strategies, found.portfolio)
    _put_evaluation(message.evaluation, evaluation, "pessimistic", game)
    message.lower_bound, message.optimal = (
        message.curve[-1].lower_bound,
        evaluation.cost <= found.lower_bound + CLOSE,
    )
    message.margin, message.method, message.evaluation.player = (
        scale * found.margin,
        wanted.method,
        wanted.player,
    )
    return result


def prepare_portfolio(request: ConstructRequest, library: Library) -> Work:
    wanted, game = request.options, as_matrix(library.get(request.game))
    check_options(wanted)
    _check_size(wanted.k, game.payoffs.shape[wanted.player - 1], wanted.player)

    def run(context: Context) -> Result:
        return construct(game, wanted, context)

    return Work(f"{game.name}, {wanted.method}", run)


def prepare_compress(wanted: PortfolioOptions, library: Library) -> Work:
    check_options(wanted)

    def run(context: Context) -> Result:
        (trained,) = context.inputs()
        table = arrays.get(trained.population.payoffs).astype(float)
        game = MatrixGame(table, f"the population's payoff table in {trained.game.name}")
        if wanted.k > len(table):  # the run reached its target with fewer members
            wanted.k = len(table)
        result = construct(game, wanted, context)
        result.game.ref.CopyFrom(library.put(game))
        return result

    return Work(wanted.method, run)


def _given_portfolio(request: EvaluateRequest, game: MatrixGame) -> Floats:
    seat = request.player - 1
    if request.HasField("file"):
        table = as_matrix(read_file(request.file))
        rows, given, wanted = table.payoffs, list(table.labels[1]), list(game.labels[seat])
        if given and wanted and given != wanted:
            if sorted(given) != sorted(wanted) or len(set(given)) < len(given):
                raise InvalidInput(
                    f"{table.name}: the columns' labels are not player {request.player}'s actions"
                )
            rows = rows[:, np.argsort(given)[np.argsort(np.argsort(wanted))]]
    else:
        rows = np.atleast_2d(arrays.get(request.strategies))
    if rows.ndim != 2 or not 0 < len(rows) <= 5000:
        raise InvalidInput(
            f"a portfolio is a table of 1 to 5,000 strategies, but this has shape {rows.shape}"
        )
    treeplex = Treeplex.simplex(game.payoffs.shape[seat])
    return np.array(
        [checked_policy(treeplex, row, f"row {i} of the portfolio") for i, row in enumerate(rows, 1)]
    )


def prepare_evaluate(request: EvaluateRequest, library: Library) -> Work:
    options.settle(request)
    game = as_matrix(library.get(request.game))
    choose("utility", request.utility, UTILITIES)
    portfolio = _given_portfolio(request, game)

    def run(context: Context) -> Result:
        evaluation = evaluate(
            Problem.of(game, request.player - 1), portfolio, context.clock(), request.utility
        )
        result = Result(game=describe(game))
        result.evaluation.player = request.player
        _put_evaluation(result.evaluation, evaluation, request.utility, game)
        return result

    small = game.payoffs.size + portfolio.size <= _SMALL_CELLS and request.utility in (
        "pessimistic",
        "optimistic",
    )
    return Work(f"{game.name}, {request.utility}", run, small)


class PortfoliosServicer(Servicer):
    def Construct(self, request: ConstructRequest) -> Outcome:
        return self.desk.accept("portfolio", request)

    def Evaluate(self, pieces: Iterable[EvaluateRequest]) -> Outcome:
        return self.desk.accept("evaluate", streams.merge(pieces, streams.MAX_UPLOAD_BYTES))

    def RunStudy(self, request: RunStudyRequest) -> Outcome:
        from counterplay_services import studies

        title = studies.prepare_study(request, self.desk.library).title
        return Outcome(job=self.desk.board.submit("study", request, title, parts=studies.chunks(request)))
