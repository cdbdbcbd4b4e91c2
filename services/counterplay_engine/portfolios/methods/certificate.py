"""Building the portfolio against which a chosen strategy is player 1's only equilibrium."""

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import lp
from counterplay_engine.errors import SolverError
from counterplay_engine.kernel import Floats

_LEAST_MARGIN = 1e-8


def pin(payoffs: Floats, x: Floats, clock: Clock) -> tuple[Floats, float] | None:
    """One member for each row in x's support, and the margin τ; or None if no margin is possible.

    Member l pays support row i the amount c + τ([i = l] − x_l), so only x earns c against them all.
    Every other row earns at most c − τ against their mean.
    """
    from scipy import sparse

    inside = x > 1e-12
    s, others, n = int(inside.sum()), int((~inside).sum()), payoffs.shape[1]
    tilts = (np.eye(s) - x[inside, None]).reshape(-1, 1)
    # The variables are the members, one after another, then c and τ.
    matrix = sparse.block_array(
        [
            [sparse.kron(sparse.eye(s), payoffs[inside]), -np.ones((s * s, 1)), -tilts],
            [sparse.kron(sparse.eye(s), np.ones((1, n))), None, None],
            [sparse.csr_array(np.tile(payoffs[~inside] / s, s)), -np.ones((others, 1)), np.ones((others, 1))],
        ]
    )
    upper = np.concatenate([np.zeros(s * s), np.ones(s), np.zeros(others)])
    program = lp.Program(
        objective=np.append(np.zeros(s * n + 1), 1.0),
        matrix=matrix,
        row_lower=np.append(upper[: s * s + s], np.full(others, -np.inf)),
        row_upper=upper,
        lower=np.append(np.zeros(s * n), [-np.inf, 0.0]),
        upper=np.append(np.full(s * n + 1, np.inf), 2.0),
    )
    try:
        solution = lp.maximise(program, clock)
    except (SolverError, lp.OutOfTime):
        return None  # the caller goes on without a certificate
    if solution.value < _LEAST_MARGIN:
        return None
    members = np.maximum(solution.primal[:-2].reshape(s, n), 0.0)
    return members / members.sum(axis=1, keepdims=True), solution.value
