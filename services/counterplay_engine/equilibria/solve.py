"""Choosing a solver, running it to a tolerance, and checking its answer on the game's true payoffs."""

import contextlib
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import matrix, maxent, regret, response, sequence_lp, wide_range
from counterplay_engine.equilibria.lp import OutOfTime
from counterplay_engine.equilibria.regret import RegretMinimiser
from counterplay_engine.equilibria.rnad import RegularisedNashDynamics
from counterplay_engine.errors import InputError, SolverError, choose
from counterplay_engine.games.game import Game
from counterplay_engine.games.sequence_form import forbidden
from counterplay_engine.games.sequence_form.form import SEATS, Profile, SequenceForm
from counterplay_engine.kernel import Floats

# Tolerances are in normalised payoffs, whose ordinary ones span 2.
EXACT = 2e-9
_ITERATIVE = 2e-4
_ROUNDING = 1e-14  # no method is kept running for less than this
_COLD_SIMPLEX_CELLS = 6_000  # in a larger matrix, a rough equilibrium gives the simplex method its start
_WORK_PER_SLICE = 50_000_000  # additions between looks at the clock
_FEWEST_ITERATIONS = 8  # between measurements, each of which costs about as much as one
_QUICK_LP_SIZE = 500_000  # in a smaller tree, the LP is the quickest way to an exact answer
_LP_CLIPS = (1e3, 1e6, 1e9, math.inf)  # the LP sees outliers cut off at each of these in turn


class Iterative(Protocol):
    def advance(self, iterations: int) -> None: ...

    def plan(self, seat: int) -> Floats:
        """The seat's plan that is sure to converge."""

    def candidates(self) -> Iterator[Profile]:
        """Answers to measure, the one that is sure to converge first."""


ITERATIVE: dict[str, Callable[[SequenceForm], Iterative]] = {
    "rm+": partial(RegretMinimiser, rule=regret.CFR_PLUS),
    "cfr+": partial(RegretMinimiser, rule=regret.CFR_PLUS),
    "dcfr": partial(RegretMinimiser, rule=regret.DCFR),
    "pcfr+": partial(RegretMinimiser, rule=regret.PREDICTIVE_CFR_PLUS),
    "rnad": RegularisedNashDynamics,
}


class Equilibrium(NamedTuple):
    """The value lies between `lower` and `upper`, which are normalised and measured by best responses."""

    policies: Profile
    lower: float
    upper: float
    method: str
    iterations: int = 0
    converged: bool = True

    @property
    def value(self) -> float:
        return (self.lower + self.upper) / 2

    @property
    def exploitability(self) -> float:
        return max(self.upper - self.lower, 0.0) / 2


class Tolerance(NamedTuple):
    amount: float
    relative: bool = True  # to the answer's stake, which is 1 unless it plays for outliers


class _Search:
    """Keeps the least exploitable answer offered so far. `scale` turns it into the game's units, for notes."""

    def __init__(self, form: SequenceForm, tolerance: Tolerance, clock: Clock, scale: float) -> None:
        self.form, self.tolerance, self.clock, self.scale = form, tolerance, clock, scale
        self.best = Equilibrium((np.empty(0), np.empty(0)), -math.inf, math.inf, "")
        self._stake = 1.0

    @property
    def met(self) -> bool:
        return self.best.exploitability <= self.tolerance.amount * (
            self._stake if self.tolerance.relative else 1.0
        )

    def is_within(self, accuracy: float) -> bool:
        """Whether the tolerance is met, or the answer is as good as a method of this accuracy can give."""
        return self.met or self.best.exploitability <= accuracy * self._stake

    def offer(self, policies: Profile, method: str, iterations: int = 0) -> float:
        answer = Equilibrium(policies, *response.value_bounds(self.form, policies), method, iterations)
        if answer.exploitability < self.best.exploitability:
            self.best, self._stake = answer, forbidden.stake(self.form, policies)
        return answer.exploitability

    def over(self) -> bool:
        if self.is_within(_ROUNDING):
            return True
        return self.clock.expired(note=f"exploitability {self.best.exploitability * self.scale:.3g}")


