"""Local search on the measured cost, over all policies or within a population."""

from collections.abc import Callable, Collection

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios.problem import CLOSE, Found, Settings
from counterplay_engine.portfolios.trees.baselines import grown
from counterplay_engine.portfolios.trees.evaluate import by_algorithm
from counterplay_engine.portfolios.trees.problem import TreeMethod, TreeProblem

_AVERAGINGS, _MOVES = 150, 300
_LENIENCE = 0.1  # at first, a move is kept if it raises the cost by less than this share

Punish = Callable[[Floats], Floats]  # from the free player's plan to the plan that punishes it


class _Measured:
    def __init__(self, problem: TreeProblem, plans: Floats, clock: Clock) -> None:
        # Measured as it will be returned, since CFR+ magnifies even the rounding on the way to policies.
        self.policies = problem.policies(plans)
        self.plans = problem.plans(self.policies)
        self.answer = by_algorithm("cfr+", problem, self.plans, clock)
        self.cost = problem.equilibrium.lower - problem.punishment(self.answer)[1]


def _cheapest(*measured: _Measured) -> _Measured:
    return min(measured, key=lambda one: one.cost)


def _averaged(problem: TreeProblem, anchor: Floats, k: int, punish: Punish, clock: Clock) -> _Measured:
    """The anchor holds the free player to the game's value, and the others are the average punishment so far.

    That average is the one constraint that stands in for all the punishments, as a Lagrange multiplier does.
    """
    plans = np.tile(anchor, (k, 1))
    best = current = _Measured(problem, plans, clock)
    for count in range(_AVERAGINGS if k > 1 else 0):
        if best.cost <= CLOSE or clock.expired(note="averaging punishments"):
            break
        plans[1:] += (punish(current.answer) - plans[1:]) * 2 / (count + 2)
        best = _cheapest(best, current := _Measured(problem, plans, clock))
    return best


def _improved(problem: TreeProblem, best: _Measured, punish: Punish, seed: int, clock: Clock) -> Found:
    """Blend the latest punishment into the anchor, another member or all the others, and keep what helps."""
    rng, current, k = np.random.default_rng(seed), best, len(best.plans)
    for move in range(_MOVES):
        if best.cost <= CLOSE or clock.expired(move / _MOVES, "searching"):
            break
        plans, kind = current.plans.copy(), rng.random()
        if k == 1 or kind < 0.15:
            members, share = slice(1), 10 ** rng.uniform(-4, -1.5)
        elif kind < 0.6:
            members, share = slice(1, k), 10 ** rng.uniform(-2.5, -1)
        else:
            members, share = slice(one := int(rng.integers(1, k)), one + 1), 10 ** rng.uniform(-2.5, 0)
        plans[members] += share * (punish(current.answer) - plans[members])
        trial = _Measured(problem, plans, clock)
        if trial.cost < current.cost * (1 + _LENIENCE * (1 - move / _MOVES)):
            current = trial
        best = _cheapest(best, trial)
    return Found(best.policies)


def _within(problem: TreeProblem, plans: Floats) -> Punish:
    return lambda plan: plans[(plans @ problem.game.form.gradient(1, plan)).argmax()]


def population(problem: TreeProblem, k: int, settings: Settings, clock: Clock) -> Found:
    """k of the members: the heaviest in the least exploitable mixture, and then each one that punishes most."""
    plans, mixture = problem.trained(clock.share(0.6))
    return Found(problem.policies(grown(problem, plans[mixture.argmax()], k, _within(problem, plans), clock)))


def population_mixtures(problem: TreeProblem, k: int, settings: Settings, clock: Clock) -> Found:
    """The search, kept to mixtures of the members, with the least exploitable one as its anchor."""
    plans, mixture = problem.trained(clock.share(0.6))
    punish = _within(problem, plans)
    start = _averaged(problem, mixture @ plans, k, punish, clock.share(0.4))
    return _improved(problem, start, punish, settings.seed, clock)


def search(
    problem: TreeProblem, k: int, settings: Settings, clock: Clock, rivals: Collection[TreeMethod]
) -> Found:
    anchor = problem.bound.plan(problem.equilibrium.policies[1])
    best, opening = _averaged(problem, anchor, k, problem.punish, clock.share(0.45)), clock.share(0.4)
    for rival in rivals:
        if best.cost > CLOSE and not opening.expired():
            portfolio = rival(problem, k, settings, opening.share(0.3)).portfolio
            best = _cheapest(best, _Measured(problem, problem.plans(portfolio), clock))
    return _improved(problem, best, problem.punish, settings.seed, clock)
