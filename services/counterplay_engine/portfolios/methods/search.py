"""Local search on the measured cost, over all policies or within a population."""

from collections.abc import Collection

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios.evaluate import by_algorithm
from counterplay_engine.portfolios.methods import gct
from counterplay_engine.portfolios.methods.base import Build, Construction, Settings
from counterplay_engine.portfolios.methods.double_oracle import Punish, against_whole_space, grow
from counterplay_engine.portfolios.problem import CLOSE, Problem

_AVERAGINGS, _MOVES = 150, 300
_TRAINING_SHARE = 0.6  # of the time, where a population must be trained first
_LENIENCE = 0.1  # at first, a move is kept if it raises the cost by less than this share


class _Measured:
    def __init__(self, problem: Problem, plans: Floats, clock: Clock) -> None:
        # Measured as it will be returned, since CFR+ magnifies even the rounding on the way to policies.
        self.policies = problem.policies(plans)
        self.plans = problem.plans(self.policies)
        self.answer = by_algorithm("cfr+", problem, self.plans, clock.unlimited()).plan
        self.cost = problem.value - problem.punishment(self.answer)[1]


def _cheapest(*measured: _Measured) -> _Measured:
    return min(measured, key=lambda one: one.cost)


def _averaged(problem: Problem, anchor: Floats, k: int, punish: Punish, clock: Clock) -> _Measured:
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


def _random_move(k: int, rng: np.random.Generator) -> tuple[slice, float]:
    """Which members to move, and how far. The anchor moves least, as the game's value rests on it."""
    kind = rng.random()
    if k == 1 or kind < 0.15:
        return slice(0, 1), 10 ** rng.uniform(-4, -1.5)
    if kind < 0.6:
        return slice(1, k), 10 ** rng.uniform(-2.5, -1)
    member = int(rng.integers(1, k))
    return slice(member, member + 1), 10 ** rng.uniform(-2.5, 0)


def _improved(problem: Problem, best: _Measured, punish: Punish, seed: int, clock: Clock) -> Construction:
    """Blend the latest punishment into the anchor, another member or all the others, and keep what helps."""
    rng, current, k = np.random.default_rng(seed), best, len(best.plans)
    for move in range(_MOVES):
        if best.cost <= CLOSE or clock.expired(move / _MOVES, "searching"):
            break
        plans, (members, share) = current.plans.copy(), _random_move(k, rng)
        plans[members] += share * (punish(current.answer) - plans[members])
        trial = _Measured(problem, plans, clock)
        if trial.cost < current.cost * (1 + _LENIENCE * (1 - move / _MOVES)):
            current = trial
        best = _cheapest(best, trial)
    return Construction(best.policies)


def _within(problem: Problem, plans: Floats) -> Punish:
    return lambda plan: plans[(plans @ problem.form.gradient(1, plan)).argmax()]


def population(problem: Problem, k: int, settings: Settings, clock: Clock) -> Construction:
    """k of the members: the heaviest in the least exploitable mixture, and then each one that punishes most."""
    plans, mixture = settings.population.members(problem, clock.share(_TRAINING_SHARE))
    extend = against_whole_space(problem, _within(problem, plans), clock)
    return Construction(problem.policies(grow(plans[mixture.argmax()], k, extend, clock)))


def population_mixtures(problem: Problem, k: int, settings: Settings, clock: Clock) -> Construction:
    """The search, kept to mixtures of the members, with the least exploitable one as its anchor."""
    plans, mixture = settings.population.members(problem, clock.share(_TRAINING_SHARE))
    punish = _within(problem, plans)
    start = _averaged(problem, mixture @ plans, k, punish, clock.share(0.4))
    return _improved(problem, start, punish, settings.seed, clock)


def search(
    problem: Problem, k: int, settings: Settings, clock: Clock, rivals: Collection[Build]
) -> Construction:
    anchor = problem.restricted.plan(problem.equilibrium.policies[1])
    best, opening = _averaged(problem, anchor, k, problem.punish, clock.share(0.45)), clock.share(0.4)
    if settings.population.is_given:  # the caller's members are tried whatever the time
        portfolio = population_mixtures(problem, k, settings, opening.share(0.3)).portfolio
        best = _cheapest(best, _Measured(problem, problem.plans(portfolio), clock))
    for rival in rivals:
        is_possible = rival not in (gct.gct, gct.gct_clip) or gct.fits(problem)
        if is_possible and best.cost > CLOSE and not opening.expired():
            portfolio = rival(problem, k, settings, opening.share(0.3)).portfolio
            best = _cheapest(best, _Measured(problem, problem.plans(portfolio), clock))
    return _improved(problem, best, problem.punish, settings.seed, clock)
