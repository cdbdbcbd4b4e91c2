import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.stats import entropy

from counterplay_engine.equilibria.solve import METHODS
from counterplay_engine.kernel import interpreted
from tests import references
from tests.references import RPS, matrices


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("payoffs", "value", "x"),
    [([[0, 2, 2], [2, 1, -3]], 4 / 7, [5 / 7, 2 / 7]), ([[2, -1, 0], [-1, 1, 3]], 0.2, [0.4, 0.6])],
)
def test_known_equilibria(local, method, payoffs, value, x):
    found = local.solve(payoffs, method=method, tolerance=1e-5)
    assert found.value == pytest.approx(value, abs=1e-5)
    assert found.strategies[0] == pytest.approx(x, abs=1e-3)


@pytest.mark.parametrize("method", ["auto", "lp"])
@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_extreme_units(local, method, scale, shift):
    found = local.solve(np.array([[3, -1], [-2, 1]]) * scale + shift, method=method)
    assert found.strategies[0] == pytest.approx([3 / 7, 4 / 7])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("payoffs", "value"), [(np.zeros((3, 2)), 0), ([[7]], 7), ([[4, 2, 9]], 2)])
def test_trivial_games(local, method, payoffs, value):
    found = local.solve(payoffs, method=method)
    assert found.value == pytest.approx(value, abs=1e-3)
    assert [strategy.sum() for strategy in found.strategies] == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("payoffs", "x"),
    [
        (RPS[np.ix_([0, 1, 2, 2], [0, 1, 2, 2])], [1 / 3, 1 / 3, 1 / 6, 1 / 6]),
        ([[0, 1, 1], [-1, 0, 1], [-1, -1, 0]], [1, 0, 0]),
    ],
)
def test_known_maximum_entropy(local, payoffs, x):
    for strategy in local.solve(payoffs, selection="maxent").strategies:
        assert strategy == pytest.approx(x, abs=1e-7)


@given(matrices())
def test_no_equilibrium_has_more_entropy(local, payoffs):
    found, value = local.solve(payoffs, selection="maxent"), references.value(payoffs)
    constraints = [
        {"type": "ineq", "fun": lambda x: x @ payoffs - value},
        {"type": "eq", "fun": lambda x: x.sum() - 1},
    ]
    start = local.solve(payoffs).strategies[0]
    rival = minimize(lambda x: -entropy(x), start, bounds=[(0, 1)] * len(start), constraints=constraints).x
    assert references.exploitability(payoffs, found.strategies) < 1e-7
    assert entropy(found.strategies[0]) >= entropy(rival) - 1e-3


@given(matrices(12), st.sampled_from(list(METHODS)))
def test_values_and_reported_exploitability_match_scipy(local, payoffs, method):
    found = local.solve(payoffs, method=method, tolerance=1e-3)
    assert found.exploitability == pytest.approx(
        references.exploitability(payoffs, found.strategies), abs=1e-12
    )
    assert abs(found.value - references.value(payoffs)) <= found.exploitability + 1e-8 <= 1e-3 + 1e-8


@given(matrices(), st.floats(1e-6, 1e6), st.floats(-100, 100), st.randoms())
def test_scaling_shifting_permuting_and_duplicating(local, payoffs, scale, shift, random):
    before = local.solve(payoffs, selection="maxent")
    rows, columns = (random.sample(range(size), size) for size in payoffs.shape)
    after = local.solve(scale * (payoffs[np.ix_(rows, columns)] + shift), selection="maxent")
    assert after.value / scale - shift == pytest.approx(before.value, abs=1e-7)
    assert after.strategies[0] == pytest.approx(before.strategies[0][rows], abs=1e-5)
    assert local.solve(payoffs[np.ix_(rows * 2, columns * 2)]).value == pytest.approx(before.value, abs=1e-7)


@given(matrices(12))
def test_interpreted_kernels_solve_too(local, payoffs):
    with interpreted():
        assert references.exploitability(payoffs, local.solve(payoffs).strategies) < 1e-8


@pytest.mark.parametrize("name", ["random(n=300)", "random(n=40,m=900)", "blotto(coins=14)", "ladder(n=200)"])
def test_warm_started_matrices(local, name):
    game = local.game(name)
    assert references.exploitability(game.payoffs, local.solve(game).strategies) < 1e-8


@pytest.mark.parametrize("method", METHODS)
def test_openspiel_confirms_a_tree_equilibrium(local, method):
    from open_spiel.python.algorithms.exploitability import exploitability

    found = local.solve("kuhn_poker", method=method, tolerance=1e-4)
    policy = found.to_openspiel()
    assert found.exploitability == pytest.approx(exploitability(policy.game, policy), abs=1e-9)
    assert found.exploitability <= 1e-4


@pytest.mark.parametrize("method", ["auto", "lp", "cfr+"])
def test_a_time_limit_returns_the_best_so_far(local, method):
    found = local.solve("liars_dice", method=method, tolerance=1e-12, time_limit=0.02)
    assert not found.converged
    assert found.exploitability == pytest.approx(local.exploitability("liars_dice", found.strategies))
