"""Meta-solvers, which turn the population's payoff table into the mixtures to respond to."""

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.solve import solve
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.kernel import Floats
from counterplay_engine.training.meta_solvers.alpharank import alpharank
from counterplay_engine.training.meta_solvers.replicator import projected_replicator_dynamics
from counterplay_engine.training.oracle import MetaSolver


def nash(payoffs: Floats) -> Profile:
    return solve(MatrixGame(payoffs), Clock()).policies


def uniform(payoffs: Floats) -> Profile:
    m, n = payoffs.shape
    return np.full(m, 1 / m), np.full(n, 1 / n)


META_SOLVERS: dict[str, MetaSolver] = {
    "nash": nash,
    "uniform": uniform,
    "prd": projected_replicator_dynamics,
    "alpharank": alpharank,
}
