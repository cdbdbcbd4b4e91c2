"""The portfolio whose members, between them, come within the least ε of dominating every column."""

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import lp
from counterplay_engine.errors import LimitError, SolverError
from counterplay_engine.portfolios.methods.base import Construction, Settings
from counterplay_engine.portfolios.problem import Problem

MAX_TERMS = 1_000_000
_DECIMALS = 7  # the MILP solver fails on near-duplicates that differ by less


def epsilon_dominance(problem: Problem, k: int, settings: Settings, clock: Clock) -> Construction:
    """The variables are the members (k, n), their payoffs (k, m), each column's member (k, n), and ε."""
    from scipy import sparse

    payoffs = np.round(problem.payoffs, _DECIMALS)
    m, n = payoffs.shape
    if k * m * n > MAX_TERMS:
        raise LimitError(f"epsilon_dominance is limited to k × m × n ≤ {MAX_TERMS:,}; use another method")

    def each_member(block: object) -> object:
        return sparse.kron(sparse.eye(k), block)

    # A member's payoff to row i is at most that row's highest, which makes this the tightest switch.
    switches = (payoffs.max(axis=1, keepdims=True) - payoffs).T  # (n, m)
    switched = sparse.block_diag(list(switches[:, :, None]))
    matrix = sparse.block_array(
        [
            [each_member(np.ones((1, n))), None, None, None],
            [None, None, sparse.hstack([sparse.eye(n)] * k), None],
            [each_member(payoffs), -sparse.eye(k * m), None, None],
            [
                None,
                each_member(sparse.vstack([sparse.eye(m)] * n)),
                each_member(switched),
                -np.ones((k * n * m, 1)),
            ],
        ]
    )
    fixed = np.append(np.ones(k + n), np.zeros(k * m))
    # Members are interchangeable, so column j may be kept to the first j + 1 of them.
    allowed = np.triu(np.ones((k, n))).ravel()
    program = lp.Program(
        objective=np.append(np.zeros(k * (2 * n + m)), -1.0),
        matrix=matrix,
        row_lower=np.append(fixed, np.full(k * n * m, -np.inf)),
        row_upper=np.append(fixed, np.tile(payoffs.max(axis=1), k * n)),
        lower=np.concatenate([np.zeros(k * n), np.full(k * m, -1.0), np.zeros(k * n + 1)]),
        upper=np.concatenate([np.ones(k * (n + m)), allowed, [2.0]]),
        integers=range(k * (n + m), k * (2 * n + m)),
    )
    try:
        members = np.maximum(lp.maximise(program, clock, settle=True).primal[: k * n].reshape(k, n), 0.0)
    except (lp.OutOfTime, SolverError):  # the heaviest actions of the equilibrium stand in
        members = problem.pure(np.argsort(-problem.equilibrium.policies[1])[:k])
    return Construction(members / members.sum(axis=1, keepdims=True))
