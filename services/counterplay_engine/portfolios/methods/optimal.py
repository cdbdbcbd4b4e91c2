"""The best mixed portfolio: bound every portfolio by a search over supports, then build one that meets it."""

import contextlib
from collections.abc import Collection

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.errors import LimitError, SolverError
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios import matrix_face
from counterplay_engine.portfolios.evaluate import evaluate
from counterplay_engine.portfolios.methods import certificate, local_search
from counterplay_engine.portfolios.methods.base import Build, Construction, Settings
from counterplay_engine.portfolios.methods.supports import SupportSearch
from counterplay_engine.portfolios.problem import CLOSE, Problem

_PATIENCE = 60  # restarts of the local search in a row that may fail to improve


class _Best:
    """The cheapest portfolio so far, always by its own evaluation."""

    def __init__(self, problem: Problem, k: int, clock: Clock) -> None:
        self.problem, self.k, self.clock = problem, k, clock
        # Copies of a row tie with each other whatever the portfolio, but do not change its cost.
        self.rows = problem.payoffs[np.sort(np.unique(problem.payoffs, axis=0, return_index=True)[1])]
        self.portfolio, self.cost, self.margin, self.bound = np.empty((0, 0)), np.inf, 0.0, 0.0

    @property
    def certified(self) -> bool:
        return self.cost <= self.bound + CLOSE

    def offer(self, members: Floats, margin: float = 0.0) -> bool:
        # Padding with a mixture of the members leaves the restricted game's equilibria as they are.
        portfolio = np.vstack([members, np.tile(members.mean(axis=0), (self.k - len(members), 1))])
        cost = evaluate(self.problem, portfolio, self.clock.unlimited()).cost
        improved = cost < self.cost - CLOSE / 10
        if improved:
            self.portfolio, self.cost, self.margin = portfolio, cost, margin
        return improved

    def offer_pinned(self, x: Floats, clock: Clock) -> bool:
        pinned = certificate.pin(self.rows, x, clock)
        return pinned is not None and self.offer(*pinned)

    def supports(self, level: float) -> SupportSearch:
        return SupportSearch(self.rows, self.k, self.problem.equilibrium.policies[1], level)


def _best_supports(best: _Best, rng: np.random.Generator, clock: Clock) -> list[Floats]:
    """Ever better strategies on k rows. If the search finishes, the last one sets the bound."""
    search, value, found = best.supports(-np.inf), best.problem.value, list[Floats]()

    def improve(kept: Floats, stage: Clock) -> bool:
        for x in search.containing(np.array(kept, np.int64), stage, "searching supports"):
            found.append(x)
            search.level = matrix_face.guarantee(best.rows, x)
            if search.level >= value - CLOSE / 2:
                return True
        return search.exhausted

    # A short exact search often ends it. If not, searching around the best support raises the level,
    # which both shortens the full search and gives a good answer should that run out of time.
    finished = improve(np.empty(0), Clock(min(0.02, clock.remaining)))
    stage, failures = clock.share(0.4), 0
    while not finished and found and failures < 10 * best.k**2 and not stage.expired():
        support, before = np.flatnonzero(found[-1]), len(found)
        freed = rng.integers(1, 4)
        finished = improve(rng.permutation(support)[: max(min(support.size, best.k - freed), 1)], stage)
        failures = 0 if len(found) > before else failures + 1
    if finished or improve(np.empty(0), clock):
        best.bound = max(value - search.level, 0.0)
    return found


def _search_locally(best: _Best, rng: np.random.Generator, clock: Clock) -> None:
    payoffs, failures = best.problem.payoffs, 0
    steps = int(np.clip(20_000_000 // payoffs.size, 2, 3000))
    while failures < _PATIENCE and not best.certified and not clock.expired(note="searching locally"):
        start = best.portfolio.copy()
        fresh = rng.random(best.k) < rng.choice([0.0, 0.5, 1.0])
        start[fresh] = rng.dirichlet(np.full(payoffs.shape[1], 0.3), int(fresh.sum()))
        local_search.climb(payoffs, start, rng.random((steps, 5)))
        before = best.cost
        best.offer(start / start.sum(axis=1, keepdims=True))
        failures = 0 if best.cost < before - 1e-4 else failures + 1


def optimal(
    problem: Problem, k: int, settings: Settings, clock: Clock, rivals: Collection[Build]
) -> Construction:
    best, rng = _Best(problem, k, clock), np.random.default_rng(settings.seed)
    support = np.flatnonzero(problem.equilibrium.policies[1])
    if support.size <= k:  # player 2's equilibrium fits, which is enough unless the game has ties
        best.offer(problem.pure(support))
    if not best.certified:
        for x in reversed(_best_supports(best, rng, clock.share(0.75))):
            if best.offer_pinned(x, clock) or clock.expired():
                break

    for rival in rivals:
        if best.certified or (best.portfolio.size and clock.expired()):
            break
        with contextlib.suppress(LimitError, SolverError):
            best.offer(rival(problem, k, settings, clock.share(0.6)).portfolio)
    if not best.certified:
        # The best support admits no margin, but a lesser one may.
        search, stage = best.supports(problem.value - best.cost), clock.share(0.5)
        for x in search.containing(np.empty(0, np.int64), stage, "trying other supports"):
            if best.offer_pinned(x, stage):
                search.level = problem.value - best.cost
            if best.certified:
                break
    _search_locally(best, rng, clock)
    return Construction(best.portfolio, best.bound, best.margin)
