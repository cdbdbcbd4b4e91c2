"""A dense simplex method for the small linear programs that are solved by the thousand.

It maximises c·x subject to Ax ≤ b and x ≥ 0, on a condensed tableau that can be changed and solved again.
A kernel takes the live size, m constraints by n variables, as the arrays may have room to spare.
"""

from typing import NamedTuple

import numpy as np

from counterplay_engine.kernel import Bools, Floats, Ints, kernel

OPTIMAL, INFEASIBLE, UNBOUNDED, STALLED = range(4)
TOLERANCE = 1e-11
_SMALLEST_PIVOT = 1e-9
SHIFT = 2.0  # makes normalised payoffs positive, so that a game's LP starts feasible and is bounded


class Tableau(NamedTuple):
    """Row i says basic[i] = table[i, 0] − Σ_j table[i, j] · nonbasic[j]. Row 0 is the objective.

    Variable j has the label j, and the slack of constraint i has the label ~i.
    """

    table: Floats  # (m + 1, n + 1)
    basic: Ints  # (m + 1,)
    nonbasic: Ints  # (n + 1,)
    scratch: Floats  # (2, max(m, n) + 1)


@kernel
def allocate(m: int, n: int) -> Tableau:
    return Tableau(
        np.empty((m + 1, n + 1)),
        np.empty(m + 1, np.int64),
        np.empty(n + 1, np.int64),
        np.empty((2, max(m, n) + 1)),
    )


@kernel
def reset(lp: Tableau, m: int, n: int) -> None:
    """Label the slack basis, in which the table holds b in column 0, −c in row 0 and A in the rest."""
    lp.table[0, 0] = 0.0
    for i in range(m):
        lp.basic[i + 1] = ~i
    for j in range(n):
        lp.nonbasic[j + 1] = j


@kernel
def pivot(lp: Tableau, m: int, n: int, row: int, column: int) -> None:
    table = lp.table
    r, c = np.uint64(row), np.uint64(column)
    inverse = 1.0 / table[r, c]
    table[r, c] = 1.0
    for j in range(n + 1):
        table[r, j] *= inverse
    for i in range(m + 1):
        factor = table[i, c]
        if i != row and factor != 0.0:
            table[i, c] = 0.0
            for j in range(n + 1):
                table[i, j] -= factor * table[r, j]
    lp.basic[r], lp.nonbasic[c] = lp.nonbasic[c], lp.basic[r]


@kernel
def _ratio_test(room: Floats, rates: Floats, count: int, slop: float) -> int:
    """Harris's rule: of the entries that nearly block first, the one with the largest pivot. 0 if none."""
    bound = np.inf
    for k in range(1, count + 1):
        if rates[k] > _SMALLEST_PIVOT:
            bound = min(bound, (room[k] + slop) / rates[k])
    best, largest = 0, _SMALLEST_PIVOT
    for k in range(1, count + 1):
        if rates[k] > largest and room[k] <= bound * rates[k]:
            best, largest = k, rates[k]
    if best:
        step = room[best] / largest
        for k in range(1, count + 1):
            room[k] = max(room[k] - step * rates[k], slop)
        room[best] = step
    return best


@kernel
def _jitter(k: int) -> float:
    """A fixed, evenly spread number in [1, 2), which separates ties and so prevents cycling."""
    return 1.0 + (k * 40503 & 0xFFFF) / 65536.0


@kernel
def _primal(lp: Tableau, m: int, n: int, noise: float, limit: int) -> int:
    """Steepest-edge pivots to dual feasibility, steered by a perturbed copy of column 0."""
    table, room, work = lp.table, lp.scratch[0], lp.scratch[1]
    for i in range(1, m + 1):
        room[i] = max(table[i, 0], 0.0) + noise * _jitter(i)
    for _ in range(limit):
        for j in range(n + 1):
            work[j] = 1.0
        for i in range(1, m + 1):
            for j in range(n + 1):
                work[j] += table[i, j] * table[i, j]
        column, steepest = 0, 0.0
        for j in range(1, n + 1):
            if table[0, j] < -TOLERANCE and table[0, j] ** 2 > steepest * work[j]:
                column, steepest = j, table[0, j] ** 2 / work[j]
        if column == 0:
            return OPTIMAL
        for i in range(1, m + 1):
            work[i] = table[i, column]
        row = _ratio_test(room, work, m, noise / 64)
        if row == 0:
            return UNBOUNDED
        pivot(lp, m, n, row, column)
    return STALLED


