"""The cost of a portfolio of policies, under each rule for picking the free player's restricted equilibrium."""

from collections.abc import Callable
from functools import partial

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import lp, maxent, sequence_lp
from counterplay_engine.equilibria.solve import ITERATIVE, solve
from counterplay_engine.errors import choose
from counterplay_engine.games.sequence_form.pure_plans import count_plans, pure_plans
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios.evaluate import Evaluation
from counterplay_engine.portfolios.trees.problem import TreeProblem

ITERATIONS = 1000
MAX_ENUMERATED = 1024  # pure responses, each of which takes an LP
_SLACK = 1e-11
_STARTS, _ALTERNATIONS = 6, 12


def by_algorithm(name: str, problem: TreeProblem, plans: Floats, clock: Clock) -> Floats:
    solver = ITERATIVE[name](problem.restricted(plans).form)
    for _ in range(10):
        solver.advance(ITERATIONS // 10)
        clock.expired()
    return problem.free.plan(solver.candidates()[0][0])


def _on_face(program: lp.Program, problem: TreeProblem, plans: Floats, clock: Clock) -> lp.Program:
    """The program, whose first variables are the free player's plan, kept to the restricted equilibria."""
    from scipy import sparse

    value = solve(problem.restricted(plans), clock, "lp").lower
    rows = sparse.csr_array(problem.gradients(plans))
    rows.resize(len(plans), program.objective.size)
    return program._replace(
        matrix=sparse.vstack([program.matrix, rows]),
        row_lower=np.append(program.row_lower, np.full(len(plans), value - _SLACK)),
        row_upper=np.append(program.row_upper, np.full(len(plans), np.inf)),
    )


def _best_plan(program: lp.Program, problem: TreeProblem, clock: Clock) -> Floats:
    free = problem.free
    return free.plan(free.policy(lp.maximise(program, clock).primal[: free.sequences]))


def _optimistic(problem: TreeProblem, plans: Floats, clock: Clock) -> Floats:
    losses = problem.game.form.to_scipy(1)
    program = sequence_lp.program(problem.free, problem.bound, losses)
    return _best_plan(_on_face(program, problem, plans, clock), problem, clock)


def _enumerable(problem: TreeProblem) -> bool:
    return count_plans(problem.bound) <= MAX_ENUMERATED


def _pessimistic(problem: TreeProblem, plans: Floats, clock: Clock) -> Floats:
    """The worst equilibrium against each pure response or, with too many, against those that alternation finds."""
    size, flow = problem.free.sequences, sequence_lp.flow_matrix(problem.free)
    root = np.eye(1, flow.shape[0])[0]
    face = _on_face(
        lp.Program(np.zeros(size), flow, root, root, np.zeros(size), np.ones(size)), problem, plans, clock
    )

    def worst_against(response: Floats) -> Floats:
        return _best_plan(face._replace(objective=-problem.game.form.gradient(0, response)), problem, clock)

    def alternated(plan: Floats) -> Floats:
        wins = np.inf
        for _ in range(_ALTERNATIONS):
            before, plan = wins, worst_against(problem.punish(plan))
            if (wins := problem.punishment(plan)[1]) > before - 1e-9:
                break
        return plan

    if _enumerable(problem):
        found = map(worst_against, pure_plans(problem.bound))
    else:
        rng, free = np.random.default_rng(0), problem.free
        starts = [free.plan(free.policy(rng.random(size) ** 4)) for _ in range(_STARTS - 1)]
        found = map(alternated, [by_algorithm("cfr+", problem, plans, clock), *starts])
    return min(found, key=lambda plan: problem.punishment(plan)[1])


def _most_entropic(problem: TreeProblem, plans: Floats, clock: Clock) -> Floats:
    game = problem.restricted(plans)
    maxent.check_fits(game)
    return maxent.most_entropic(game.form, 0, game.form.plans(solve(game, clock, "lp").policies), clock)


UTILITIES: dict[str, Callable[[TreeProblem, Floats, Clock], Floats]] = {
    "pessimistic": _pessimistic,
    "optimistic": _optimistic,
    "maxent": _most_entropic,
    **{name: partial(by_algorithm, name) for name in ITERATIVE},
}


def evaluate(problem: TreeProblem, portfolio: Floats, clock: Clock, utility: str = "cfr+") -> Evaluation:
    plan = choose("utility", utility, UTILITIES)(problem, problem.plans(portfolio), clock.unlimited())
    response, wins = problem.punishment(plan)
    exact = problem.equilibrium.converged and (utility != "pessimistic" or _enumerable(problem))
    cost, kind = max(problem.equilibrium.lower - wins, 0.0), "exact" if exact else "lower_bound"
    return Evaluation(cost, problem.free.policy(plan), problem.bound.policy(response), kind)
