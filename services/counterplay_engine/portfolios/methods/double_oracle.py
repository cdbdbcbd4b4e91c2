"""Double oracle: add the response that punishes the free player's restricted equilibrium, until there are k."""

from collections.abc import Callable

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.solve import solve
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios.evaluate import by_algorithm
from counterplay_engine.portfolios.methods.base import Construction, Settings
from counterplay_engine.portfolios.problem import Problem

Punish = Callable[[Floats], Floats]  # from the free player's plan to the plan that punishes it
Extend = Callable[[Floats], Floats]  # from the members' plans to one or more plans to add


def grow(first: Floats, k: int, extend: Extend, clock: Clock) -> Floats:
    """k plans, from the first. Out of time, some are repeated."""
    plans = first[None]
    while len(plans) < k and not clock.expired(len(plans) / k, f"{len(plans)} of {k} members"):
        plans = np.vstack([plans, extend(plans)])
    return np.resize(plans, (k, first.size))


def against_whole_space(problem: Problem, punish: Punish, clock: Clock) -> Extend:
    """The free player keeps all of its strategies, and solves by CFR+ as a depth-limited solver would."""
    return lambda plans: punish(by_algorithm("cfr+", problem, plans, clock.unlimited()).plan)


def _against_own_responses(problem: Problem, k: int) -> Extend:
    """As in the paper's matrices: the free player too has only the best responses that it has found."""
    payoffs = problem.payoffs
    rows = [int(payoffs.mean(axis=1).argmax())]

    def extend(plans: Floats) -> Floats:
        columns = plans[:, 1:].argmax(axis=1).tolist()
        while True:
            x, y = solve(MatrixGame(payoffs[np.ix_(rows, columns)]), Clock()).policies
            wins, row = x @ payoffs[rows], int((payoffs[:, columns] @ y).argmax())
            answers = np.argsort(wins, kind="stable").tolist()
            row_is_new = row not in rows
            if row_is_new:
                rows.append(row)
            if answers[0] not in columns:
                return problem.plans(problem.pure(answers[:1]))
            if not row_is_new:  # it has converged, so the best of the other answers to x fill it up
                return problem.plans(
                    problem.pure([column for column in answers if column not in columns][:k])
                )

    return extend


def double_oracle(problem: Problem, k: int, settings: Settings, clock: Clock) -> Construction:
    if problem.is_matrix:
        first = problem.plans(problem.pure([int(problem.payoffs.mean(axis=0).argmin())]))[0]
        extend = _against_own_responses(problem, k)
    else:
        first = problem.punish(problem.free.plan(problem.free.uniform()))
        extend = against_whole_space(problem, problem.punish, clock)
    return Construction(problem.policies(grow(first, k, extend, clock)))
