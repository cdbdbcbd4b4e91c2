import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import response, wide_range
from counterplay_engine.equilibria.solve import ITERATIVE, METHODS, solve, solve_form
from counterplay_engine.errors import LimitError
from counterplay_engine.games import files
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.sequence_form.form import SequenceForm
from counterplay_engine.games.sequence_form.payoffs import PayoffOperator
from counterplay_engine.games.sources import named
from counterplay_engine.kernel import interpreted
from tests import references
from tests.references import matrices, near_duplicates, penalised, win_draw_loss


def solved(payoffs, method="auto", tolerance=None, seconds=60):
    """The answer, with its value and its exploitability in the game's units."""
    game = MatrixGame(np.array(payoffs, float))
    found = solve(game, Clock(seconds), method, tolerance)
    return found, game.units.payoff(found.value), game.units.scale * found.exploitability


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("payoffs", "wanted", "x"),
    [
        ([[0, 2, 2], [2, 1, -3]], 4 / 7, [5 / 7, 2 / 7]),
        ([[2, -1, 0], [-1, 1, 3]], 0.2, [0.4, 0.6]),
        ([[3, -1], [-2, 1], [-1e12, -3]], 1 / 7, [3 / 7, 4 / 7, 0]),
        ([[3, -1], [-2, 1], [-1e18, -3]], 1 / 7, [3 / 7, 4 / 7, 0]),
        ([[3, -1], [-2, 1], [-1e300, -5e299]], 1 / 7, [3 / 7, 4 / 7, 0]),
    ],
)
def test_known_equilibria(method, payoffs, wanted, x):
    found, value, _ = solved(payoffs, method, tolerance=1e-6)
    assert found.converged
    assert value == pytest.approx(wanted, abs=1e-6)
    assert found.policies[0] == pytest.approx(x, abs=1e-4)


@pytest.mark.parametrize("method", ["auto", "lp"])
@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
@pytest.mark.parametrize("forbidden", [[], [[-1e15, -3]]])
def test_extreme_units(method, scale, shift, forbidden):
    found, _, _ = solved(np.array([[3, -1], [-2, 1], *forbidden]) * scale + shift, method)
    assert found.policies[0][:2] == pytest.approx([3 / 7, 4 / 7])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("payoffs", "wanted"), [(np.zeros((3, 2)), 0), ([[7]], 7), ([[4, 2, 9]], 2)])
def test_trivial_games(method, payoffs, wanted):
    found, value, _ = solved(payoffs, method)
    assert value == pytest.approx(wanted, abs=1e-3)
    assert [strategy.sum() for strategy in found.policies] == pytest.approx([1, 1])


@pytest.mark.parametrize("method", METHODS)
@given(matrices(12) | win_draw_loss() | near_duplicates())
def test_values_and_reported_exploitability_match_scipy(method, payoffs):
    tolerance = 1e-3 if method in ITERATIVE else 1e-9 * max(np.ptp(payoffs), 1)
    found, value, exploitability = solved(payoffs, method, tolerance)
    assert found.converged
    assert exploitability == pytest.approx(references.exploitability(payoffs, found.policies), abs=1e-12)
    assert exploitability <= tolerance
    assert value == pytest.approx(references.value(payoffs), abs=tolerance + 2e-7)  # SciPy's own tolerance


@pytest.mark.parametrize("method", METHODS)
@given(penalised())
def test_a_move_that_nobody_plays_changes_no_answer(method, games):
    plain, forbidden = games
    found, value, exploitability = solved(forbidden, method)
    useful = 1e-2 if method in ITERATIVE else 1e-7
    assert found.converged
    assert exploitability == pytest.approx(references.exploitability(forbidden, found.policies), abs=1e-12)
    assert exploitability <= useful
    assert value == pytest.approx(references.value(plain), abs=useful)


