import itertools
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterplay_engine.clock import Clock
from counterplay_engine.errors import SolverError
from counterplay_engine.portfolios import construct
from counterplay_engine.portfolios.evaluate import UTILITIES
from counterplay_engine.portfolios.methods.base import Construction
from counterplay_engine.portfolios.methods.registry import MATRIX_METHODS, METHODS, Method
from tests import references
from tests.engine.portfolios.calls import built, evaluated, problem_of, request
from tests.references import CASES, RPS, matrices, near_duplicates, penalised, win_draw_loss

KNOWN = {case["name"]: case for case in json.loads((CASES / "portfolios.json").read_text())}
ON_THE_FACE = "optimistic", "maxent", "pessimistic", "pessimistic_milp"
PORTFOLIOS = st.integers(1, 3), st.booleans(), st.integers(0, 99)


def random_portfolio(actions, k, pure, seed):
    rng = np.random.default_rng(seed)
    return np.eye(actions)[rng.integers(actions, size=k)] if pure else rng.dirichlet(np.ones(actions), k)


@pytest.mark.parametrize("case", KNOWN.values(), ids=KNOWN)
def test_known_costs(case):
    payoffs = np.array(case["payoffs"])

    def close(cost):
        return pytest.approx(cost, abs=1e-6 * np.ptp(payoffs))

    for best in case["best"]:
        mixed, cost, bound = built(payoffs, best["k"])
        assert (cost, bound, mixed.optimal) == (close(best["mixed_cost"]), close(best["mixed_cost"]), True)
        assert built(payoffs, best["k"], "pure")[1] == close(best["pure_cost"])
    for known, utility in itertools.product(case["given"], ["pessimistic", "pessimistic_milp", "optimistic"]):
        wanted = known[utility.removesuffix("_milp") + "_cost"]
        assert evaluated(payoffs, known["portfolio"], utility).cost == close(wanted)


def test_known_maximum_entropy_cost():
    assert evaluated(KNOWN["flat_columns"]["payoffs"], np.eye(4)[:2], "maxent").cost == pytest.approx(0.2)


@pytest.mark.parametrize("utility", UTILITIES)
def test_a_penalty_outside_the_portfolio(utility):
    found = evaluated([[-1, 0, -1e6], [9, -9, -7], [6, 9, -5]], np.eye(3)[:2], utility)
    assert found.cost == pytest.approx(2 / 7, abs=1e-7 if utility in ON_THE_FACE else 1e-2)


@pytest.mark.parametrize("utility", ["pessimistic", "pessimistic_milp"])
def test_a_penalty_that_the_portfolio_hides_is_its_cost(utility):
    assert evaluated([[1, 0], [1, -1e15], [0, 1]], [[1, 0]], utility).cost == pytest.approx(1e15)


@given(matrices() | win_draw_loss(), *PORTFOLIOS)
def test_utilities_are_ordered_and_match_scipy(payoffs, k, pure, seed):
    portfolio = random_portfolio(payoffs.shape[1], k, pure, seed)
    low, middle, high, milp = (evaluated(payoffs, portfolio, name) for name in ON_THE_FACE)
    assert {found.kind for found in (low, middle, high, milp)} == {"exact"}
    assert low.cost == pytest.approx(references.optimistic_cost(payoffs, portfolio), abs=1e-5)
    assert low.cost - 1e-6 <= middle.cost <= high.cost + 1e-6
    assert [high.cost, milp.cost] == pytest.approx(
        [references.pessimistic_cost(payoffs, portfolio)] * 2, abs=1e-5
    )
    assert references.value(payoffs) - high.strategy @ payoffs @ high.response == pytest.approx(
        high.cost, abs=1e-7
    )
    assert evaluated(-payoffs.T, portfolio, player=1).cost == pytest.approx(high.cost, abs=1e-7)


@pytest.mark.parametrize("utility", UTILITIES)
@given(near_duplicates(), *PORTFOLIOS)
def test_near_duplicates_get_a_restricted_equilibrium_and_its_true_cost(utility, payoffs, k, pure, seed):
    # Which near-ties count as ties is a matter of tolerance, so no two solvers need agree on the strategy.
    portfolio = random_portfolio(payoffs.shape[1], k, pure, seed)
    found, restricted = evaluated(payoffs, portfolio, utility), payoffs @ portfolio.T
    assert found.kind == "exact"
    shortfall = references.value(restricted) - (found.strategy @ restricted).min()
    assert shortfall <= (2e-7 if utility in ON_THE_FACE else 2e-2)
    assert found.cost == pytest.approx(references.value(payoffs) - (found.strategy @ payoffs).min(), abs=2e-7)


@pytest.mark.parametrize("utility", UTILITIES)
@given(penalised(), *PORTFOLIOS)
def test_a_move_that_nobody_plays_changes_no_cost(utility, games, k, pure, seed):
    plain, forbidden = games
    portfolio = random_portfolio(plain.shape[1], k, pure, seed)
    found = evaluated(
        forbidden, np.pad(portfolio, ((0, 0), (0, forbidden.shape[1] - plain.shape[1]))), utility
    )
    lowest, highest = (
        references.optimistic_cost(plain, portfolio),
        references.pessimistic_cost(plain, portfolio),
    )
    wanted = {"optimistic": lowest, "pessimistic": highest, "pessimistic_milp": highest}.get(utility)
    assert found.kind == "exact"
    if utility in ON_THE_FACE:
        assert found.cost == pytest.approx(
            evaluated(plain, portfolio, utility).cost if wanted is None else wanted, abs=1e-5
        )
    else:
        restricted = plain @ portfolio.T
        assert references.value(restricted) - (found.strategy[: len(plain)] @ restricted).min() <= 2e-2
        assert found.cost == pytest.approx(
            references.value(plain) - (found.strategy[: len(plain)] @ plain).min(), abs=1e-3
        )


