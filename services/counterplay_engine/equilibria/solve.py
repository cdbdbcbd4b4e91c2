"""Choosing a solver, running it to a tolerance, and checking its answer."""

import contextlib
import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import matrix, maxent, regret, response, sequence_lp
from counterplay_engine.equilibria.lp import OutOfTime
from counterplay_engine.equilibria.regret import RegretMinimiser
from counterplay_engine.equilibria.rnad import RegularisedNashDynamics
from counterplay_engine.errors import InputError, SolverError, choose
from counterplay_engine.games.game import Game
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.sequence_form.form import Profile, SequenceForm

# Tolerances in normalised payoffs, which span 2.
EXACT = 2e-9
_ITERATIVE = 2e-4
_COLD_SIMPLEX_CELLS = 6_000
_WORK_PER_SLICE = 50_000_000


class Iterative(Protocol):
    def advance(self, iterations: int) -> None: ...

    def candidates(self) -> list[Profile]: ...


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


class _Search:
    """Keeps the least exploitable answer offered so far."""

    def __init__(self, game: Game, tolerance: float, clock: Clock) -> None:
        self.game, self.tolerance, self.clock = game, tolerance, clock
        self.best = Equilibrium((np.empty(0), np.empty(0)), -math.inf, math.inf, "")

    @property
    def met(self) -> bool:
        return self.best.exploitability <= self.tolerance

    def offer(self, policies: Profile, method: str, iterations: int = 0) -> float:
        if isinstance(self.game, MatrixGame):  # spares a small game the building of its sequence form
            payoffs = self.game.normalised
            bounds = float((policies[0] @ payoffs).min()), float((payoffs @ policies[1]).max())
        else:
            bounds = response.value_bounds(self.game.form, policies)
        answer = Equilibrium(policies, *bounds, method, iterations)
        if answer.exploitability < self.best.exploitability:
            self.best = answer
        return answer.exploitability

    def over(self) -> bool:
        gap = self.best.exploitability * self.game.units.scale
        return self.met or self.clock.expired(note=f"exploitability {gap:.3g}")


class _Run:
    """An iterative method that is measured at widening intervals."""

    def __init__(self, search: _Search, method: str) -> None:
        self._search, self._method = search, method
        self._solver = ITERATIVE[method](search.game.form)
        self.iterations, self.gap = 0, math.inf

    def until(self, iterations: float) -> None:
        longest = max(_WORK_PER_SLICE // self._search.game.form.size, 8)
        while self.iterations < iterations and not (self.iterations and self._search.over()):
            count = min(max(self.iterations // 10, 20), longest)
            self._solver.advance(count)
            self.iterations += count
            self.gap = min(
                self._search.offer(p, self._method, self.iterations) for p in self._solver.candidates()
            )


def _iterate(method: str, search: _Search) -> None:
    _Run(search, method).until(math.inf)


def _by_lp(search: _Search, share: float = 1.0) -> None:
    with contextlib.suppress(OutOfTime):
        search.offer(sequence_lp.solve(search.game.form, search.clock.share(share)), "lp")
        if not search.met:
            raise SolverError("the LP solver's answer failed the exploitability check")


def _matrix_by_fastest(game: MatrixGame, search: _Search) -> None:
    payoffs = game.normalised
    try:
        if payoffs.size <= _COLD_SIMPLEX_CELLS:
            search.offer(matrix.solve_cold(payoffs, search.clock), "simplex")
        else:
            _Run(search, "dcfr").until(40 + min(payoffs.shape) // 20)
            if not search.over():
                search.offer(matrix.solve_near(payoffs, search.best.policies, search.clock), "simplex")
    except OutOfTime:
        return
    except SolverError:
        pass  # OR-Tools is slower, but copes with worse conditioning
    if not search.over():
        _by_lp(search)


def _tree_by_fastest(search: _Search) -> None:
    """Iterate while that looks quicker than the LP, whose time is counted here in iterations."""
    size = search.game.form.size
    lp_time = max(3000, size // 50)
    runs = [_Run(search, "dcfr"), _Run(search, "pcfr+")]
    # On a small tree an exact answer is quickest by LP. On a large one, predictive CFR+ may get there first.
    budget = 0 if search.tolerance <= EXACT and size < 500_000 else lp_time // 60
    while budget and not (runs[0].iterations and search.over()):
        for run in runs:
            run.until(budget)
        leader = min(runs, key=lambda run: run.gap)
        needed = budget * (max(leader.gap / search.tolerance, 1.0)) ** (2 / 3)
        if budget >= lp_time // 60 * 2 and needed > lp_time:
            break
        if budget >= lp_time // 60 * 4:
            runs = [leader]
        budget *= 2
    if not search.over():
        _by_lp(search, share=0.8)
    min(runs, key=lambda run: run.gap).until(0 if search.met else math.inf)


def _by_fastest(search: _Search) -> None:
    if isinstance(search.game, MatrixGame):
        _matrix_by_fastest(search.game, search)
    else:
        _tree_by_fastest(search)


METHODS: dict[str, Callable[[_Search], None]] = {
    "auto": _by_fastest,
    "lp": _by_lp,
    **{name: partial(_iterate, name) for name in ITERATIVE},
}


def solve(game: Game, clock: Clock, method: str = "auto", tolerance: float | None = None) -> Equilibrium:
    """An equilibrium within `tolerance`, in the game's units; or, when time runs out, the best found."""
    run = choose("method", method, METHODS)
    if tolerance is not None:
        normalised = max(tolerance / game.units.scale, EXACT)
    else:
        normalised = _ITERATIVE if method in ITERATIVE else EXACT
    search = _Search(game, normalised, clock)
    run(search)
    if not search.met:
        search.offer(game.form.uniform(), "uniform")
    return search.best._replace(converged=search.met)


def check_maxent(game: Game, method: str) -> None:
    if method in ITERATIVE:
        raise InputError(f"the maximum-entropy equilibrium is exact, which {method} is not; use auto or lp")
    maxent.check_fits(game)


def solve_maxent(game: Game, clock: Clock, method: str = "auto") -> Equilibrium:
    """The equilibrium in which each player's strategy has the most entropy."""
    check_maxent(game, method)
    # A vertex, as from a simplex method, tells exactly which actions are unused.
    vertex = solve(game, clock, method if isinstance(game, MatrixGame) else "lp")
    if not vertex.converged:
        return vertex
    search = _Search(game, 10 * EXACT, clock)
    try:
        search.offer(maxent.spread(game.form, vertex.policies, clock), "maxent")
    except OutOfTime:
        return vertex._replace(converged=False)
    if not search.met:
        raise SolverError("the maximum-entropy equilibrium failed the exploitability check")
    return search.best
