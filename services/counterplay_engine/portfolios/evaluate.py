"""The cost of a portfolio, under each rule for picking player 1's restricted equilibrium."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import lp, maxent, simplex
from counterplay_engine.equilibria.solve import ITERATIVE, solve
from counterplay_engine.errors import SolverError, choose
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios import face
from counterplay_engine.portfolios.problem import Problem


class Evaluation(NamedTuple):
    cost: float  # normalised
    strategy: Floats  # the free player's, taken from the restricted game
    response: Floats  # the restricted player's best answer to it in the full game
    kind: str = "exact"  # or "lower_bound"


def _checked(guarantee: float, x: Floats) -> Floats:
    if np.isnan(guarantee):
        raise SolverError("the simplex method failed on the restricted game")
    return x


def _pessimistic(problem: Problem, portfolio: Floats, clock: Clock) -> Floats:
    losses, x = problem.losses(portfolio), np.empty(len(problem.payoffs))
    room = simplex.allocate(*losses.shape)
    return _checked(face.pessimistic(problem.payoffs, losses, -np.inf, face.TIE, room, x), x)


def _optimistic(problem: Problem, portfolio: Floats, clock: Clock) -> Floats:
    x = np.empty(len(problem.payoffs))
    return _checked(face.optimistic(problem.payoffs, problem.losses(portfolio), x), x)


def _restricted(problem: Problem, portfolio: Floats) -> MatrixGame:
    # Rounded, or else normalising a game whose payoffs all tie would blow its rounding errors up.
    return MatrixGame(np.round(problem.payoffs @ portfolio.T, 13))


def _pessimistic_by_milp(problem: Problem, portfolio: Floats, clock: Clock) -> Floats:
    """The paper's program. Its variables are x, a binary for each possible response, and the utility."""
    m, n = problem.payoffs.shape
    k, restricted, big = len(portfolio), _restricted(problem, portfolio), 2.0
    value = restricted.units.payoff(solve(restricted, clock).lower)
    matrix = np.zeros((2 + k + n, m + n + 1))
    matrix[0, :m] = matrix[1, m:-1] = 1.0
    matrix[2 : 2 + k, :m] = restricted.payoffs.T
    matrix[2 + k :] = np.hstack([problem.payoffs.T, big * np.eye(n), -np.ones((n, 1))])
    program = lp.Program(
        objective=np.append(np.zeros(m + n), -1.0),
        matrix=matrix,
        row_lower=np.concatenate([[1, 1], np.full(k, value - 1e-12), np.full(n, -np.inf)]),
        row_upper=np.concatenate([[1, 1], np.full(k, np.inf), np.full(n, big)]),
        lower=np.append(np.zeros(m + n), -1.0),
        upper=np.ones(m + n + 1),
        integers=range(m, m + n),
    )
    x = np.maximum(lp.maximise(program, clock).primal[:m], 0.0)
    return np.asarray(x / x.sum())


def _most_entropic(problem: Problem, portfolio: Floats, clock: Clock) -> Floats:
    game = _restricted(problem, portfolio)
    maxent.check_fits(game)
    plan = maxent.most_entropic(game.form, 0, game.form.plans(solve(game, clock).policies), clock)
    return game.form.treeplexes[0].policy(plan)


def _by_algorithm(name: str, problem: Problem, portfolio: Floats, clock: Clock) -> Floats:
    solver = ITERATIVE[name](_restricted(problem, portfolio).form)
    for _ in range(100):
        solver.advance(100)
        clock.expired()
    return solver.candidates()[0][0]


UTILITIES: dict[str, Callable[[Problem, Floats, Clock], Floats]] = {
    "pessimistic": _pessimistic,
    "pessimistic_milp": _pessimistic_by_milp,
    "optimistic": _optimistic,
    "maxent": _most_entropic,
    **{name: partial(_by_algorithm, name) for name in ITERATIVE},
}


def evaluate(problem: Problem, portfolio: Floats, clock: Clock, utility: str = "pessimistic") -> Evaluation:
    x = choose("utility", utility, UTILITIES)(problem, portfolio, clock.unlimited())
    wins = x @ problem.payoffs
    return Evaluation(max(problem.value - float(wins.min()), 0.0), x, problem.pure([int(wins.argmin())])[0])
