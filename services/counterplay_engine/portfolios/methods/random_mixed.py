"""The paper's baseline of random mixed strategies."""

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.portfolios.methods.base import Construction, Settings
from counterplay_engine.portfolios.problem import Problem


def random_mixed(problem: Problem, k: int, settings: Settings, clock: Clock) -> Construction:
    weights = np.random.default_rng(settings.seed).random((k, problem.payoffs.shape[1]))
    return Construction(weights / weights.sum(axis=1, keepdims=True))
