"""Gradient Cluster Transformations (Kubíček et al., 2024), on the sequence form.

R-NaD's updates to player 2's policy are clustered, and each cluster's direction moves a grounding policy.
"""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.response import best_response, response_value
from counterplay_engine.equilibria.rnad import RegularisedNashDynamics
from counterplay_engine.errors import choose
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios.methods.base import Construction, Settings
from counterplay_engine.portfolios.problem import Problem

_KEPT_NUMBERS = 5_000_000  # in a large game, an even sample of the updates is clustered
_FEWEST_KEPT = 100
_WORK_PER_SLICE = 10_000_000
_BISECTIONS = 40


def fits(problem: Problem) -> bool:
    """Whether enough updates can be kept to cluster. A compiled tree always passes."""
    return problem.form.payoffs.is_explicit or problem.restricted.sequences * _FEWEST_KEPT <= _KEPT_NUMBERS


def _unit(directions: Floats) -> Floats:
    return np.asarray(directions / np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-300))


NORMALISATIONS: dict[str, Callable[[Floats], Floats]] = {
    "length": _unit,
    "clip": lambda directions: _unit(np.clip(directions, 0.0, 1.0)),
    "none": lambda directions: directions,
}


def _near_equilibrium(problem: Problem, epsilon: float) -> Floats:
    """Player 2's equilibrium policy, moved toward its worst reply until it gives away `epsilon`."""
    if epsilon == 0:
        return problem.equilibrium.policies[1]
    form = problem.form
    first, second = form.plans(problem.equilibrium.policies)
    worst = best_response(form.treeplexes[1], -form.gradient(1, first))
    low, high = 0.0, 1.0
    for _ in range(_BISECTIONS):
        share = (low + high) / 2
        loss = response_value(form, 0, second + share * (worst - second))
        low, high = (share, high) if loss <= problem.equilibrium.value + epsilon else (low, share)
    return form.treeplexes[1].policy(second + low * (worst - second))


GROUNDINGS: dict[str, Callable[[Problem, float], Floats]] = {
    "nash": _near_equilibrium,
    "uniform": lambda problem, epsilon: problem.form.treeplexes[1].uniform(),
}


def renormalised(treeplex: Treeplex, weights: Floats) -> Floats:
    """Each row of action weights as a policy."""
    return np.array([treeplex.policy(np.append(1.0, row)) for row in weights])


def _transform(problem: Problem, directions: Floats, settings: Settings) -> Construction:
    grounding = choose("grounding", settings.grounding, GROUNDINGS)(
        problem, settings.grounding_epsilon / problem.scale
    )
    treeplex = problem.form.treeplexes[1]
    # Directions have length 1 over the whole policy; this gives the average information set that length.
    reach = settings.scale * np.sqrt(np.count_nonzero(treeplex.widths > 1) or 1)
    return Construction(renormalised(treeplex, grounding + reach * directions))


def _updates(problem: Problem, count: int, rng: np.random.Generator, clock: Clock) -> Floats:
    # From the uniform policy, the dynamics would not move in a game whose equilibrium that is.
    first, second = (
        renormalised(t, rng.uniform(0.1, 1, (1, t.sequences - 1)))[0] for t in problem.form.treeplexes
    )
    dynamics = RegularisedNashDynamics(problem.form, (first, second))
    stride = math.ceil(count * second.size / _KEPT_NUMBERS)
    batch = stride * max(_WORK_PER_SLICE // (problem.form.size * stride), 1)
    kept = []
    for done in range(0, count, batch):
        kept.append(dynamics.updates(min(batch, count - done))[::stride].copy())
        if clock.expired(done / count):
            break
    updates = np.concatenate(kept)
    return np.asarray(updates[np.abs(updates).max(axis=1) > 1e-12])  # smaller ones are rounding


def gct(problem: Problem, k: int, settings: Settings, clock: Clock) -> Construction:
    from scipy.cluster.vq import kmeans2

    normalise = choose("normalisation", settings.normalisation, NORMALISATIONS)
    rng = np.random.default_rng(settings.seed)
    updates = normalise(_updates(problem, settings.gradients, rng, clock))
    if len(updates) > k:
        with warnings.catch_warnings(action="ignore"):  # a cluster may be empty, and then keeps its seed
            updates, _ = kmeans2(updates, updates[rng.choice(len(updates), k, replace=False)], minit="matrix")
    return _transform(problem, np.resize(updates, (k, updates.shape[1])), settings)


def gct_clip(problem: Problem, k: int, settings: Settings, clock: Clock) -> Construction:
    return gct(problem, k, replace(settings, normalisation="clip"), clock)


def random_gradient(problem: Problem, k: int, settings: Settings, clock: Clock) -> Construction:
    directions = np.random.default_rng(settings.seed).standard_normal(
        (k, problem.equilibrium.policies[1].size)
    )
    return _transform(problem, _unit(directions), settings)
