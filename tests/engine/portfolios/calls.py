"""The engine's portfolio calls, with costs in the game's units."""

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.games.game import Game
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.sources import named
from counterplay_engine.portfolios import construct, evaluate
from counterplay_engine.portfolios.methods.base import Settings
from counterplay_engine.portfolios.problem import Problem


def problem_of(source, player=2):
    if isinstance(source, str):
        source = named.load(source, Clock())
    return Problem.of(
        source if isinstance(source, Game) else MatrixGame(np.array(source, float)), player - 1, Clock()
    )


def request(k=None, method="", max_cost=None, time_limit=20, gradients=10_000):
    return construct.Request(
        method, k, max_cost, False, time_limit, Settings(0, "length", gradients, 0.3, "nash", 0.0)
    )


def evaluated(source, portfolio, utility="", player=2, seconds=60):
    problem = problem_of(source, player)
    found = evaluate.evaluate(problem, np.array(portfolio, float), Clock(seconds), utility)
    return found._replace(cost=problem.scale * found.cost)


def built(source, k=None, method="", **options):
    """The portfolio, its cost and its lower bound."""
    problem = problem_of(source)
    found = construct.construct(problem, request(k, method, **options), Clock())
    return found, problem.scale * found.evaluation.cost, problem.scale * found.lower_bound
