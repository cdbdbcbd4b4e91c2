"""Exact equilibria of matrices whose outliers matter, as when a move of probability 1e-18 deters another.

The simplex method cannot see such a probability, but the optimal basis stops changing as a penalty grows. So it
runs on clipped payoffs, and its basis is then solved on the true ones. Exact integers are the last resort.
"""

import contextlib
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import matrix
from counterplay_engine.equilibria.lp import OutOfTime
from counterplay_engine.errors import SolverError
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.kernel import Floats, Ints

_CLIPS = (1e3, 1e5, 1e7)  # higher is nearer the true game, but harder on the simplex method
_REFINEMENTS = 3


def _equaliser(block: Floats, actions: Ints, size: int) -> Floats:
    """The strategy on `actions`, the block's columns, against which all the block's rows earn the same."""
    count = actions.size
    system = np.block([[block, -np.ones((count, 1))], [np.ones((1, count)), np.zeros((1, 1))]])
    wanted, solution = np.eye(1, count + 1, count)[0], np.zeros(count + 1)
    for _ in range(_REFINEMENTS):  # each pass makes the tiny probabilities more accurate
        solution += np.linalg.solve(system, wanted - system @ solution)
    strategy = np.zeros(size)
    strategy[actions] = np.maximum(solution[:-1], 0.0)
    return np.asarray(strategy / strategy.sum())


def _from_clipped(payoffs: Floats, limit: float, clock: Clock) -> Profile:
    rows, columns = matrix.optimal_basis(np.clip(payoffs, -limit, limit) / limit, clock)
    block = payoffs[np.ix_(rows, columns)]
    return _equaliser(block.T, rows, payoffs.shape[0]), _equaliser(block, columns, payoffs.shape[1])


def _positive_integers(payoffs: Floats) -> Any:
    """An equivalent game in Python's own integers."""
    fractions = [Fraction(payoff) for payoff in payoffs.ravel().tolist()]
    denominator = math.lcm(*(fraction.denominator for fraction in fractions))
    integers = np.array([int(fraction * denominator) for fraction in fractions], object)
    return (integers - integers.min() + 1).reshape(payoffs.shape)


def solve_in_integers(payoffs: Floats, clock: Clock) -> Profile:
    """The simplex method with fraction-free pivots and Bland's rule, on the tableau that `simplex` describes."""
    m, n = payoffs.shape
    table = np.ones((m + 1, n + 1), object)
    table[0], table[0, 0], table[1:, 1:] = -1, 0, _positive_integers(payoffs)
    basic, nonbasic = [~i for i in range(m)], list(range(n))
    divisor = 1  # every entry is to be read as divided by this
    while improving := [j for j in range(1, n + 1) if table[0, j] < 0]:
        column = min(improving, key=lambda j: nonbasic[j - 1])
        blocking = [i for i in range(1, m + 1) if table[i, column] > 0]
        row = min(blocking, key=lambda i: (Fraction(table[i, 0], table[i, column]), basic[i - 1]))
        pivot, pivot_row, pivot_column = table[row, column], table[row].copy(), table[:, column].copy()
        table = (table * pivot - np.outer(pivot_column, pivot_row)) // divisor
        table[row], table[:, column], table[row, column] = pivot_row, -pivot_column, divisor
        divisor = pivot
        basic[row - 1], nonbasic[column - 1] = nonbasic[column - 1], basic[row - 1]
        if clock.expired():
            raise OutOfTime
    x, y = np.zeros(m), np.zeros(n)
    for j, label in enumerate(nonbasic, 1):
        if label < 0:
            x[~label] = table[0, j] / table[0, 0]
    for i, label in enumerate(basic, 1):
        if label >= 0:
            y[label] = table[i, 0] / table[0, 0]
    return x, y


def candidates(payoffs: Floats, clock: Clock) -> Iterator[Profile]:
    """Answers for the caller to check, the quickest first. The last is exact but for its rounding."""
    for limit in _CLIPS:
        with contextlib.suppress(SolverError, np.linalg.LinAlgError, FloatingPointError):
            with np.errstate(all="raise", under="ignore"):
                answer = _from_clipped(payoffs, limit, clock)
            yield answer
    yield solve_in_integers(payoffs, clock)
