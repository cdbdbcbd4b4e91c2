"""The GCT family in a matrix game."""

from counterplay_engine.clock import Clock
from counterplay_engine.portfolios import transformations
from counterplay_engine.portfolios.problem import Found, Problem, Settings


def gct(problem: Problem, k: int, settings: Settings, clock: Clock) -> Found:
    return Found(transformations.gct(problem.game, problem.equilibrium, k, settings, clock))


def gct_clip(problem: Problem, k: int, settings: Settings, clock: Clock) -> Found:
    return gct(problem, k, settings.clipped(), clock)


def random_gradient(problem: Problem, k: int, settings: Settings, clock: Clock) -> Found:
    return Found(transformations.random_gradient(problem.game, problem.equilibrium, k, settings))
