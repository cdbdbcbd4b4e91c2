"""Two-population AlphaRank: the stationary distribution of an evolutionary chain over pairs of members."""

import numpy as np

from counterplay_engine.errors import SolverError
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.kernel import Floats, kernel

MAX_MEMBERS = 300  # the chain has members³ transitions
_POPULATION = 50  # individuals in each seat, as in OpenSpiel
_SLOWEST = 1e-100  # keeps the chain irreducible where the true rate would underflow
_LEAST_MASS = 1e-150  # likewise, as a product with the slowest rate must stay above 0
_NEUTRAL = 1e-14  # a mutant whose gain is smaller drifts
_DAMPING = 0.1  # the share of its old mass that a state keeps, as an undamped sweep can cycle
_SETTLED, _MAX_SWEEPS = 1e-10, 100_000


@kernel
def _fixation_rates(fitness: Floats) -> Floats:
    """[opponent, to, from]: the chance that one mutant takes over, from fitness[opponent, own]."""
    opponents, own = fitness.shape
    rates = np.zeros((opponents, own, own))
    for opponent in range(opponents):
        for mutant in range(own):
            for resident in range(mutant):
                gain = fitness[opponent, mutant] - fitness[opponent, resident]
                size = abs(gain)
                forward = (
                    np.expm1(-size) / np.expm1(-_POPULATION * size) if size > _NEUTRAL else 1 / _POPULATION
                )
                # Written through the forward rate, the backward one cannot overflow.
                backward = max(forward * np.exp(-(_POPULATION - 1) * size), _SLOWEST)
                rates[opponent, mutant, resident] = forward if gain > 0 else backward
                rates[opponent, resident, mutant] = backward if gain > 0 else forward
    return rates


@kernel
def _sweep(row_rates: Floats, column_rates: Floats, outflow: Floats, mass: Floats) -> float:
    """One damped Gauss-Seidel pass over the balance equations. Returns how far the distribution moved."""
    m, n = mass.shape
    before, transposed, total = mass.copy(), mass.T.copy(), 0.0
    for i in range(m):
        for j in range(n):
            inflow = 0.0
            for k in range(m):
                inflow += row_rates[j, i, k] * transposed[j, k]
            for k in range(n):
                inflow += column_rates[i, j, k] * mass[i, k]
            damped = _DAMPING * mass[i, j] + (1 - _DAMPING) * inflow / outflow[i, j]
            mass[i, j] = transposed[j, i] = max(damped, _LEAST_MASS)
            total += mass[i, j]
    moved = 0.0
    for i in range(m):
        for j in range(n):
            mass[i, j] /= total
            moved += abs(mass[i, j] - before[i, j])
    return moved


def alpharank(payoffs: Floats, alpha: float = 100.0) -> Profile:
    """Each seat's marginal of the stationary distribution, at selection pressure `alpha`."""
    mass = np.full(payoffs.shape, 1 / payoffs.size)
    if payoffs.size > 1:
        row_rates = _fixation_rates(np.ascontiguousarray(alpha * payoffs.T))
        column_rates = _fixation_rates(np.ascontiguousarray(-alpha * payoffs))
        outflow = np.ascontiguousarray(row_rates.sum(axis=1).T + column_rates.sum(axis=1))
        if not any(_sweep(row_rates, column_rates, outflow, mass) < _SETTLED for _ in range(_MAX_SWEEPS)):
            raise SolverError("AlphaRank's chain did not settle; use another meta-solver")
    return mass.sum(axis=1), mass.sum(axis=0)
