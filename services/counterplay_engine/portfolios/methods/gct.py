"""The GCT family. `gct` and `gct_clip` serve trees as well as matrices."""

from counterplay_engine.clock import Clock
from counterplay_engine.portfolios import transformations
from counterplay_engine.portfolios.problem import Found, Problem, Settings
from counterplay_engine.portfolios.trees.problem import TreeProblem


def gct(problem: Problem | TreeProblem, k: int, settings: Settings, clock: Clock) -> Found:
    return Found(transformations.gct(problem.game, problem.equilibrium, k, settings, clock))


def gct_clip(problem: Problem | TreeProblem, k: int, settings: Settings, clock: Clock) -> Found:
    return gct(problem, k, settings.clipped(), clock)


def random_gradient(problem: Problem, k: int, settings: Settings, clock: Clock) -> Found:
    return Found(transformations.random_gradient(problem.game, problem.equilibrium, k, settings))