class _IterativeRun:
    """An iterative method that is measured at widening intervals."""

    def __init__(self, search: _Search, method: str) -> None:
        self._search, self._method = search, method
        self._solver = ITERATIVE[method](search.form)
        self.iterations, self.gap = 0, math.inf

    def needed(self) -> float:
        """About how many iterations in all will meet the tolerance. The gap falls as their power 3/2."""
        return float(
            self.iterations * max(self.gap / max(self._search.tolerance.amount, _ROUNDING), 1.0) ** (2 / 3)
        )

    def until(self, iterations: float) -> None:
        search = self._search
        longest = max(_WORK_PER_SLICE // search.form.size, _FEWEST_ITERATIONS)
        while self.iterations < iterations and not (self.iterations and search.over()):
            count = min(max(self.iterations // 10, 20), longest)
            self._solver.advance(count)
            self.iterations += count
            self.gap = min(
                search.offer(policies, self._method, self.iterations)
                for policies in self._solver.candidates()
            )


def _by_iterating_on_operator(method: str, search: _Search) -> None:
    """For a game of millions of sequences, where every iteration and every copy of a policy counts.

    A guarantee does not rise steadily, and the seats' peaks seldom coincide. So each keeps its own best plan.
    """
    form, solver = search.form, ITERATIVE[method](search.form)
    plans, guarantees = [np.empty(0), np.empty(0)], [-math.inf, -math.inf]
    iterations, gap, stopping = 0, math.inf, False
    while not stopping and gap > max(search.tolerance.amount, _ROUNDING):
        for _ in range(_FEWEST_ITERATIONS):
            solver.advance(1)
            iterations += 1
            note = f"{iterations} iterations" + (
                f", exploitability {gap * search.scale:.3g}" if gap < math.inf else ""
            )
            if stopping := search.clock.expired(note=note):
                break
        for seat in SEATS:
            plan = solver.plan(seat)
            guarantee = -response.response_value(form, 1 - seat, plan)
            if guarantee > guarantees[seat]:
                plans[seat], guarantees[seat] = plan, guarantee
        gap = -sum(guarantees) / 2
    search.offer(form.policies((plans[0], plans[1])), method, iterations)


def _by_iterating(method: str, search: _Search) -> None:
    if search.form.payoffs.is_explicit:
        _IterativeRun(search, method).until(math.inf)
    else:
        _by_iterating_on_operator(method, search)


def _by_wide_range(search: _Search, payoffs: Floats, clock: Clock) -> None:
    for policies in wide_range.candidates(payoffs, clock):
        search.offer(policies, "simplex")
        if search.is_within(EXACT):
            return


def _by_lp(search: _Search, share: float = 1.0) -> None:
    form, clock = search.form, search.clock.share(share)

    def accept(policies: Profile) -> bool:
        search.offer(policies, "lp")
        return search.is_within(EXACT)

    with contextlib.suppress(OutOfTime):
        for limit in _LP_CLIPS if form.payoffs.has_outliers else [math.inf]:
            with contextlib.suppress(SolverError):
                return sequence_lp.solve(
                    form if limit == math.inf else forbidden.clipped(form, limit), clock, accept
                )
        if form.payoffs.matrix is not None:
            _by_wide_range(search, form.payoffs.matrix, clock)
        elif not search.best.method:
            raise SolverError("the LP solver failed on this game; use an iterative method, such as dcfr")


def _matrix_by_fastest(payoffs: Floats, search: _Search) -> None:
    try:
        if search.form.payoffs.has_outliers:
            return _by_wide_range(search, payoffs, search.clock)
        if payoffs.size <= _COLD_SIMPLEX_CELLS:
            search.offer(matrix.solve_cold(payoffs, search.clock), "simplex")
        else:
            _IterativeRun(search, "dcfr").until(40 + min(payoffs.shape) // 20)
            if not search.over():
                search.offer(matrix.solve_near(payoffs, search.best.policies, search.clock), "simplex")
    except OutOfTime:
        return
    except SolverError:
        pass  # OR-Tools is slower, but copes with worse conditioning
    if not search.over():
        _by_lp(search)


def _tree_by_fastest(search: _Search) -> None:
    """Race two regret minimisers while that looks quicker than the LP, whose time is counted in iterations."""
    size = search.form.size
    lp_iterations = max(3000, size // 50)
    first_budget = lp_iterations // 60
    runs = [_IterativeRun(search, "dcfr"), _IterativeRun(search, "pcfr+")]
    budget = 0 if search.tolerance.amount <= EXACT and size < _QUICK_LP_SIZE else first_budget
    while budget and not (runs[0].iterations and search.over()):
        for run in runs:
            run.until(budget)
        leader = min(runs, key=lambda run: run.gap)
        if budget >= 2 * first_budget and leader.needed() > lp_iterations:
            break
        if budget >= 4 * first_budget:
            runs = [leader]
        budget *= 2
    if not search.over():
        with contextlib.suppress(SolverError):
            _by_lp(search, share=0.8)
    if not search.is_within(EXACT):
        min(runs, key=lambda run: run.gap).until(math.inf)


def _by_fastest(search: _Search) -> None:
    payoffs = search.form.payoffs
    if payoffs.matrix is not None:
        _matrix_by_fastest(payoffs.matrix, search)
    elif not payoffs.is_explicit:  # there can be no LP, and each iteration is too dear to run two methods
        _by_iterating("dcfr", search)
    else:
        _tree_by_fastest(search)


METHODS: dict[str, Callable[[_Search], None]] = {
    "auto": _by_fastest,
    "lp": _by_lp,
    **{name: partial(_by_iterating, name) for name in ITERATIVE},
}


def _without_forbidden_moves(run: Callable[[_Search], None], search: _Search) -> None:
    """Solve without them, and bring back only those that a best response then plays."""
    form = search.form
    allowed = forbidden.safe_sequences(form, 0), forbidden.safe_sequences(form, 1)
    while True:
        subgame = forbidden.Subgame.of(form, allowed)
        inner = _Search(subgame.form, search.tolerance, search.clock, search.scale)
        run(inner)
        if not inner.best.method:
            return
        policies = subgame.whole_policies(inner.best.policies)
        search.offer(policies, inner.best.method, inner.best.iterations)
        plans = form.plans(policies)
        first, second = (
            response.best_response(form.treeplexes[seat], form.gradient(seat, plans[1 - seat])) > 0
            for seat in SEATS
        )
        if search.over() or not ((first & ~allowed[0]).any() or (second & ~allowed[1]).any()):
            return
        allowed = allowed[0] | first, allowed[1] | second


def default_tolerance(form: SequenceForm, method: str) -> Tolerance:
    iterative = method in ITERATIVE or not form.payoffs.is_explicit
    return Tolerance(_ITERATIVE if iterative else EXACT)


def solve_form(
    form: SequenceForm,
    clock: Clock,
    method: str = "auto",
    tolerance: Tolerance | None = None,
    scale: float = 1.0,
) -> Equilibrium:
    """An equilibrium within the tolerance; or else the best found, with `converged` false."""
    run = choose("method", method, METHODS)
    search = _Search(form, tolerance or default_tolerance(form, method), clock, scale)
    if form.payoffs.has_outliers:
        _without_forbidden_moves(run, search)
    else:
        run(search)
    if not search.met:
        search.offer(form.uniform(), "uniform")
    return search.best._replace(converged=search.met)


def check(game: Game, method: str, most_entropic: bool = False) -> None:
    """Refuse at once what cannot be done in this game."""
    choose("method", method, METHODS)
    form = game.form
    if most_entropic and method in ITERATIVE:
        raise InputError(f"the maximum-entropy equilibrium is exact, which {method} is not; use auto or lp")
    if most_entropic:
        maxent.check_fits(game.name, *form.treeplexes)
    if most_entropic or method == "lp":
        form.require_explicit()


def _in_units(game: Game, tolerance: float | None) -> Tolerance | None:
    return None if tolerance is None else Tolerance(tolerance / game.units.scale, relative=False)


def solve(game: Game, clock: Clock, method: str = "auto", tolerance: float | None = None) -> Equilibrium:
    """As `solve_form`, with `tolerance` in the game's units."""
    return solve_form(game.form, clock, method, _in_units(game, tolerance), game.units.scale)


def solve_maxent(
    game: Game, clock: Clock, method: str = "auto", tolerance: float | None = None
) -> Equilibrium:
    """The equilibrium in which each player's strategy has the most entropy."""
    check(game, method, most_entropic=True)
    form = game.form
    # Most of the tolerance is left for the search, which starts from what this answer guarantees.
    known = solve_form(form, clock, method, Tolerance(EXACT / 10), game.units.scale)
    if known.exploitability > EXACT * forbidden.stake(form, known.policies):
        return known
    first, second = form.plans(known.policies)
    try:
        first_plan, first_converged = maxent.most_entropic(form, (first, second), clock)
        second_plan, second_converged = maxent.most_entropic(form.swapped(), (second, first), clock)
    except OutOfTime:
        return known._replace(converged=False)
    search = _Search(form, _in_units(game, tolerance) or Tolerance(EXACT), clock, game.units.scale)
    search.offer(form.policies((first_plan, second_plan)), "maxent")
    return search.best._replace(converged=search.met and first_converged and second_converged)
