"""The Portfolios service."""

from typing import Any

import numpy as np

from counterplay_api import arrays, options
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1 import results_pb2
from counterplay_api.v1.portfolios_pb2 import (
    ConstructRequest,
    EvaluateRequest,
    PortfolioOptions,
)
from counterplay_api.v1.results_pb2 import Result
from counterplay_engine.errors import choose
from counterplay_engine.games.game import Game
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.sequence_form.checks import checked_policy
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios import transformations
from counterplay_engine.portfolios.evaluate import Evaluation
from counterplay_engine.portfolios.problem import CLOSE, Settings
from counterplay_services.portfolios import compression
from counterplay_services.portfolios.families import MATRIX, TREE, family_of, problem_of
from counterplay_services.portfolios.files import rows_in_file
from counterplay_services.solver.members import MAX_MEMBERS
from counterplay_services.storage.games import GameStore, describe
from counterplay_services.work import Context, Work

MAX_PROBABILITIES = 100_000_000
_SMALL_CELLS = 2500
_LONGEST_TREE_CURVE = 16  # where k is not given


def _put_evaluation(
    message: results_pb2.Evaluation, found: Evaluation, utility: str, player: int, game: Game
) -> None:
    message.cost, message.kind = game.units.scale * found.cost, found.kind
    message.utility, message.player = utility, player
    arrays.put(message.strategy, found.strategy)
    arrays.put(message.response, found.response)


def _treeplex(game: Game, player: int) -> Treeplex:
    if isinstance(game, MatrixGame):
        return Treeplex.simplex(game.payoffs.shape[player - 1])
    return game.form.treeplexes[player - 1]


def check_options(wanted: PortfolioOptions) -> None:
    """The checks that need no game."""
    options.settle(wanted)
    choose("method", wanted.method or MATRIX.method, {**MATRIX.methods, **TREE.methods})
    choose("normalisation", wanted.normalisation, transformations.NORMALISATIONS)
    choose("grounding", wanted.grounding, transformations.GROUNDINGS)
    if not (wanted.HasField("k") or wanted.HasField("max_cost") or wanted.curve):
        raise InvalidInput("give k, the portfolio's size, or max_cost, the largest acceptable cost")


def fit_options(wanted: PortfolioOptions, game: Game, compressing: bool = False) -> None:
    check_options(wanted)
    family = family_of(game)
    wanted.method = wanted.method or (
        "population_mixtures" if compressing and family is TREE else family.method
    )
    choose(f"method for a {'tree' if family is TREE else 'matrix'}", wanted.method, family.methods)
    actions = _treeplex(game, wanted.player).sequences - 1
    if family is MATRIX and wanted.k > actions:
        raise InvalidInput(f"k = {wanted.k}, but player {wanted.player} has only {actions} actions")
    if wanted.k * actions > MAX_PROBABILITIES:
        raise LimitExceeded(f"k = {wanted.k} is past the limit of {MAX_PROBABILITIES:,} probabilities in all")


def construct(game: Game, problem: Any, wanted: PortfolioOptions, context: Context) -> Result:
    family, scale, max_cost = family_of(game), game.units.scale, options.given(wanted, "max_cost")
    settings = Settings(
        seed=wanted.seed,
        normalisation=wanted.normalisation,
        gradients=wanted.gradients,
        scale=wanted.scale,
        grounding=wanted.grounding,
        grounding_epsilon=wanted.grounding_epsilon / scale,
    )
    largest = wanted.k or (_LONGEST_TREE_CURVE if family is TREE else problem.payoffs.shape[1])
    result = Result(game=describe(game))
    message = result.portfolio
    for k in range(1 if wanted.curve or max_cost is not None else largest, largest + 1):
        found = family.methods[wanted.method](problem, k, settings, context.clock(wanted.time_limit))
        evaluation = family.evaluate(problem, found.portfolio, context.clock(), family.utility)
        bound = min(found.lower_bound, evaluation.cost)
        message.curve.add(k=k, cost=scale * evaluation.cost, lower_bound=scale * bound)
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
    _put_evaluation(message.evaluation, evaluation, family.utility, wanted.player, game)
    message.lower_bound, message.margin, message.method = scale * bound, scale * found.margin, wanted.method
    message.optimal = evaluation.kind == "exact" and evaluation.cost <= bound + CLOSE
    return result


