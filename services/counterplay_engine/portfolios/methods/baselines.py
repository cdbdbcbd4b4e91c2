"""The paper's double-oracle and random baselines."""

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.solve import solve
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.portfolios.problem import Found, Problem, Settings


def double_oracle(problem: Problem, k: int, settings: Settings, clock: Clock) -> Found:
    """Start from the responses to uniform play, and add best responses until player 2 has k."""
    payoffs = problem.payoffs
    rows, columns = [int(payoffs.mean(axis=1).argmax())], [int(payoffs.mean(axis=0).argmin())]
    while len(columns) < k:
        x, y = solve(MatrixGame(payoffs[np.ix_(rows, columns)]), Clock()).policies
        wins, row = x @ payoffs[rows], int((payoffs[:, columns] @ y).argmax())
        column = int(wins.argmin())
        if (row in rows and column in columns) or clock.expired(len(columns) / k):
            # It has converged, or must stop: fill up with the best of the other answers to x.
            columns += [j for j in np.argsort(wins, kind="stable").tolist() if j not in columns]
        rows += [row] * (row not in rows)
        columns += [column] * (column not in columns)
    return Found(problem.pure(columns[:k]))


def random_mixed(problem: Problem, k: int, settings: Settings, clock: Clock) -> Found:
    weights = np.random.default_rng(settings.seed).random((k, problem.payoffs.shape[1]))
    return Found(weights / weights.sum(axis=1, keepdims=True))
