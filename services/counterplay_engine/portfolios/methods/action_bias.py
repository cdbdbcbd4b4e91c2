"""As in Pluribus: a blueprint, and copies of it that are keener on one action."""

import itertools
from collections import Counter

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.solve import ITERATIVE
from counterplay_engine.portfolios.methods.base import Construction, Settings
from counterplay_engine.portfolios.methods.gct import renormalised
from counterplay_engine.portfolios.problem import Problem

_BIAS = 5.0
_HIGHEST_POWER = 100  # of the bias, so that it stays finite
_BLUEPRINT_ITERATIONS = 300


def action_bias(problem: Problem, k: int, settings: Settings, clock: Clock) -> Construction:
    """The commonest actions come first. Past those come copies that shun an action, and then stronger biases."""
    labels = problem.action_labels()
    solver = ITERATIVE["cfr+"](problem.form)
    solver.advance(_BLUEPRINT_ITERATIONS)
    blueprint = next(solver.candidates())[1]
    actions, names = [action for action, _ in Counter(labels).most_common()], np.array(labels)
    factors = (_BIAS ** (sign * min(power, _HIGHEST_POWER)) for power in range(1, k + 1) for sign in (1, -1))
    biased = (blueprint * np.where(names == action, factor, 1.0) for factor in factors for action in actions)
    weights = np.resize([blueprint, *itertools.islice(biased, k - 1)], (k, blueprint.size))
    return Construction(renormalised(problem.restricted, weights))
