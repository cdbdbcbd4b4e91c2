import itertools
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import counterplay
from counterplay_engine.portfolios.methods import METHODS
from tests import references
from tests.references import CASES, RPS, matrices

KNOWN = {case["name"]: case for case in json.loads((CASES / "portfolios.json").read_text())}


@pytest.mark.parametrize("case", KNOWN.values(), ids=KNOWN)
def test_known_costs(local, case):
    payoffs = np.array(case["payoffs"])

    def close(cost):
        return pytest.approx(cost, abs=1e-6 * np.ptp(payoffs))

    assert local.solve(payoffs).value == close(case["value"])
    for best in case["best"]:
        mixed = local.portfolio(payoffs, best["k"])
        assert (mixed.cost, mixed.lower_bound, mixed.optimal) == (
            close(best["mixed_cost"]),
            close(best["mixed_cost"]),
            True,
        )
        assert local.portfolio(payoffs, best["k"], method="pure").cost == close(best["pure_cost"])
    for known, utility in itertools.product(case["given"], ["pessimistic", "pessimistic_milp", "optimistic"]):
        wanted = known[utility.removesuffix("_milp") + "_cost"]
        assert local.evaluate(payoffs, known["portfolio"], utility=utility).cost == close(wanted)


def test_known_maximum_entropy_cost(local):
    assert local.evaluate(
        KNOWN["flat_columns"]["payoffs"], np.eye(4)[:2], utility="maxent"
    ).cost == pytest.approx(0.2)


@given(matrices(), st.integers(1, 3), st.booleans(), st.integers(0, 99))
def test_utilities_are_ordered_and_match_scipy(local, payoffs, k, pure, seed):
    rng, n = np.random.default_rng(seed), payoffs.shape[1]
    portfolio = np.eye(n)[rng.integers(n, size=k)] if pure else rng.dirichlet(np.ones(n), k)
    low, middle, high, milp = (
        local.evaluate(payoffs, portfolio, utility=name)
        for name in ("optimistic", "maxent", "pessimistic", "pessimistic_milp")
    )
    assert low.cost - 1e-6 <= middle.cost <= high.cost + 1e-6
    assert [high.cost, milp.cost] == pytest.approx(
        [references.pessimistic_cost(payoffs, portfolio)] * 2, abs=1e-5
    )
    assert references.value(payoffs) - high.strategy @ payoffs @ high.response == pytest.approx(
        high.cost, abs=1e-7
    )
    assert local.evaluate(-payoffs.T, portfolio, player=1).cost == pytest.approx(high.cost, abs=1e-7)


@settings(max_examples=25)
@given(matrices(5), st.integers(1, 3))
def test_optimal_lies_between_its_bound_and_every_other_method(local, payoffs, k):
    k = min(k, payoffs.shape[1])
    found = {method: local.portfolio(payoffs, k, method=method, gradients=300) for method in METHODS}
    best = found["optimal"]
    assert best.lower_bound <= best.cost <= min(portfolio.cost for portfolio in found.values()) + 1e-7
    assert best.cost == pytest.approx(references.pessimistic_cost(payoffs, best.strategies), abs=1e-4)
    subsets = itertools.combinations(np.eye(payoffs.shape[1]), k)
    assert found["pure"].cost == pytest.approx(
        min(references.pessimistic_cost(payoffs, s) for s in subsets), abs=1e-6
    )


def test_random_games_are_certified_at_half_the_best_pure_cost(local):
    games = [(f"random(n={n},seed={seed})", int(0.3 * n)) for n in range(10, 16) for seed in range(10)]
    best = [local.portfolio(*game) for game in games]
    assert all(portfolio.optimal for portfolio in best)
    assert sum(p.cost for p in best) <= 0.5 * sum(
        local.portfolio(*game, method="pure").cost for game in games
    )


def test_a_degenerate_game_reports_its_gap(local):
    game = local.game("blotto(coins=5,fields=3)")
    best = local.portfolio(game, 3, time_limit=2)
    assert best.cost <= local.portfolio(game, 3, method="pure").cost
    assert best.gap == best.cost - best.lower_bound
    assert best.optimal == (best.gap < 1e-7)


@pytest.mark.parametrize("method", ["optimal", "pure"])
def test_a_time_limit_still_gives_a_portfolio(local, method):
    game = local.game("random(n=120)")
    found = local.portfolio(game, 12, method=method, time_limit=0.3)
    assert not found.optimal
    assert found.cost == pytest.approx(local.evaluate(game, found).cost)


def test_the_smallest_portfolio_that_meets_a_cost(local):
    found = local.portfolio(RPS, max_cost=0.4)
    assert [point.cost for point in found.curve] == pytest.approx([1, 1 / 3])
    assert len(found.strategies) == 2


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[0.5, 0.5]], "has 2 probabilities"),
        ([[0.5, 0.2, 0.1]], "not a distribution"),
        ([[2, -1, 0]], "at least 0"),
    ],
)
def test_bad_portfolios(local, rows, cause):
    with pytest.raises(counterplay.InvalidInput, match=cause):
        local.evaluate(RPS, rows)


def test_typed_rounding_is_allowed(local):
    assert local.evaluate(RPS, [[0.33, 0.33, 0.33]]).cost == pytest.approx(1)
