import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.solve import solve, solve_maxent
from counterplay_engine.games import files
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.sequence_form.pure_plans import pure_plans
from counterplay_engine.games.sources import named, normal_form
from tests import references
from tests.references import RPS, matrices, near_duplicates, penalised, win_draw_loss


def strategies(payoffs):
    found = solve_maxent(MatrixGame(np.array(payoffs, float)), Clock())
    assert found.converged
    return found.policies


def tree_entropy(treeplex, policy):
    return -treeplex.plan(policy)[1:] @ np.log(np.where(policy > 0, policy, 1))


@pytest.mark.parametrize(
    ("payoffs", "x", "y"),
    [
        (RPS[np.ix_([0, 1, 2, 2], [0, 1, 2, 2])], [1 / 3, 1 / 3, 1 / 6, 1 / 6], [1 / 3, 1 / 3, 1 / 6, 1 / 6]),
        ([[0, 1, 1], [-1, 0, 1], [-1, -1, 0]], [1, 0, 0], [1, 0, 0]),
        (
            [[0, 0, -1, 1], [0, 0, -1, 1], [1, 1, 0, 0], [-1, -1, 0, 0]],
            [0, 0, 1 / 2, 1 / 2],
            [0, 0, 1 / 2, 1 / 2],
        ),
        ([[0, 1, 0], [0, 0, 0]], [1 / 2, 1 / 2], [1 / 2, 0, 1 / 2]),
    ],
)
def test_known_strategies(payoffs, x, y):
    found = strategies(payoffs)
    assert (found[0], found[1]) == (pytest.approx(x, abs=1e-7), pytest.approx(y, abs=1e-7))


@settings(max_examples=100)
@given(matrices() | win_draw_loss())
def test_the_entropy_is_the_most_that_scipy_allows(payoffs):
    x, y = strategies(payoffs)
    assert references.exploitability(payoffs, (x, y)) < 1e-8
    wanted = references.most_entropy(payoffs), references.most_entropy(-payoffs.T)
    assert (entropy(x), entropy(y)) == pytest.approx(wanted, abs=1e-4)


@given(near_duplicates())
def test_near_duplicates(payoffs):
    found, vertex = strategies(payoffs), solve(MatrixGame(payoffs), Clock(), "lp", 1e-12).policies
    assert references.exploitability(payoffs, found) <= 1e-9 * max(np.ptp(payoffs), 1)
    assert found[0] @ payoffs @ found[1] == pytest.approx(references.value(payoffs), abs=2e-7)
    assert all(entropy(found[seat]) >= entropy(vertex[seat]) - 1e-3 for seat in (0, 1))


@given(penalised())
def test_a_move_that_nobody_plays_changes_no_answer(games):
    plain, forbidden = games
    (x, y), (m, n) = strategies(forbidden), plain.shape
    assert references.exploitability(forbidden, (x, y)) < 1e-7
    wanted = references.most_entropy(plain), references.most_entropy(-plain.T)
    assert (entropy(x[:m]), entropy(y[:n])) == pytest.approx(wanted, abs=1e-4)


@given(matrices(), st.floats(1e-6, 1e6), st.floats(-100, 100), st.randoms())
def test_scaling_shifting_and_permuting(payoffs, scale, shift, random):
    rows, columns = (random.sample(range(size), size) for size in payoffs.shape)
    after = strategies(scale * (payoffs[np.ix_(rows, columns)] + shift))
    assert after[0] == pytest.approx(strategies(payoffs)[0][rows], abs=1e-5)


@pytest.mark.parametrize("name", ["blotto", "blotto(coins=7,fields=3)"])
def test_blotto(name):
    payoffs = named.load(name, Clock()).payoffs
    x, y = strategies(payoffs)
    assert references.exploitability(payoffs, (x, y)) < 1e-8
    assert entropy(x) == pytest.approx(references.most_entropy(payoffs), abs=1e-4)


def test_a_tree_has_the_entropy_of_its_normal_form():
    tree = named.load("kuhn_poker", Clock())
    payoffs, found = normal_form.reduce_to_matrix(tree).payoffs, solve_maxent(tree, Clock())
    for seat, mixed in enumerate(strategies(payoffs)):
        treeplex = tree.form.treeplexes[seat]
        rival = treeplex.policy(mixed @ pure_plans(treeplex))
        assert tree_entropy(treeplex, found.policies[seat]) == pytest.approx(
            tree_entropy(treeplex, rival), abs=1e-6
        )
    assert tree_entropy(tree.form.treeplexes[0], found.policies[0]) == pytest.approx(
        references.most_entropy(payoffs), abs=1e-4
    )


@pytest.mark.parametrize("name", ["leduc_poker", "goofspiel(num_cards=3)", "liars_dice(dice_sides=3)"])
def test_degenerate_trees(name):
    game = named.load(name, Clock())
    found, vertex = solve_maxent(game, Clock()), solve(game, Clock(), "lp")
    assert (found.converged, found.method) == (True, "maxent")
    assert found.value == pytest.approx(vertex.value, abs=1e-8)
    ours, others = (sum(map(tree_entropy, game.form.treeplexes, each.policies)) for each in (found, vertex))
    assert ours > others + 0.1
    if "goofspiel" not in name:
        assert references.openspiel_exploitability(game, found.policies) < 1e-7


def test_a_forbidden_move_in_a_tree():
    found = solve_maxent(files.read("bluff.efg", references.bluffing_game("1e18")), Clock())
    assert found.converged
    assert found.policies[0] == pytest.approx([1, 0, 0, 1 / 3, 2 / 3])
    assert found.policies[1] == pytest.approx([2 / 3, 1 / 3, 0])
