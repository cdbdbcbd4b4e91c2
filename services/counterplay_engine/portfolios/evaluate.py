"""The cost of a portfolio, under each rule for picking the free player's restricted equilibrium."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import maxent, simplex
from counterplay_engine.equilibria.lp import OutOfTime
from counterplay_engine.equilibria.optimal_face import usable_sequences
from counterplay_engine.equilibria.solve import ITERATIVE, Equilibrium, solve_form
from counterplay_engine.errors import choose
from counterplay_engine.games.sequence_form import forbidden
from counterplay_engine.games.sequence_form.form import Profile, SequenceForm
from counterplay_engine.games.units import Units
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios import matrix_face
from counterplay_engine.portfolios.face_programs import Choice, FacePrograms
from counterplay_engine.portfolios.problem import Problem

MATRIX_ITERATIONS, TREE_ITERATIONS = 10_000, 1000
_ITERATIONS_PER_SLICE = 100
_DECIMALS = 13  # or else normalising a restricted game whose payoffs all tie would magnify its rounding


class Evaluation(NamedTuple):
    cost: float  # normalised
    strategy: Floats  # the free player's, taken from the restricted game
    response: Floats  # the restricted player's best answer to it in the full game
    utility: str
    kind: str  # as `Choice` has it


def _solved(restricted: SequenceForm, clock: Clock) -> Equilibrium:
    return solve_form(restricted, clock, "auto" if restricted.payoffs.matrix is not None else "lp")


def _on_face(
    pick: Callable[[SequenceForm, Profile], Choice],
    problem: Problem,
    plans: Floats,
    clock: Clock,
) -> Choice:
    """`pick` chooses, given the restricted game and one pair of its equilibrium plans."""
    restricted = problem.restricted_game(plans)
    equilibrium = _solved(restricted, clock)
    known = restricted.plans(equilibrium.policies)
    try:
        return pick(restricted, known) if equilibrium.converged else Choice(known[0], "unfinished")
    except OutOfTime:
        return Choice(known[0], "unfinished")


def _by_programs(
    pick: Callable[[FacePrograms], Choice], problem: Problem, plans: Floats, clock: Clock
) -> Choice:
    def pick_by_programs(restricted: SequenceForm, equilibrium: Profile) -> Choice:
        return pick(FacePrograms(problem, restricted, equilibrium, clock))

    return _on_face(pick_by_programs, problem, plans, clock)


def _suits_kernels(problem: Problem) -> bool:
    return problem.is_matrix and not problem.form.payoffs.has_outliers


def _losses(problem: Problem, plans: Floats) -> Floats:
    """The restricted matrix from the portfolio's side: (k, m)."""
    return -(plans[:, 1:] @ problem.payoffs.T)


def _pessimistic(problem: Problem, plans: Floats, clock: Clock) -> Choice:
    if _suits_kernels(problem):
        losses, x = _losses(problem, plans), np.empty(len(problem.payoffs))
        tableau = simplex.allocate(*losses.shape)
        if not np.isnan(
            matrix_face.pessimistic(problem.payoffs, losses, -np.inf, matrix_face.TIE, tableau, x)
        ):
            return Choice(np.append(1.0, x))
    hint = None if problem.is_matrix else by_algorithm("cfr+", problem, plans, clock).plan
    return _by_programs(partial(FacePrograms.worst, hint=hint), problem, plans, clock)


def _optimistic(problem: Problem, plans: Floats, clock: Clock) -> Choice:
    if _suits_kernels(problem):
        x = np.empty(len(problem.payoffs))
        if not np.isnan(matrix_face.optimistic(problem.payoffs, _losses(problem, plans), x)):
            return Choice(np.append(1.0, x))
    return _by_programs(FacePrograms.best, problem, plans, clock)


def _most_entropic(problem: Problem, plans: Floats, clock: Clock) -> Choice:
    def pick(restricted: SequenceForm, equilibrium: Profile) -> Choice:
        plan, converged = maxent.most_entropic(restricted, equilibrium, clock)
        return Choice(plan, "exact" if converged else "unfinished")

    return _on_face(pick, problem, plans, clock)


def _without_forbidden_moves(problem: Problem, restricted: SequenceForm, clock: Clock) -> forbidden.Subgame:
    """An iterative method's average keeps a trace of every move, which a huge penalty would turn into the cost.

    So the forbidden moves that no restricted equilibrium plays are left out.
    """
    allowed = np.ones(problem.free.sequences, bool), np.ones(restricted.treeplexes[1].sequences, bool)
    if problem.form.payoffs.has_outliers:
        equilibrium = restricted.plans(_solved(restricted, clock).policies)
        free = forbidden.safe_sequences(problem.form, 0) | usable_sequences(restricted, 0, equilibrium)
        members = forbidden.safe_sequences(restricted, 1) | (equilibrium[1] > 0)
        allowed = forbidden.playable(problem.free, free), members
    return forbidden.Subgame.of(restricted, allowed)


def by_algorithm(name: str, problem: Problem, plans: Floats, clock: Clock) -> Choice:
    """What an iterative method returns after a fixed number of iterations."""
    subgame = _without_forbidden_moves(problem, problem.restricted_game(plans), clock)
    form, iterations = subgame.form, TREE_ITERATIONS
    if (matrix := form.payoffs.matrix) is not None:
        rounded = np.round(matrix, _DECIMALS)
        form, iterations = (
            SequenceForm.of_matrix(Units.spanning(rounded).normalise(rounded)),
            MATRIX_ITERATIONS,
        )
    solver, done = ITERATIVE[name](form), 0
    while done < iterations and not (done and clock.expired()):
        solver.advance(_ITERATIONS_PER_SLICE)
        done += _ITERATIONS_PER_SLICE
    plan = subgame.whole_plan(0, form.treeplexes[0].plan(next(solver.candidates())[0]))
    return Choice(plan, "exact" if done == iterations else "unfinished")


UTILITIES: dict[str, Callable[[Problem, Floats, Clock], Choice]] = {
    "pessimistic": _pessimistic,
    "pessimistic_milp": partial(_by_programs, FacePrograms.worst_by_milp),
    "optimistic": _optimistic,
    "maxent": _most_entropic,
    **{name: partial(by_algorithm, name) for name in ITERATIVE},
}


def checked_utility(problem: Problem, utility: str = "") -> str:
    """The utility's name, or the default. One that does not suit the game is refused."""
    utility = utility or ("pessimistic" if problem.is_matrix else "cfr+")
    choose(
        "utility", utility, {name: 0 for name in UTILITIES if problem.is_matrix or name != "pessimistic_milp"}
    )
    if utility not in ITERATIVE:
        problem.form.require_explicit()
    if utility == "maxent":
        maxent.check_fits("the free player", problem.free)
    return utility


def evaluate(problem: Problem, portfolio: Floats, clock: Clock, utility: str = "") -> Evaluation:
    utility, value = checked_utility(problem, utility), problem.value
    plan, kind = UTILITIES[utility](problem, problem.plans(portfolio), clock)
    response, wins = problem.punishment(plan)
    if not problem.value_is_exact:  # the true value may be higher, and the cost with it
        kind = "lower_bound" if kind in ("exact", "lower_bound") else "unfinished"
    cost = max(
        value - wins, 0.0
    )  # the plan may guarantee more than the game's own answer did, within its gap
    return Evaluation(cost, problem.free.policy(plan), problem.restricted.policy(response), utility, kind)