def _construct_once(
    game: Game, wanted: PortfolioOptions, population: Floats | None, context: Context
) -> Result:
    return construct(
        game, problem_of(game, wanted.player, context.clock(), population, wanted.seed), wanted, context
    )


def _mark_empirical(result: Result) -> None:
    """Optimal on a sampled table says nothing certain of the game."""
    result.portfolio.evaluation.kind, result.portfolio.optimal = "empirical", False


def _checked_rows(rows: Floats, game: Game, player: int, what: str) -> Floats:
    if rows.ndim != 2 or not 0 < len(rows) <= MAX_MEMBERS:
        raise InvalidInput(
            f"a {what} is a table of 1 to {MAX_MEMBERS:,} strategies, but this has shape {rows.shape}"
        )
    treeplex = _treeplex(game, player)
    return np.array(
        [checked_policy(treeplex, row, f"row {i} of the {what}") for i, row in enumerate(rows, 1)]
    )


def prepare_portfolio(request: ConstructRequest, game_store: GameStore) -> Work:
    wanted, game, population = request.options, game_store.get(request.game), None
    fit_options(wanted, game, request.HasField("population"))
    if request.HasField("population"):
        population = _checked_rows(arrays.get(request.population), game, wanted.player, "population")

    def run(context: Context) -> Result:
        result = _construct_once(game, wanted, population, context)
        if request.empirical:
            _mark_empirical(result)
        return result

    return Work(f"{game.name}, {wanted.method}", run)


def _stays_in_tree(wanted: PortfolioOptions, game: Game) -> bool:
    return isinstance(game, TreeGame) and (wanted.method or TREE.method) in TREE.methods


def check_compression(wanted: PortfolioOptions, game: Game) -> None:
    check_options(wanted)
    if _stays_in_tree(wanted, game):
        fit_options(wanted, game, compressing=True)
    else:
        choose("method for a payoff table", wanted.method or MATRIX.method, MATRIX.methods)


def prepare_compress(wanted: PortfolioOptions, game_store: GameStore) -> Work:
    def run(context: Context) -> Result:
        (trained,) = context.inputs()
        game, ref, population = game_store.get(trained.game.ref), trained.game.ref, None
        if isinstance(game, TreeGame) and _stays_in_tree(wanted, game):
            population = compression.policies_of(trained.population, game, wanted.player - 1)
        else:
            table = arrays.get(trained.population.payoffs).astype(float)
            game = MatrixGame(table, f"the population's payoff table in {trained.game.name}")
            ref = game_store.put(game)
            if wanted.k > len(table):  # the run reached its target with fewer members
                wanted.k = len(table)
        fit_options(wanted, game, compressing=True)
        result = _construct_once(game, wanted, population, context)
        result.game.ref.CopyFrom(ref)
        if trained.population.table_episodes:
            _mark_empirical(result)
        return result

    return Work(wanted.method, run)


def prepare_evaluate(request: EvaluateRequest, game_store: GameStore) -> Work:
    options.settle(request)
    game = game_store.get(request.game)
    family, player = family_of(game), request.player
    utility = request.utility or family.utility
    choose("utility", utility, family.utilities)
    rows = (
        rows_in_file(request, game)
        if request.HasField("file")
        else np.atleast_2d(arrays.get(request.strategies))
    )
    portfolio = _checked_rows(rows, game, player, "portfolio")

    def run(context: Context) -> Result:
        found = family.evaluate(
            problem_of(game, player, context.clock()), portfolio, context.clock(), utility
        )
        result = Result(game=describe(game))
        _put_evaluation(result.evaluation, found, utility, player, game)
        return result

    small = isinstance(game, MatrixGame) and game.payoffs.size + portfolio.size <= _SMALL_CELLS
    return Work(f"{game.name}, {utility}", run, small and utility in ("pessimistic", "optimistic"))