@settings(max_examples=25)
@given(matrices(5), st.integers(1, 3))
def test_optimal_lies_between_its_bound_and_every_other_method(payoffs, k):
    k = min(k, payoffs.shape[1])
    costs = {method: built(payoffs, k, method, gradients=300)[1] for method in MATRIX_METHODS}
    # The method's own bound, before anything has compared it with a cost.
    problem = problem_of(payoffs)
    best = METHODS["optimal"].build(problem, k, request(k, gradients=300).settings, Clock(20))
    true_cost = references.pessimistic_cost(payoffs, best.portfolio)
    assert problem.scale * best.lower_bound <= true_cost + 1e-7
    assert costs["optimal"] == pytest.approx(true_cost, abs=1e-4)
    assert costs["optimal"] <= min(costs.values()) + 1e-7
    subsets = itertools.combinations(np.eye(payoffs.shape[1]), k)
    assert costs["pure"] == pytest.approx(
        min(references.pessimistic_cost(payoffs, s) for s in subsets), abs=1e-6
    )


@settings(max_examples=20)
@given(near_duplicates(8), st.integers(1, 3))
def test_no_method_beats_the_bound_among_near_duplicates(payoffs, k):
    found = {method: built(payoffs, k, method, gradients=300, time_limit=0.1) for method in MATRIX_METHODS}
    for portfolio, cost, _ in found.values():
        assert cost == pytest.approx(
            references.value(payoffs) - (portfolio.evaluation.strategy @ payoffs).min(), abs=2e-7
        )
        assert found["optimal"][2] <= cost + 1e-7


@settings(max_examples=25)
@given(st.integers(0, 99), st.integers(3, 18), st.booleans(), st.integers(1, 4))
def test_a_move_that_nobody_plays_changes_no_portfolio(seed, power, as_row, k):
    plain = np.random.default_rng(seed).uniform(-1, 1, (10, 10))
    penalty = 10.0**power
    forbidden = (
        references.with_forbidden_row(plain, penalty)
        if as_row
        else -references.with_forbidden_row(-plain.T, penalty).T
    )
    for method in ("optimal", "pure", "greedy", "double_oracle", "random_mixed"):
        (before, *figures), (after, *found) = built(plain, k, method), built(forbidden, k, method)
        assert (found, after.optimal) == (pytest.approx(figures, abs=1e-7), before.optimal)
        assert found[0] == pytest.approx(
            references.pessimistic_cost(plain, after.strategies[:, :10]), abs=1e-4
        )


@pytest.mark.parametrize("seed", range(5))
def test_a_tempting_row_with_a_penalty_is_deterred(seed):
    payoffs = np.random.default_rng(seed).uniform(-1, 1, (8, 8))
    payoffs[0] += 0.5
    costs = []
    for penalty in (1e6, 1e18):
        payoffs[0, 0] = -penalty
        costs.append(built(payoffs, 3, time_limit=1)[1])
    assert max(costs) < 1


def test_a_bound_above_the_cost_is_an_error(monkeypatch):
    overstated = Method(
        lambda problem, *_: Construction(problem.pure([0, 1, 2]), lower_bound=0.1), matrices=True
    )
    monkeypatch.setitem(METHODS, "pure", overstated)
    with pytest.raises(SolverError, match="bound is above"):
        construct.construct(problem_of(RPS), request(3, "pure"), Clock())


def test_random_games_are_certified_at_half_the_best_pure_cost():
    games = [(f"random(n={n},seed={seed})", int(0.3 * n)) for n in range(10, 16) for seed in range(10)]
    best = [built(*game) for game in games]
    assert all(portfolio.optimal for portfolio, _, _ in best)
    assert sum(cost for _, cost, _ in best) <= 0.5 * sum(built(*game, "pure")[1] for game in games)


def test_a_degenerate_game_is_not_certified_above_its_bound():
    # Against one strategy, player 1 picks one row, and each row of Blotto loses to some column.
    payoffs = problem_of("blotto(coins=5,fields=3)").game.payoffs
    assert built(payoffs, 1)[1:] == pytest.approx((1, 1))
    best, cost, bound = built(payoffs, 3, time_limit=2)
    assert cost == pytest.approx(references.pessimistic_cost(payoffs, best.strategies), abs=1e-4)
    # The bound is the best guarantee on three rows, if they can tie as best responses.
    guarantees = (references.value(payoffs[list(rows)]) for rows in itertools.combinations(range(21), 3))
    assert bound == pytest.approx(-max(guarantees), abs=1e-7)
    assert best.optimal == (cost < bound + 1e-7)


@pytest.mark.parametrize("method", ["optimal", "pure"])
def test_a_time_limit_still_gives_a_portfolio(method):
    payoffs = problem_of("random(n=120)").game.payoffs
    found, cost, _ = built(payoffs, 12, method, time_limit=0.3)
    assert not found.optimal
    assert cost == pytest.approx(references.value(payoffs) - (found.evaluation.strategy @ payoffs).min())


def test_the_smallest_portfolio_that_meets_a_cost():
    found, _, _ = built(RPS, max_cost=0.4)
    assert [point.cost for point in found.curve] == pytest.approx([1, 1 / 3])
    assert len(found.strategies) == 2
