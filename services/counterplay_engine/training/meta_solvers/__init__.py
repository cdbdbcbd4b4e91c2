"""Meta-solvers, which turn the population's payoff table into the mixtures to respond to."""

from collections.abc import Callable

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.solve import solve
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.kernel import Floats
from counterplay_engine.training.meta_solvers.alpharank import alpharank
from counterplay_engine.training.meta_solvers.replicator import projected_replicator_dynamics

# From the normalised payoff table, (members, members) to the first seat, to each seat's mixture of the members.
MetaSolver = Callable[[Floats], Profile]

_ORDINARY = 1 + 1e-6  # the largest ordinary payoff, with room for single precision
_UNPLAYED = 1e-6  # a weight in an equilibrium that is too small to matter


def nash(payoffs: Floats) -> Profile:
    return solve(MatrixGame(payoffs), Clock()).policies


def uniform(payoffs: Floats) -> Profile:
    m, n = payoffs.shape
    return np.full(m, 1 / m), np.full(n, 1 / n)


def without_forbidden(solver: MetaSolver) -> MetaSolver:
    """Leaves out the members that risk a huge loss, unless an equilibrium of the table plays them.

    Dynamics keep some weight on every member, and even a trace of a huge penalty would outweigh the game.
    """

    def solve_the_rest(payoffs: Floats) -> Profile:
        if np.abs(payoffs).max() <= _ORDINARY:
            return solver(payoffs)
        first, second = nash(payoffs)
        rows, columns = first > _UNPLAYED, second > _UNPLAYED
        # Each seat's risk is judged against all of the other's members, played or not.
        rows |= payoffs.min(axis=1) >= -_ORDINARY
        columns |= payoffs.max(axis=0) <= _ORDINARY
        first, second = np.zeros(len(rows)), np.zeros(len(columns))
        first[rows], second[columns] = solver(payoffs[np.ix_(rows, columns)])
        return first, second

    return solve_the_rest


META_SOLVERS: dict[str, MetaSolver] = {
    "nash": nash,
    "uniform": without_forbidden(uniform),
    "prd": without_forbidden(projected_replicator_dynamics),
    "alpharank": without_forbidden(alpharank),
}