@kernel
def _dual(lp: Tableau, m: int, n: int, noise: float, limit: int) -> int:
    """Steepest-edge pivots to primal feasibility, steered by a perturbed, nonnegative copy of row 0."""
    table, room, work = lp.table, lp.scratch[0], lp.scratch[1]
    for j in range(1, n + 1):
        room[j] = abs(table[0, j]) + noise * _jitter(j)
    for _ in range(limit):
        row, steepest = 0, 0.0
        for i in range(1, m + 1):
            if table[i, 0] < -TOLERANCE:
                norm = 1.0
                for j in range(n + 1):
                    norm += table[i, j] * table[i, j]
                if table[i, 0] ** 2 > steepest * norm:
                    row, steepest = i, table[i, 0] ** 2 / norm
        if row == 0:
            return OPTIMAL
        for j in range(1, n + 1):
            work[j] = -table[row, j]
        column = _ratio_test(room, work, n, noise / 64)
        if column:
            pivot(lp, m, n, row, column)
        elif table[row, 0] > -_SMALLEST_PIVOT:
            table[row, 0] = 0.0  # rounding, not a real contradiction
        else:
            return INFEASIBLE
    return STALLED


@kernel
def optimise(lp: Tableau, m: int, n: int, limit: int) -> int:
    """Pivot from any basis to an optimal one, giving up after `limit` pivots in one phase."""
    table, noise = lp.table, 1e-9
    for _ in range(12):
        lowest_value, lowest_cost = 0.0, 0.0
        for i in range(1, m + 1):
            lowest_value = min(lowest_value, table[i, 0])
        for j in range(1, n + 1):
            lowest_cost = min(lowest_cost, table[0, j])
        if lowest_value < -TOLERANCE:
            status = _dual(lp, m, n, noise, limit)
        elif lowest_cost < -TOLERANCE:
            status = _primal(lp, m, n, noise, limit)
        else:
            return OPTIMAL
        if status != OPTIMAL:
            return status
        noise = max(noise / 8, 1e-14)
    return STALLED


@kernel
def solve(lp: Tableau, m: int, n: int) -> int:
    return optimise(lp, m, n, 100 + 20 * (m + n))


@kernel
def restore_basis(lp: Tableau, m: int, n: int, tight: Bools, used: Bools) -> None:
    """From the slack basis, bring the `used` variables in against the `tight` constraints."""
    for j in range(n):
        if used[j]:
            row, largest = 0, 1e-7
            for i in range(1, m + 1):
                if lp.basic[i] < 0 and tight[i - 1] and abs(lp.table[i, j + 1]) > largest:
                    row, largest = i, abs(lp.table[i, j + 1])
            if row:
                pivot(lp, m, n, row, j + 1)


@kernel
def read_primal(lp: Tableau, m: int, out: Floats) -> float:
    """Write the variables' values, and return their sum."""
    out[:] = 0.0
    total = 0.0
    for i in range(1, m + 1):
        if lp.basic[i] >= 0 and lp.table[i, 0] > 0.0:
            out[lp.basic[i]] = lp.table[i, 0]
            total += lp.table[i, 0]
    return total


@kernel
def solve_dense(objective: Floats, matrix: Floats, bounds: Floats, out: Floats) -> int:
    """Maximise objective · x subject to matrix @ x ≤ bounds and x ≥ 0, writing x to `out`."""
    m, n = matrix.shape
    lp = allocate(m, n)
    reset(lp, m, n)
    for j in range(n):
        lp.table[0, j + 1] = -objective[j]
    for i in range(m):
        lp.table[i + 1, 0] = bounds[i]
        for j in range(n):
            lp.table[i + 1, j + 1] = matrix[i, j]
    status = solve(lp, m, n)
    read_primal(lp, m, out)
    return status


@kernel
def load_game(lp: Tableau, payoffs: Floats, m: int, n: int) -> None:
    """Set up player 2's program for the top-left m × n of a normalised matrix."""
    reset(lp, m, n)
    for j in range(n):
        lp.table[0, j + 1] = -1.0
    for i in range(m):
        lp.table[i + 1, 0] = 1.0
        for j in range(n):
            lp.table[i + 1, j + 1] = payoffs[i, j] + SHIFT


@kernel
def set_game_column(lp: Tableau, m: int, n: int, column: int, payoffs: Floats) -> None:
    """Put a new action of player 2, with these m payoffs, in a nonbasic column. The caller labels it."""
    table, weights = lp.table, lp.scratch[0]
    weights[0] = 0.0
    for j in range(1, n + 1):
        weights[j] = payoffs[~lp.nonbasic[j]] + SHIFT if lp.nonbasic[j] < 0 else 0.0
    for i in range(m + 1):
        table[i, column] = 0.0
        total = -1.0 if i == 0 else payoffs[~lp.basic[i]] + SHIFT if lp.basic[i] < 0 else 0.0
        for j in range(n + 1):
            total += weights[j] * table[i, j]
        table[i, column] = total


@kernel
def read_game(lp: Tableau, m: int, n: int, x: Floats, y: Floats) -> float:
    """Write both players' strategies from a game's tableau, and return the value."""
    total = read_primal(lp, m, y)
    for j in range(y.size):
        y[j] /= total
    x[:] = 0.0
    total = 0.0
    for j in range(1, n + 1):
        if lp.nonbasic[j] < 0 and lp.table[0, j] > 0.0:
            x[~lp.nonbasic[j]] = lp.table[0, j]
            total += lp.table[0, j]
    for i in range(x.size):
        x[i] /= total
    return float(1.0 / lp.table[0, 0] - SHIFT)
