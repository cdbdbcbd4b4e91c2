"""Portfolios of pure strategies: the best one (the paper's OPPP), and a greedy one."""

import math

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import simplex
from counterplay_engine.kernel import Floats, Ints, kernel
from counterplay_engine.portfolios import matrix_face
from counterplay_engine.portfolios.evaluate import evaluate
from counterplay_engine.portfolios.methods.base import Construction, Settings
from counterplay_engine.portfolios.problem import CLOSE, Problem

_WORK_PER_SLICE = 20_000_000
_BETTER = 1e-12  # less than this is rounding


@kernel
def _advance(subset: Ints, fixed: int, n: int) -> int:
    """Move to the next subset, or end it in -1 if there is none. Returns the first place that changed."""
    k = subset.size
    changed = k - 1
    while changed >= fixed and subset[changed] == n - k + changed:
        changed -= 1
    if changed < fixed:
        subset[k - 1] = -1
        return 0
    subset[changed] += 1
    for place in range(changed + 1, k):
        subset[place] = subset[place - 1] + 1
    return changed


@kernel
def _scan(
    payoffs: Floats, losses: Floats, subset: Ints, fixed: int, count: int, best: Ints, level: float
) -> tuple[float, bool]:
    """Try up to `count` subsets of the columns, varying all but the first `fixed` in lexicographic order.

    Returns the best pessimistic utility, from `level` up, and keeps its subset in `best`. `subset` is left
    at the next one to try, or ends in -1. Most subsets are dismissed by their first restricted equilibrium.
    The flag says that it stopped at a subset on which the simplex method failed.
    """
    (m, n), k = payoffs.shape, subset.size
    lp, x, block = simplex.allocate(k, m), np.empty(m), np.empty((k, m))
    changed = 0
    for _ in range(count):
        for place in range(changed, k):
            for i in range(m):
                block[place, i] = losses[subset[place], i]
        value = matrix_face.pessimistic(payoffs, block, level + _BETTER, matrix_face.TIE, lp, x)
        if np.isnan(value):
            return level, True
        if value > level + _BETTER:
            level = value
            for place in range(k):
                best[place] = subset[place]
        changed = _advance(subset, fixed, n)
        if subset[k - 1] < 0:
            break
    return level, False


class _Subsets:
    def __init__(self, problem: Problem, clock: Clock) -> None:
        self._problem, self._clock = problem, clock
        self._losses = np.ascontiguousarray(-problem.payoffs.T)
        self.best, self.level = np.empty(0, np.int64), -np.inf

    def _try_slowly(self, subset: Ints) -> None:
        problem = self._problem
        utility = problem.value - evaluate(problem, problem.pure(subset), self._clock.unlimited()).cost
        if utility > self.level:
            self.best, self.level = subset.copy(), utility

    def search(self, kept: list[int], extra: int) -> bool:
        """Try each way of adding `extra` columns to `kept`. Returns whether it finished in time."""
        payoffs, subset = self._problem.payoffs, np.array([*kept, *range(extra)])
        if self.best.size != subset.size:
            self.best, self.level = subset.copy(), -np.inf
        count = max(_WORK_PER_SLICE // (subset.size**2 * sum(payoffs.shape)), 1)
        tried, total = 0, math.comb(payoffs.shape[1], extra)
        while True:
            self.level, failed = _scan(payoffs, self._losses, subset, len(kept), count, self.best, self.level)
            if failed:
                self._try_slowly(subset)
                _advance(subset, len(kept), payoffs.shape[1])
            tried = min(tried + (1 if failed else count), total)
            if subset[-1] < 0 or self.level >= self._problem.value - CLOSE / 2:
                return True
            if self._clock.expired(0.0 if kept else tried / total, f"{tried:,} subsets tried"):
                return False

    def grow_greedily(self, k: int) -> None:
        while self.best.size < k and not (self.best.size and self._clock.expired()):
            self.search(self.best.tolist(), 1)
        self.best = np.resize(self.best, k)


def greedy(problem: Problem, k: int, settings: Settings, clock: Clock) -> Construction:
    """Add, k times, the column that leaves the lowest pessimistic cost. A repeat is used if all others harm."""
    subsets = _Subsets(problem, clock)
    subsets.grow_greedily(k)
    return Construction(problem.pure(subsets.best))


def pure(problem: Problem, k: int, settings: Settings, clock: Clock) -> Construction:
    """The best set of k distinct columns. Its lower bound speaks of such sets alone."""
    subsets = _Subsets(problem, clock)
    subsets.grow_greedily(k)
    if np.unique(subsets.best).size < k:
        subsets.level = -np.inf
    finished = subsets.search([], k)
    return Construction(
        problem.pure(subsets.best), max(problem.value - subsets.level, 0.0) if finished else 0.0
    )
