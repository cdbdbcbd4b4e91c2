"""Building, compressing and evaluating portfolios."""

from dataclasses import replace

import numpy as np

from counterplay_api import arrays, options
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1 import results_pb2
from counterplay_api.v1.common_pb2 import Members
from counterplay_api.v1.portfolios_pb2 import ConstructRequest, EvaluateRequest, PortfolioOptions
from counterplay_api.v1.results_pb2 import Result
from counterplay_engine.clock import Clock
from counterplay_engine.games.game import Game, View
from counterplay_engine.games.sequence_form.checks import checked_policy
from counterplay_engine.games.sequence_form.rows import Rows
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios import compress, construct, evaluate
from counterplay_engine.portfolios.problem import Problem
from counterplay_services.portfolios.files import rows_in_file
from counterplay_services.portfolios.messages import put_evaluation, put_portfolio, request_from
from counterplay_services.solver import members
from counterplay_services.storage.games import GameStore, describe
from counterplay_services.work import Context, Work

_SMALL_CELLS = 2500  # a game and portfolio this small are evaluated at once
_SOLVING_SHARE = 0.5  # of an evaluation's time limit, for solving the game itself


def _problem(game: Game, player: int, clock: Clock) -> Problem:
    if not game.has(View.SEQUENCE_FORM):
        raise InvalidInput(f"{game.lacking(View.SEQUENCE_FORM)}, and compress that population")
    return Problem.of(game, player - 1, clock)


def _checked_rows(rows: Floats, game: Game, player: int, what: str) -> Floats:
    if rows.ndim != 2 or not 0 < len(rows) <= members.MAX_MEMBERS:
        raise InvalidInput(
            f"a {what} is a table of 1 to {members.MAX_MEMBERS:,} strategies, but this has shape {rows.shape}"
        )
    treeplex = game.form.treeplexes[player - 1]
    return np.array(
        [checked_policy(treeplex, row, f"row {i} of the {what}") for i, row in enumerate(rows, 1)]
    )


def _result(game: Game, portfolio: construct.Portfolio, player: int) -> Result:
    result = Result(game=describe(game))
    put_portfolio(result.portfolio, portfolio, player, game)
    return result


def _compressed(
    game: Game,
    population: compress.Population,
    wanted: PortfolioOptions,
    game_store: GameStore,
    context: Context,
) -> Result:
    found = compress.compress(game, wanted.player - 1, population, request_from(wanted), context.clock())
    result = _result(found.game, found.portfolio, wanted.player)
    if found.game is not game:
        result.game.ref.CopyFrom(game_store.put(found.game))
    return result


def _given_population(request: ConstructRequest, game: Game) -> compress.Population:
    policies = payoffs = None
    if request.HasField("population"):
        policies = _checked_rows(arrays.get(request.population), game, request.options.player, "population")
    if request.HasField("population_payoffs"):
        payoffs = arrays.get(request.population_payoffs).astype(float)
    elif request.empirical:  # the game is itself the sampled table
        payoffs = game.matrix.payoffs
    return compress.Population(None if policies is None else lambda: policies, payoffs, request.empirical)


def check_compression(wanted: PortfolioOptions, game: Game) -> str:
    """The name of the method that will compress a population of this game."""
    request = request_from(wanted)
    return compress.plan(game, wanted.player - 1, request).method


def prepare_portfolio(request: ConstructRequest, game_store: GameStore) -> Work:
    wanted, game = request.options, game_store.get(request.game)
    if request.HasField("population") or request.HasField("population_payoffs") or request.empirical:
        method, population = check_compression(wanted, game), _given_population(request, game)
        return Work(
            f"{game.name}, {method}",
            lambda context: _compressed(game, population, wanted, game_store, context),
        )

    unchecked = request_from(wanted)
    checked = construct.checked(_problem(game, wanted.player, Clock()), unchecked)

    def run(context: Context) -> Result:
        game.prepare(context.clock())
        problem = _problem(game, wanted.player, context.clock())
        return _result(game, construct.construct(problem, checked, context.clock()), wanted.player)

    return Work(f"{game.name}, {checked.method}", run)


def _trained_policies(population: results_pb2.Population, game: Game, seat: int) -> Floats:
    count = population.payoffs.shape[0]
    if not game.has_infoset_table and count * game.policy_lengths[seat] > construct.MAX_PROBABILITIES:
        raise LimitExceeded(
            f"{count} policies of {game.name} are past the limit of {construct.MAX_PROBABILITIES:,} "
            "probabilities; compress the payoff table, with the method optimal"
        )
    if not population.HasField("first_members"):
        return np.array(
            [pair[seat] for pair in members.as_vectors(Members(networks=population.networks), game)]
        )
    stored = (population.first_members, population.second_members)[seat]
    rows = Rows(*map(arrays.get, (stored.start, stored.column, stored.value)))
    return np.asarray(rows.to_scipy(game.policy_lengths[seat]).toarray())


def prepare_compress(wanted: PortfolioOptions, game_store: GameStore) -> Work:
    """A portfolio of the members that the job before this one trained."""

    def run(context: Context) -> Result:
        (trained,) = context.inputs()
        game, payoffs = game_store.get(trained.game.ref), arrays.get(trained.population.payoffs).astype(float)
        request = request_from(wanted)
        seat = wanted.player - 1
        if wanted.k > len(payoffs) and not compress.needs_policies(compress.plan(game, seat, request)):
            wanted.k = len(payoffs)  # the run reached its target with fewer members
        population = compress.Population(
            lambda: _trained_policies(trained.population, game, seat),
            payoffs,
            trained.population.table_episodes > 0,
        )
        result = _compressed(game, population, wanted, game_store, context)
        if not result.game.HasField("ref"):
            result.game.ref.CopyFrom(trained.game.ref)
        return result

    return Work(wanted.method, run)


def prepare_evaluate(request: EvaluateRequest, game_store: GameStore) -> Work:
    game = game_store.get(request.game)
    # A portfolio's own file may say whom it is for, so it is read before the player gets a default.
    in_file = rows_in_file(request, game) if request.HasField("file") else None
    player = options.settle(request).player
    problem = _problem(game, player, Clock())
    utility = evaluate.checked_utility(problem, request.utility)
    rows = np.atleast_2d(arrays.get(request.strategies)) if in_file is None else in_file
    portfolio = _checked_rows(rows, game, player, "portfolio")

    def run(context: Context) -> Result:
        game.prepare(context.clock())
        clock = context.clock(request.time_limit)
        timed = replace(problem, clock=clock, solve_seconds=_SOLVING_SHARE * request.time_limit)
        result = Result(game=describe(game))
        put_evaluation(result.evaluation, evaluate.evaluate(timed, portfolio, clock, utility), player, game)
        return result

    small = game.has(View.MATRIX) and game.matrix.payoffs.size + portfolio.size <= _SMALL_CELLS
    return Work(f"{game.name}, {utility}", run, small and utility in ("pessimistic", "optimistic"))
