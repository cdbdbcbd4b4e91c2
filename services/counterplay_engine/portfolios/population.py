"""The population that a portfolio in a tree is made from: the caller's, or one from a default training run."""

from typing import NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.hull import Hull
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios.problem import Problem
from counterplay_engine.training.defaults import default_population


class Members(NamedTuple):
    """The restricted player's side of a population."""

    plans: Floats  # (members, sequences)
    mixture: Floats  # the least exploitable one


class PopulationSource:
    """Serves one request. A run that its time limit cut short is thus never reused by another."""

    def __init__(self, given: Floats | None = None, seed: int = 0) -> None:
        """`given` is the restricted player's policies: (members, policy length)."""
        self._given, self._seed = given, seed
        self._members: Members | None = None

    @property
    def is_given(self) -> bool:
        return self._given is not None

    def members(self, problem: Problem, clock: Clock) -> Members:
        if self._members is None:
            self._members = (
                self._train(problem, clock) if self._given is None else _measured(problem, self._given)
            )
        return self._members

    def _train(self, problem: Problem, clock: Clock) -> Members:
        population = default_population(problem.game, self._seed, clock)
        plans = population.plans[problem.seat]
        return Members(
            np.array([plans[member] for member in range(len(plans))]),
            population.hulls[problem.seat].optimum.mixture,
        )


def _measured(problem: Problem, policies: Floats) -> Members:
    plans, hull = problem.plans(policies), Hull(problem.free)
    hull.extend(problem.form.gradient(0, plan) for plan in plans)
    return Members(plans, hull.optimum.mixture)
