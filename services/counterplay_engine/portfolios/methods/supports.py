"""Branch and bound over player 1's supports, which bounds the cost of every portfolio of size k.

Against any k strategies, player 1 has a restricted equilibrium on at most k rows, and those rows are best
responses to one mixture of columns. So no portfolio's pessimistic utility passes the best guarantee on such
a support. To beat a level, a support must gain a row that beats it against the present support's optimal
punishment, and the search branches on those rows alone.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import simplex
from counterplay_engine.kernel import Floats, Ints, kernel

_DONE, _FOUND, _PAUSED, _FAILED = range(4)
_BETTER = 1e-10
_NEAR_TIE = 1e-8  # rows this close count as tied, so that rounding cannot rule a support out
_WORK_PER_SLICE = 3_000_000


class _Stack(NamedTuple):
    depth: Ints  # (1,)
    chosen: Ints  # (k,)
    queue: Ints  # (k, m): the rows still to try at each depth, the most promising last
    waiting: Ints  # (k,): each queue's length
    tried_at: Ints  # (m,): the depth at which a row has had its turn, or -1


@kernel
def can_tie_for_best(payoffs: Floats, rows: Ints) -> bool:
    """Whether some mixture of columns makes all these rows best responses."""
    m, n = payoffs.shape
    # Each row is at most their mean. In homogeneous form, the weights can then sum to 1 or only to about 0.
    matrix, bounds, y = np.empty((m + 1, n)), np.full(m + 1, _NEAR_TIE), np.empty(n)
    for j in range(n):
        mean = 0.0
        for row in rows:
            mean += payoffs[row, j] / rows.size
        for i in range(m):
            matrix[i, j] = payoffs[i, j] - mean
        matrix[m, j] = 1.0
    bounds[m] = 1.0
    status = simplex.solve_dense(np.ones(n), matrix, bounds, y)
    return status != simplex.OPTIMAL or y.sum() > 0.5  # in doubt, keep it: the bound must stay a bound


@kernel
def _enqueue(stack: _Stack, depth: int, gains: Floats, level: float) -> None:
    count = 0
    for row in range(gains.size):
        if gains[row] > level and stack.tried_at[row] < 0:
            place = count
            while place and gains[stack.queue[depth, place - 1]] > gains[row]:
                stack.queue[depth, place] = stack.queue[depth, place - 1]
                place -= 1
            stack.queue[depth, place] = row
            count += 1
    stack.waiting[depth] = count


@kernel
def _explore(payoffs: Floats, columns: Floats, stack: _Stack, level: float, nodes: int, x: Floats) -> int:
    """Search on, until a support guarantees more than `level`; its strategy is then in `x`."""
    (m, n), k = payoffs.shape, stack.chosen.size
    lp, block = simplex.allocate(k, n), np.empty((k, n))
    weights, y, gains = np.empty(k), np.empty(n), np.empty(m)
    for _ in range(nodes):
        depth = stack.depth[0]
        if stack.waiting[depth] == 0:
            if depth == 0:
                return _DONE
            for row in range(m):
                if stack.tried_at[row] == depth:
                    stack.tried_at[row] = -1
            stack.depth[0] -= 1
            continue
        stack.waiting[depth] -= 1
        row = stack.queue[depth, stack.waiting[depth]]
        stack.chosen[depth], stack.tried_at[row], size = row, depth, depth + 1
        for i in range(size):
            for j in range(n):
                block[i, j] = payoffs[stack.chosen[i], j]
        simplex.load_game(lp, block, size, n)
        if simplex.solve(lp, size, n) != simplex.OPTIMAL:
            return _FAILED
        better = simplex.read_game(lp, size, n, weights, y) > level
        if better and not can_tie_for_best(payoffs, stack.chosen[:size]):
            continue
        gains[:] = 0.0
        for j in range(n):
            if y[j] > 0.0:
                for i in range(m):
                    gains[i] += y[j] * columns[j, i]
        if size < k:
            stack.depth[0] = size
            _enqueue(stack, size, gains, level)
        elif not better:
            # This punishment also holds down each sibling whose last row does not beat it.
            kept = 0
            for place in range(stack.waiting[depth]):
                if gains[stack.queue[depth, place]] > level:
                    stack.queue[depth, kept] = stack.queue[depth, place]
                    kept += 1
            stack.waiting[depth] = kept
        if better:
            x[:] = 0.0
            for i in range(size):
                x[stack.chosen[i]] = weights[i]
            return _FOUND
    return _PAUSED


class SupportSearch:
    """Yields strategies that guarantee more than `level`, which the caller raises as it accepts them."""

    def __init__(self, payoffs: Floats, k: int, punishment: Floats, level: float) -> None:
        self._payoffs, self._columns = payoffs, np.ascontiguousarray(payoffs.T)
        self._k, self._gains = min(k, len(payoffs)), payoffs @ punishment
        self.level = level
        self.exhausted = False

    def _stack(self, kept: Ints) -> _Stack:
        m, k = len(self._payoffs), self._k
        queue = np.zeros((k, m), np.int64)
        stack = _Stack(np.zeros(1, np.int64), queue[:, 0].copy(), queue, queue[:, 0].copy(), np.full(m, -1))
        if kept.size:  # as if the search had come this far, with nothing left to try above
            depth = kept.size - 1
            stack.chosen[: kept.size], stack.tried_at[kept[:-1]] = kept, np.arange(depth)
            stack.depth[0], stack.waiting[depth], stack.queue[depth, 0] = depth, 1, kept[-1]
        else:
            _enqueue(stack, 0, self._gains, self.level + _BETTER)
        return stack

    def containing(self, kept: Ints, clock: Clock, note: str = "") -> Iterator[Floats]:
        """Search the supports that contain these rows."""
        stack, x = self._stack(kept), np.empty(len(self._payoffs))
        nodes = max(_WORK_PER_SLICE // (self._k**2 * sum(self._payoffs.shape)), 1)
        while True:
            status = _explore(self._payoffs, self._columns, stack, self.level + _BETTER, nodes, x)
            if (
                status == _FAILED
            ):  # near-duplicates defeated the simplex method, so this search proves nothing
                return
            if status == _FOUND:
                yield x.copy()
            if status == _DONE:
                self.exhausted = not kept.size
            if status == _DONE or clock.expired(note=note):
                return
