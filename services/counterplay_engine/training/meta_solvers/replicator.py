"""Projected replicator dynamics, in which every member keeps at least a floor of weight."""

import numpy as np

from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.games.sequence_form.rows import dot
from counterplay_engine.kernel import Floats, kernel


@kernel
def project(weights: Floats, floor: float) -> None:
    """Move to the nearest distribution with no entry below `floor`, in place (Michelot's method)."""
    spare, shift, previous = 1.0 - floor * weights.size, -np.inf, -1
    while True:
        total, count = 0.0, 0
        for weight in weights:
            if weight - floor > shift:
                total += weight - floor
                count += 1
        if count == 0 or 0 <= previous <= count:
            break
        shift, previous = (total - spare) / count, count
    for i in range(weights.size):
        weights[i] = max(weights[i] - shift, floor)


@kernel
def _grow(weights: Floats, fitness: Floats, step: float, floor: float, total: Floats) -> None:
    mean = dot(weights, fitness)
    for i in range(weights.size):
        weights[i] += step * weights[i] * (fitness[i] - mean)
    project(weights, floor)
    for i in range(weights.size):
        total[i] += weights[i]


@kernel
def _evolve(payoffs: Floats, iterations: int, step: float, floor: float) -> Profile:
    m, n = payoffs.shape
    x, y = np.full(m, 1.0 / m), np.full(n, 1.0 / n)
    x_total, y_total, x_fitness, y_fitness = np.zeros(m), np.zeros(n), np.empty(m), np.empty(n)
    for _ in range(iterations):
        y_fitness[:] = 0.0
        for i in range(m):
            fitness = 0.0
            for j in range(n):
                fitness += payoffs[i, j] * y[j]
                y_fitness[j] -= payoffs[i, j] * x[i]
            x_fitness[i] = fitness
        _grow(x, x_fitness, step, floor, x_total)
        _grow(y, y_fitness, step, floor, y_total)
    return x_total, y_total


def projected_replicator_dynamics(
    payoffs: Floats, iterations: int = 10_000, step: float = 0.02, floor: float = 1e-6
) -> Profile:
    """The time average of the dynamics from even mixtures, on the table scaled to a range of 2."""
    x, y = _evolve(np.ascontiguousarray(payoffs * (2 / (np.ptp(payoffs) or 1.0))), iterations, step, floor)
    return x / x.sum(), y / y.sum()