@pytest.mark.parametrize("method", ["auto", "lp"])
@given(matrices(10), st.integers(3, 18), st.integers(0, 99))
def test_penalties_that_deter_a_move_are_solved_exactly(method, payoffs, power, seed):
    rng, payoffs = np.random.default_rng(seed), payoffs.copy()
    payoffs[tuple(rng.integers(size, size=2) for size in payoffs.shape)] = -(10.0**power)
    found, value, _ = solved(payoffs, method)
    x, y = found.policies
    stake = max(x @ np.abs(payoffs) @ y, 1)
    assert found.converged
    assert references.exploitability(payoffs, found.policies) <= 1e-6 * stake
    assert value == pytest.approx(x @ payoffs @ y, abs=1e-6 * stake)


@given(matrices())
def test_the_integer_simplex_method_matches_scipy(payoffs):
    x, y = wide_range.solve_in_integers(payoffs, Clock())
    assert ((x @ payoffs).min(), (payoffs @ y).max()) == pytest.approx([references.value(payoffs)] * 2)


@pytest.mark.parametrize("method", ["auto", "lp"])
def test_a_tolerance_that_is_not_met_is_not_called_converged(method):
    payoffs = np.random.default_rng(0).uniform(-1, 1, (40, 40))
    found, _, exploitability = solved(payoffs, method, tolerance=1e-20)
    assert 1e-20 < exploitability < 1e-9
    assert not found.converged


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("penalty", ["1e4", "1e18"])
def test_a_forbidden_move_in_a_tree(method, penalty):
    game = files.read("bluff.efg", references.bluffing_game(penalty))
    found = solve(game, Clock(60), method)
    assert found.converged
    assert game.units.payoff(found.value) == pytest.approx(1 / 3, abs=1e-3 if method in ITERATIVE else 1e-8)


@given(matrices(12))
def test_interpreted_kernels_solve_too(payoffs):
    with interpreted():
        assert references.exploitability(payoffs, solved(payoffs)[0].policies) < 1e-8


@pytest.mark.parametrize("method", ["auto", "lp"])
@pytest.mark.parametrize(
    "name",
    ["random(n=200)", "random(n=40,m=900)", "blotto(coins=7,fields=3)", "blotto(coins=14)", "ladder(n=200)"],
)
def test_larger_and_degenerate_matrices(name, method):
    game = named.load(name, Clock())
    assert references.exploitability(game.payoffs, solve(game, Clock(60), method).policies) < 1e-8


@pytest.mark.parametrize("method", METHODS)
def test_openspiel_confirms_a_tree_equilibrium(method):
    game = named.load("kuhn_poker", Clock())
    found = solve(game, Clock(), method, 1e-4)
    exploitability = references.openspiel_exploitability(game, found.policies)
    assert game.units.scale * found.exploitability == pytest.approx(exploitability, abs=1e-9)
    assert exploitability <= 1e-4


@pytest.mark.parametrize("method", ["auto", "lp", "cfr+"])
def test_a_time_limit_returns_the_best_so_far(method):
    game = named.load("liars_dice(dice_sides=5)", Clock())
    found = solve(game, Clock(0.0), method, 1e-12)
    assert not found.converged
    assert found.exploitability == pytest.approx(response.exploitability(game.form, found.policies))


class Opaque(PayoffOperator):
    """Payoffs that can be applied but not written out, as in the largest games."""

    size = 1

    def __init__(self, payoffs):
        self._payoffs = payoffs

    def gradient(self, seat, opponent_plan, out):
        self._payoffs.gradient(seat, opponent_plan, out)

    def stakes(self, seat, opponent_plan, out):
        self._payoffs.stakes(seat, opponent_plan, out)


@pytest.mark.parametrize("method", METHODS)
def test_a_game_that_is_only_an_operator(method):
    game = named.load("kuhn_poker", Clock())
    form = SequenceForm(game.form.treeplexes, Opaque(game.form.payoffs))
    if method == "lp":
        with pytest.raises(LimitError, match="iterative method"):
            solve_form(form, Clock(), method)
        return
    found = solve_form(form, Clock(60), method)
    assert found.converged
    assert references.openspiel_exploitability(game, found.policies) <= 4e-4
    assert not solve_form(form, Clock(0), method).converged


def test_one_payoff_beside_a_penalty_keeps_its_digits():
    assert solved([[-0.2345678], [-1e13]])[1] == pytest.approx(-0.2345678, abs=1e-12)
