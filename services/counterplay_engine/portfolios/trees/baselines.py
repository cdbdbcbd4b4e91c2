"""The constructions that depth-limited solvers use besides GCT: double oracle and action biases."""

import itertools
from collections import Counter
from collections.abc import Callable

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.solve import ITERATIVE
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios import transformations
from counterplay_engine.portfolios.problem import Found, Settings
from counterplay_engine.portfolios.trees.evaluate import by_algorithm
from counterplay_engine.portfolios.trees.problem import TreeProblem

_BIAS = 5.0
_BLUEPRINT_ITERATIONS = 300


def grown(
    problem: TreeProblem, first: Floats, k: int, punish: Callable[[Floats], Floats], clock: Clock
) -> Floats:
    """Keep adding the plan that punishes the free player's restricted equilibrium. Out of time, repeat some."""
    plans = first[None]
    while len(plans) < k and not clock.expired(note=f"{len(plans)} of {k} members"):
        plans = np.vstack([plans, punish(by_algorithm("cfr+", problem, plans, clock))])
    return np.resize(plans, (k, first.size))


def double_oracle(problem: TreeProblem, k: int, settings: Settings, clock: Clock) -> Found:
    first = problem.punish(problem.free.plan(problem.free.uniform()))
    return Found(problem.policies(grown(problem, first, k, problem.punish, clock)))


def action_bias(problem: TreeProblem, k: int, settings: Settings, clock: Clock) -> Found:
    """As in Pluribus: a blueprint, then copies that are five times as keen on one action, the commonest first.

    Past those come copies that shun an action, and then stronger biases.
    """
    solver = ITERATIVE["cfr+"](problem.game.form)
    solver.advance(_BLUEPRINT_ITERATIONS)
    blueprint = solver.candidates()[0][1]
    labels = [label for infoset in problem.original.infosets()[problem.seat] for label in infoset.labels]
    actions, names = [action for action, _ in Counter(labels).most_common()], np.array(labels)
    factors = (_BIAS ** (sign * min(power, 100)) for power in range(1, k + 1) for sign in (1, -1))
    biased = (blueprint * np.where(names == action, factor, 1.0) for factor in factors for action in actions)
    weights = np.resize([blueprint, *itertools.islice(biased, k - 1)], (k, blueprint.size))
    return Found(transformations.renormalised(problem.bound, weights))
