"""Portfolios of pure strategies: the best one (the paper's OPPP), and a greedy one."""

import math

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import simplex
from counterplay_engine.errors import SolverError
from counterplay_engine.kernel import Floats, Ints, kernel
from counterplay_engine.portfolios import face
from counterplay_engine.portfolios.problem import CLOSE, Found, Problem, Settings

_WORK_PER_SLICE = 20_000_000


@kernel
def _scan(
    payoffs: Floats, losses: Floats, subset: Ints, fixed: int, count: int, best: Ints, level: float
) -> float:
    """Try up to `count` subsets of the columns, varying all but the first `fixed` in lexicographic order.

    Returns the best pessimistic utility, from `level` up, and keeps its subset in `best`. `subset` is left
    at the next one to try, or ends in -1. Most subsets are dismissed by their first restricted equilibrium.
    """
    (m, n), k = payoffs.shape, subset.size
    lp, x, block = simplex.allocate(k, m), np.empty(m), np.empty((k, m))
    changed = 0
    for _ in range(count):
        for place in range(changed, k):
            for i in range(m):
                block[place, i] = losses[subset[place], i]
        value = face.pessimistic(payoffs, block, level + 1e-12, face.TIE, lp, x)
        if np.isnan(value):
            return value
        if value > level + 1e-12:
            level = value
            for place in range(k):
                best[place] = subset[place]
        changed = k - 1
        while changed >= fixed and subset[changed] == n - k + changed:
            changed -= 1
        if changed < fixed:
            subset[k - 1] = -1
            break
        subset[changed] += 1
        for place in range(changed + 1, k):
            subset[place] = subset[place - 1] + 1
    return level


class _Subsets:
    def __init__(self, problem: Problem, clock: Clock) -> None:
        self._problem, self._clock = problem, clock
        self._losses = np.ascontiguousarray(-problem.payoffs.T)
        self.best, self.level = np.empty(0, np.int64), -np.inf

    def search(self, kept: list[int], extra: int) -> bool:
        """Try each way of adding `extra` columns to `kept`. Returns whether it finished in time."""
        payoffs, subset = self._problem.payoffs, np.array([*kept, *range(extra)])
        if self.best.size != subset.size:
            self.best, self.level = subset.copy(), -np.inf
        count = max(_WORK_PER_SLICE // (subset.size**2 * sum(payoffs.shape)), 1)
        tried, total = 0, math.comb(payoffs.shape[1], extra)
        while True:
            self.level = _scan(payoffs, self._losses, subset, len(kept), count, self.best, self.level)
            if np.isnan(self.level):
                raise SolverError("the simplex method failed on a restricted game")
            tried += count
            if subset[-1] < 0 or self.level >= self._problem.value - CLOSE / 2:
                return True
            if self._clock.expired(0.0 if kept else tried / total, f"{tried:,} subsets tried"):
                return False

    def grow_greedily(self, k: int) -> None:
        while self.best.size < k and not (self.best.size and self._clock.expired()):
            self.search(self.best.tolist(), 1)
        self.best = np.resize(self.best, k)


def greedy(problem: Problem, k: int, settings: Settings, clock: Clock) -> Found:
    """Add, k times, the column that leaves the lowest pessimistic cost. A repeat is used if all others harm."""
    subsets = _Subsets(problem, clock)
    subsets.grow_greedily(k)
    return Found(problem.pure(subsets.best))


def pure(problem: Problem, k: int, settings: Settings, clock: Clock) -> Found:
    """The best set of k distinct columns. Its lower bound speaks of such sets alone."""
    subsets = _Subsets(problem, clock)
    subsets.grow_greedily(k)
    if np.unique(subsets.best).size < k:
        subsets.level = -np.inf
    finished = subsets.search([], k)
    return Found(problem.pure(subsets.best), max(problem.value - subsets.level, 0.0) if finished else 0.0)
