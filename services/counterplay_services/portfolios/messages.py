"""The Portfolios service's messages, to and from the engine's types."""

from counterplay_api import arrays, options
from counterplay_api.v1 import results_pb2
from counterplay_api.v1.portfolios_pb2 import PortfolioOptions
from counterplay_engine.games.game import Game
from counterplay_engine.portfolios.construct import Portfolio, Request
from counterplay_engine.portfolios.evaluate import Evaluation
from counterplay_engine.portfolios.methods.base import Settings


def request_from(wanted: PortfolioOptions) -> Request:
    """Gives unset options their defaults, and makes the checks that need no game."""
    options.settle(wanted)
    settings = Settings(
        seed=wanted.seed,
        normalisation=wanted.normalisation,
        gradients=wanted.gradients,
        scale=wanted.scale,
        grounding=wanted.grounding,
        grounding_epsilon=wanted.grounding_epsilon,
    )
    k, max_cost = options.given(wanted, "k"), options.given(wanted, "max_cost")
    return Request(wanted.method, k, max_cost, wanted.curve, wanted.time_limit, settings)


def put_evaluation(message: results_pb2.Evaluation, evaluation: Evaluation, player: int, game: Game) -> None:
    message.cost, message.kind = game.units.scale * evaluation.cost, evaluation.kind
    message.utility, message.player = evaluation.utility, player
    arrays.put(message.strategy, evaluation.strategy)
    arrays.put(message.response, evaluation.response)


def put_portfolio(message: results_pb2.Portfolio, portfolio: Portfolio, player: int, game: Game) -> None:
    scale = game.units.scale
    arrays.put(message.strategies, portfolio.strategies)
    put_evaluation(message.evaluation, portfolio.evaluation, player, game)
    message.lower_bound, message.margin = scale * portfolio.lower_bound, scale * portfolio.margin
    message.method, message.optimal = portfolio.method, portfolio.optimal
    for point in portfolio.curve:
        message.curve.add(k=point.k, cost=scale * point.cost, lower_bound=scale * point.lower_bound)
