"""Local search on the measured cost, over all policies or within a population."""

import os
from collections.abc import Callable, Collection

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios.problem import CLOSE, Found, Settings
from counterplay_engine.portfolios.trees.baselines import grown
from counterplay_engine.portfolios.trees.evaluate import by_algorithm
from counterplay_engine.portfolios.trees.problem import TreeMethod, TreeProblem

MODE = os.environ.get("MODE", "")
_MOVES = 600


class _Measured:
    def __init__(self, problem: TreeProblem, plans: Floats, clock: Clock) -> None:
        # Measured as it will be returned, since CFR+ magnifies even the rounding on the way to policies.
        self.policies = problem.policies(plans)
        self.plans = problem.plans(self.policies)
        self.answer = by_algorithm("cfr+", problem, self.plans, clock)
        self.cost = problem.equilibrium.lower - problem.punishment(self.answer)[1]


def _improved(
    problem: TreeProblem, best: _Measured, punish: Callable[[Floats], Floats], seed: int, clock: Clock
) -> Found:
    """Blend the latest punishment into the members, so that the free player learns to expect it."""
    rng, current, k = np.random.default_rng(seed), best, len(best.plans)
    for move in range(_MOVES):
        if best.cost <= CLOSE or clock.expired(move / _MOVES, "searching"):
            break
        plans = current.plans.copy()
        member = rng.integers(k) if k == 1 or rng.random() < 0.15 else rng.integers(1, k)
        share = 10 ** rng.uniform(-4 if member == 0 else -2.5, -1.5 if member == 0 else 0)
        plans[member] += share * (punish(current.answer) - plans[member])
        trial = _Measured(problem, plans, clock)
        if trial.cost < current.cost * (1 + float(os.environ.get("TOL", 0.1)) * (1 - move / _MOVES)):
            current = trial
        best = min(best, trial, key=lambda measured: measured.cost)
    return Found(best.policies)


def _within(problem: TreeProblem, plans: Floats) -> Callable[[Floats], Floats]:
    return lambda plan: plans[(plans @ problem.game.form.gradient(1, plan)).argmax()]


def population(problem: TreeProblem, k: int, settings: Settings, clock: Clock) -> Found:
    """k of the members: the heaviest in the least exploitable mixture, and then each one that punishes most."""
    plans, mixture = problem.trained(clock.share(0.6))
    return Found(problem.policies(grown(problem, plans[mixture.argmax()], k, _within(problem, plans), clock)))


def population_mixtures(problem: TreeProblem, k: int, settings: Settings, clock: Clock) -> Found:
    plans, mixture = problem.trained(clock.share(0.6))
    start = _Measured(problem, grown(problem, mixture @ plans, k, _within(problem, plans), clock), clock)
    return _improved(problem, start, _within(problem, plans), settings.seed, clock)


def search(
    problem: TreeProblem, k: int, settings: Settings, clock: Clock, rivals: Collection[TreeMethod]
) -> Found:
    def punish(plan: Floats) -> Floats:
        return problem.punishment(plan)[0]

    equilibrium, opening = problem.bound.plan(problem.equilibrium.policies[1]), clock.share(0.4)
    starts = [_Measured(problem, grown(problem, equilibrium, k, punish, opening), clock)]
    for rival in rivals:
        if not opening.expired():
            starts.append(
                _Measured(
                    problem, problem.plans(rival(problem, k, settings, opening.share(0.4)).portfolio), clock
                )
            )
    print([round(s.cost * problem.game.units.scale, 3) for s in starts], end=" ")
    return _improved(problem, min(starts, key=lambda measured: measured.cost), punish, settings.seed, clock)
