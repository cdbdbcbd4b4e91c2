"""Compressing a population, in the game's tree or on the population's payoff table."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError
from counterplay_engine.games.game import Game, View
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios.construct import Portfolio, Request, checked, construct
from counterplay_engine.portfolios.methods.registry import MATRIX_METHODS, METHODS
from counterplay_engine.portfolios.problem import Problem


class Population(NamedTuple):
    policies: Callable[[], Floats] | None  # gives the restricted player's: (members, policy length)
    payoffs: Floats | None  # (members, members), in the game's units, if the population was trained
    is_sampled: bool = False  # whether that table comes from episodes


class Compression(NamedTuple):
    game: Game  # the one whose strategies the portfolio holds: the tree, or the payoff table
    portfolio: Portfolio


def plan(game: Game, seat: int, request: Request) -> Request:
    """The request with its method named, which settles where it runs. One that could use no population is refused."""
    has_tree = game.has(View.SEQUENCE_FORM) and not game.has(View.MATRIX)
    # In a native game, each member's policy takes tens of megabytes, so the payoff table is the default.
    method = request.method or ("population_mixtures" if game.has_infoset_table else "optimal")
    if has_tree and METHODS[method].takes_population:
        return checked(Problem.of(game, seat, Clock()), replace(request, method=method))
    if method not in MATRIX_METHODS:
        suited = [
            name for name, each in METHODS.items() if each.matrices or (has_tree and each.takes_population)
        ]
        raise InputError(
            f"{method} cannot compress a population in {game.name}; choose one of: {', '.join(suited)}"
        )
    return replace(request, method=method)


def needs_policies(planned: Request) -> bool:
    """Otherwise it needs the payoff table."""
    return METHODS[planned.method].takes_population


def compress(game: Game, seat: int, population: Population, request: Request, clock: Clock) -> Compression:
    request = plan(game, seat, request)
    if needs_policies(request):
        if population.policies is None:
            raise InputError(f"{request.method} needs the members' policies")
        return Compression(
            game, construct(Problem.of(game, seat, clock), request, clock, population.policies())
        )
    if population.payoffs is None:
        raise InputError(
            f"{request.method} works on a population's payoff table, so it needs a trained Population"
        )
    table = MatrixGame(population.payoffs, f"the population's payoff table in {game.name}")
    portfolio = construct(Problem.of(table, seat, clock), request, clock)
    if population.is_sampled:  # optimal on a sampled table says nothing certain of the game
        portfolio = portfolio._replace(
            evaluation=portfolio.evaluation._replace(kind="empirical"), optimal=False
        )
    return Compression(table, portfolio)
