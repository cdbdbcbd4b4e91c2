"""Kernels on the optimal face of a restricted game: all of player 1's equilibria against a portfolio.

`payoffs` is the full game, (m, n). `losses` is the restricted game from the portfolio's side, (k, m):
the negative of what each of player 1's actions wins against each member.
"""

import numpy as np

from counterplay_engine.equilibria import simplex
from counterplay_engine.games.sequence_form.rows import dot
from counterplay_engine.kernel import Floats, kernel

TIE = 1e-9  # an action that falls short of the restricted value by less than this counts as optimal
_TIES_ALLOWED = 4  # the tableau measures a shortfall against the shifted value, which is at most 3


@kernel
def guarantee(payoffs: Floats, x: Floats) -> float:
    """What x is sure to win in the full game."""
    wins = np.zeros(payoffs.shape[1])
    for i in range(x.size):
        if x[i] != 0.0:
            for j in range(wins.size):
                wins[j] += x[i] * payoffs[i, j]
    lowest = np.inf
    for win in wins:
        lowest = min(lowest, win)
    return lowest


@kernel
def _read(lp: simplex.Tableau, k: int, x: Floats) -> None:
    total = simplex.read_primal(lp, k, x)
    for i in range(x.size):
        x[i] /= total


@kernel
def _is_on_face(losses: Floats, x: Floats, punishment: Floats, tie: float) -> bool:
    """Whether x is a restricted equilibrium with the members' mixture `punishment`, checked on the payoffs.

    Near-duplicates force tiny pivots, after which the tableau itself cannot be trusted.
    """
    worst = -np.inf
    for member in range(len(losses)):
        worst = max(worst, dot(losses[member], x))
    return worst - guarantee(losses, punishment) <= _TIES_ALLOWED * tie


@kernel
def _open_face(lp: simplex.Tableau, losses: Floats, tie: float, x: Floats, punishment: Floats) -> int:
    """Solve the restricted game, and keep only the columns that move along the face. Returns their number."""
    k, m = losses.shape
    simplex.load_game(lp, losses, k, m)
    if simplex.solve(lp, k, m) != simplex.OPTIMAL:
        return -1
    simplex.read_game(lp, k, m, punishment, x)
    free = 0
    for j in range(1, m + 1):
        if lp.table[0, j] <= tie:
            free += 1
            lp.nonbasic[free] = lp.nonbasic[j]
            for i in range(k + 1):
                lp.table[i, free] = lp.table[i, j]
    return free


@kernel
def _express(lp: simplex.Tableau, k: int, free: int, payoffs: Floats, column: int, out: Floats) -> None:
    """Write player 1's shifted payoff against one column, negated, as a tableau row over the face."""
    out[0] = 0.0
    for j in range(1, free + 1):
        out[j] = payoffs[lp.nonbasic[j], column] + simplex.SHIFT if lp.nonbasic[j] >= 0 else 0.0
    for i in range(1, k + 1):
        if lp.basic[i] >= 0:
            weight = payoffs[lp.basic[i], column] + simplex.SHIFT
            for j in range(free + 1):
                out[j] -= weight * lp.table[i, j]


@kernel
def pessimistic(
    payoffs: Floats, losses: Floats, floor: float, tie: float, lp: simplex.Tableau, x: Floats
) -> float:
    """The lowest guarantee on the face, with its strategy in `x`; NaN if an LP fails.

    It stops early once the answer is known to be at most `floor`. `lp` is room for a k × m tableau.
    """
    k = losses.shape[0]
    punishment = np.empty(k)
    free = _open_face(lp, losses, tie, x, punishment)
    if free < 0 or not _is_on_face(losses, x, punishment, tie):
        return np.nan
    lowest = guarantee(payoffs, x)
    if free == 0 or lowest <= floor:
        return lowest
    vertex = np.empty(x.size)
    for column in range(payoffs.shape[1]):
        _express(lp, k, free, payoffs, column, lp.table[0])
        if simplex.solve(lp, k, free) != simplex.OPTIMAL:
            return np.nan
        _read(lp, k, vertex)
        value = guarantee(payoffs, vertex)
        if value < lowest:
            if not _is_on_face(losses, vertex, punishment, tie):
                return np.nan
            lowest = value
            for i in range(x.size):
                x[i] = vertex[i]
            if lowest <= floor:
                break
    return lowest


@kernel
def optimistic(payoffs: Floats, losses: Floats, x: Floats) -> float:
    """The highest guarantee on the face, with its strategy in `x`; NaN if an LP fails."""
    (k, m), n = losses.shape, payoffs.shape[1]
    lp = simplex.allocate(k + n, m + 1)
    punishment = np.empty(k)
    free = _open_face(lp, losses, TIE, x, punishment)
    if free < 0:
        return np.nan
    level = lp.table[0, 0]  # the sum of the variables, all over the face
    # One more variable, the guarantee, is held below the payoff against each column.
    for i in range(k + n + 1):
        lp.table[i, free + 1] = 1.0 if i > k else 0.0
    for column in range(n):
        row = lp.table[k + 1 + column]
        _express(lp, k, free, payoffs, column, row)
        for j in range(free + 1):
            row[j] = -row[j]
        lp.basic[k + 1 + column] = ~(k + column)
    lp.table[0] = 0.0
    lp.table[0, free + 1] = -1.0
    lp.nonbasic[free + 1] = ~(k + n)
    if simplex.solve(lp, k + n, free + 1) != simplex.OPTIMAL:
        return np.nan
    _read(lp, k + n, x)
    value = guarantee(payoffs, x)
    promised = lp.table[0, 0] / level - simplex.SHIFT
    return value if _is_on_face(losses, x, punishment, TIE) and value >= promised - TIE else np.nan
