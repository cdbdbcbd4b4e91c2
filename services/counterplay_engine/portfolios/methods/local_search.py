"""Random local search on the pessimistic cost, for the degenerate games that admit no certificate."""

import numpy as np

from counterplay_engine.equilibria import simplex
from counterplay_engine.kernel import Floats, kernel
from counterplay_engine.portfolios import matrix_face

# Near-ties count as ties here, so that the search cannot profit from a margin too thin to trust.
_ROBUST_TIE = 1e-5


@kernel
def _perturb(portfolio: Floats, member: int, draws: Floats) -> None:
    """Shift weight to one action, from another or from all; or blend in another member."""
    k, n = portfolio.shape
    kind, size = draws[1], min(2.0 * 1e-4 ** (draws[2] ** 2), 1.0)
    to, source, other = int(draws[3] * n), int(draws[4] * n), int(draws[4] * k)
    if kind < 0.45:
        while portfolio[member, source] == 0.0:
            source = (source + 1) % n
        moved = size * portfolio[member, source]
        portfolio[member, source] -= moved
        portfolio[member, to] += moved
    elif kind < 0.9:
        for j in range(n):
            portfolio[member, j] *= 1.0 - size
        portfolio[member, to] += size
    else:
        for j in range(n):
            portfolio[member, j] += size * (portfolio[other, j] - portfolio[member, j])


@kernel
def climb(payoffs: Floats, portfolio: Floats, draws: Floats) -> float:
    """Try one change for each row of five uniform draws, keeping those that do no harm."""
    (m, n), k = payoffs.shape, len(portfolio)
    lp, x, before = simplex.allocate(k, m), np.empty(m), np.empty(n)
    losses, best = np.empty((k, m)), -np.inf
    stale = np.ones(k, np.bool_)
    for t in range(len(draws)):
        member = int(draws[t, 0] * k)
        for j in range(n):
            before[j] = portfolio[member, j]
        if t:
            _perturb(portfolio, member, draws[t])
            stale[member] = True
        for row in range(k):
            for i in range(m if stale[row] else 0):
                total = 0.0
                for j in range(n):
                    total -= portfolio[row, j] * payoffs[i, j]
                losses[row, i] = total
            stale[row] = False
        value = matrix_face.pessimistic(payoffs, losses, best - 1e-11, _ROBUST_TIE, lp, x)
        if value > best - 1e-11:
            best = max(best, value)
        else:
            for j in range(n):
                portfolio[member, j] = before[j]
            stale[member] = True
    return best
