"""Building a portfolio: the search over its size, and the verdict on whether it is optimal."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError, LimitError, SolverError, choose
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios.evaluate import Evaluation, evaluate
from counterplay_engine.portfolios.methods import gct
from counterplay_engine.portfolios.methods.base import Construction, Settings
from counterplay_engine.portfolios.methods.registry import MATRIX_METHODS, METHODS, TREE_METHODS
from counterplay_engine.portfolios.ordinary import OrdinaryProblem
from counterplay_engine.portfolios.population import PopulationSource
from counterplay_engine.portfolios.problem import CLOSE, Problem

MAX_PROBABILITIES = 100_000_000
_LONGEST_TREE_CURVE = 16  # where k is not given


@dataclass(frozen=True)
class Request:
    method: str  # empty for the default
    k: int | None  # with `max_cost` or `curve`, the largest to try
    max_cost: float | None  # in the game's units
    curve: bool
    time_limit: float  # seconds for each size
    settings: Settings

    def __post_init__(self) -> None:
        choose("method", self.method or "optimal", METHODS)
        choose("normalisation", self.settings.normalisation, gct.NORMALISATIONS)
        choose("grounding", self.settings.grounding, gct.GROUNDINGS)
        if self.k is None and self.max_cost is None and not self.curve:
            raise InputError("give k, the portfolio's size, or max_cost, the largest acceptable cost")


class CostPoint(NamedTuple):
    k: int
    cost: float
    lower_bound: float


class Portfolio(NamedTuple):
    """Its figures are normalised."""

    strategies: Floats  # (k, policy length)
    evaluation: Evaluation
    lower_bound: float
    margin: float
    optimal: bool
    method: str
    curve: list[CostPoint]


def checked(problem: Problem, request: Request) -> Request:
    """The request with its method named. One that does not suit the game is refused."""
    method = request.method or ("optimal" if problem.is_matrix else "search")
    choose(
        f"method for a {'matrix' if problem.is_matrix else 'tree'}",
        method,
        MATRIX_METHODS if problem.is_matrix else TREE_METHODS,
    )
    if METHODS[method].clusters and not gct.fits(problem):
        raise LimitError(
            f"{method} clusters many policies, and those of {problem.game.name} are too long; use search, "
            "double_oracle or action_bias"
        )
    k, actions = request.k or 0, problem.restricted.sequences - 1
    if problem.is_matrix and k > actions:
        raise InputError(f"k = {k}, but player {problem.seat + 1} has only {actions} actions")
    if k * actions > MAX_PROBABILITIES:
        raise LimitError(f"k = {k} is past the limit of {MAX_PROBABILITIES:,} probabilities in all")
    return replace(request, method=method)


def verified_bound(bound: float, cost: float, tolerance: float) -> float:
    """A bound above a measured cost means that a solver went wrong, unless they differ only by rounding."""
    if bound > cost + tolerance:
        raise SolverError(
            f"the lower bound is above a portfolio's measured cost, by {bound - cost:.3g} normalised"
        )
    return cost if bound > cost else bound


def _build(ordinary: OrdinaryProblem, request: Request, k: int, clock: Clock) -> Construction:
    problem = ordinary.problem
    size = min(k, problem.payoffs.shape[1]) if problem.is_matrix else k  # the forbidden actions are gone
    built = METHODS[request.method].build(problem, size, request.settings, clock.limited(request.time_limit))
    return ordinary.in_original(
        built._replace(portfolio=np.resize(built.portfolio, (k, built.portfolio.shape[1])))
    )


def construct(
    problem: Problem, request: Request, clock: Clock, population: Floats | None = None
) -> Portfolio:
    """`population` is the restricted player's policies, for a method that takes one. `clock` sets no limit."""
    request = checked(problem, request)
    source = PopulationSource(population, request.settings.seed)
    request = replace(request, settings=replace(request.settings, population=source))
    ordinary = OrdinaryProblem(problem, keep_moves=METHODS[request.method].takes_population)
    tolerance = CLOSE * ordinary.precision
    largest = request.k or (problem.payoffs.shape[1] if problem.is_matrix else _LONGEST_TREE_CURVE)
    if request.max_cost is not None:
        smallest, enough = 1, request.max_cost / problem.scale
    else:  # with no size given, a curve ends where the cost reaches 0
        smallest, enough = 1 if request.curve else largest, -np.inf if request.k else 0.0

    curve = []
    for k in range(smallest, largest + 1):
        built = _build(ordinary, request, k, clock)
        evaluation = evaluate(problem, built.portfolio, clock.unlimited())
        is_exact = evaluation.kind == "exact"
        bound = verified_bound(built.lower_bound, evaluation.cost, tolerance) if is_exact else 0.0
        curve.append(CostPoint(k, evaluation.cost, bound))
        if evaluation.cost <= enough + tolerance:
            break
    else:
        if request.max_cost is not None:
            raise InputError(
                f"{request.method} found no portfolio of up to {largest} strategies that costs at most "
                f"{request.max_cost:g}; the last cost {problem.scale * evaluation.cost:.6g}. "
                "Allow a larger size or cost"
            )
    optimal = is_exact and evaluation.cost <= bound + tolerance
    return Portfolio(built.portfolio, evaluation, bound, built.margin, optimal, request.method, curve)
