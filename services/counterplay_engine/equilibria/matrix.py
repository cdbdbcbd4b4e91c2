"""Exact equilibria of matrix games by the dense simplex method. Payoffs are normalised."""

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import simplex
from counterplay_engine.equilibria.lp import OutOfTime
from counterplay_engine.errors import SolverError
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.kernel import Floats, Ints

_WORK_PER_SLICE = 200_000_000  # multiply-adds between looks at the clock
_GAP = 1e-10  # an action that gains less than this does not join the support
_NEARLY_SINGULAR = 1e5


def _start_from(payoffs: Floats, size: int) -> simplex.Tableau:
    """The tableau whose basis is the top-left size × size block, or the slack basis if that is singular."""
    m, n = payoffs.shape
    lp = simplex.allocate(m, n)
    simplex.load_game(lp, payoffs, m, n)
    if size == 0:
        return lp
    block = slice(1, size + 1)
    try:
        inverse = np.linalg.inv(lp.table[block, block])
    except np.linalg.LinAlgError:
        return lp
    if np.abs(inverse).max() > _NEARLY_SINGULAR:
        return lp
    # One block pivot, in LAPACK, in place of `size` single ones.
    pivot_rows = inverse @ lp.table[block]
    pivot_rows[:, block] = inverse
    factors = lp.table[:, block].copy()
    lp.table[:, block] = 0.0
    lp.table[:] -= factors @ pivot_rows
    lp.table[block] = pivot_rows
    lp.basic[block], lp.nonbasic[block] = np.arange(size), ~np.arange(size)
    return lp


def _optimal_tableau(payoffs: Floats, basis: int, clock: Clock) -> simplex.Tableau:
    m, n = payoffs.shape
    lp = _start_from(payoffs, basis)
    pivots = max(_WORK_PER_SLICE // (m * n), 1)
    for _ in range(2 + 20 * (m + n) // pivots):
        status = simplex.optimise(lp, m, n, min(pivots, 100 + 20 * (m + n)))
        if status == simplex.OPTIMAL:
            return lp
        if status != simplex.STALLED:
            break
        if clock.expired():
            raise OutOfTime
    raise SolverError(f"the simplex method did not finish on a {m} × {n} game")


def _pivot_to_optimum(payoffs: Floats, basis: int, clock: Clock) -> Profile:
    m, n = payoffs.shape
    x, y = np.empty(m), np.empty(n)
    simplex.read_game(_optimal_tableau(payoffs, basis, clock), m, n, x, y)
    return x, y


def optimal_basis(payoffs: Floats, clock: Clock) -> tuple[Ints, Ints]:
    """As many rows as columns, whose block of the payoffs fixes an equilibrium."""
    lp = _optimal_tableau(payoffs, 0, clock)
    nonbasic, basic = lp.nonbasic[1:], lp.basic[1:]
    return ~nonbasic[nonbasic < 0], basic[basic >= 0]


def solve_cold(payoffs: Floats, clock: Clock) -> Profile:
    return _pivot_to_optimum(payoffs, 0, clock)


def _support_score(strategy: Floats, shortfall: Floats) -> Floats:
    """Positive for the actions that look to be in the support: played more than they fall short."""
    used = strategy[strategy > 0]
    return np.asarray(strategy / np.median(used) - shortfall / (shortfall.mean() + _GAP))


def _widened(actions: Ints, strategy: Floats, gain: Floats) -> Ints:
    """The support first, then the other actions so far, then the outsiders that gain the most."""
    gain[actions] = 0.0
    outsiders = np.argsort(-gain)[: min(np.count_nonzero(gain > _GAP), actions.size + 16)]
    return np.concatenate([actions[np.argsort(strategy[actions] == 0, kind="stable")], outsiders])


def solve_near(payoffs: Floats, guess: Profile, clock: Clock) -> Profile:
    """Solve exactly on the support that a rough equilibrium suggests, widening it until nothing gains."""
    x, y = guess
    row_values, column_values = payoffs @ y, x @ payoffs
    row_scores = _support_score(x, row_values.max() - row_values)
    column_scores = _support_score(y, column_values - column_values.min())
    sizes = np.count_nonzero(row_scores > 0), np.count_nonzero(column_scores > 0)
    basis = min(int(sum(sizes)) // 2, *payoffs.shape)
    spare = basis + basis // 8 + 16
    rows, columns = np.argsort(-row_scores)[:spare], np.argsort(-column_scores)[:spare]
    while True:
        x, y = np.zeros_like(x), np.zeros_like(y)
        x[rows], y[columns] = _pivot_to_optimum(payoffs[np.ix_(rows, columns)], basis, clock)
        row_values, column_values = payoffs @ y, x @ payoffs
        value, before = x @ row_values, rows.size + columns.size
        rows, columns = _widened(rows, x, row_values - value), _widened(columns, y, value - column_values)
        if rows.size + columns.size == before:
            return x, y
        basis = int(min(np.count_nonzero(x), np.count_nonzero(y)))
        if clock.expired():
            raise OutOfTime
