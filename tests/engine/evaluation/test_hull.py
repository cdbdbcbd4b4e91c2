import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterplay_engine.evaluation.hull import population_exploitability
from counterplay_engine.games.matrix import MatrixGame
from tests import references
from tests.references import matrices, near_duplicates, penalised, win_draw_loss


def measured(payoffs, xs, ys, shared=False):
    game = MatrixGame(payoffs)
    found = population_exploitability(game.form, list(zip(xs, ys, strict=True)), shared)
    return game.units.scale * found.value, found.mixtures


def by_scipy(payoffs, xs, ys):
    return (references.value(payoffs @ ys.T) - references.value(xs @ payoffs)) / 2


def members(shape, size, seed, pure):
    rng = np.random.default_rng(seed)
    if pure:
        return [np.eye(actions)[rng.integers(actions, size=size)] for actions in shape]
    return [rng.dirichlet(np.full(actions, 0.3), size) for actions in shape]


POPULATIONS = st.integers(1, 12), st.integers(0, 99), st.booleans()


@given(matrices() | win_draw_loss() | near_duplicates(), *POPULATIONS)
def test_it_matches_scipy(payoffs, size, seed, pure):
    xs, ys = members(payoffs.shape, size, seed, pure)
    value, mixtures = measured(payoffs, xs, ys)
    assert value == pytest.approx(by_scipy(payoffs, xs, ys), abs=2e-7)
    assert value == pytest.approx(
        references.exploitability(payoffs, (mixtures[0] @ xs, mixtures[1] @ ys)), abs=1e-12
    )
    joint = ((xs @ payoffs)[:, None, :] - (ys @ payoffs.T)[:, :, None]).reshape(size, -1) / 2
    assert measured(payoffs, xs, ys, shared=True)[0] == pytest.approx(-references.value(joint), abs=2e-7)


@given(penalised(), *POPULATIONS, st.booleans())
def test_a_move_that_nobody_plays_changes_no_answer(games, size, seed, pure, with_uniform):
    plain, forbidden = games
    xs, ys = members(plain.shape, size, seed, pure)
    wanted = by_scipy(plain, xs, ys)
    xs, ys = (
        np.pad(side, ((0, 0), (0, actions - side.shape[1])))
        for side, actions in zip((xs, ys), forbidden.shape, strict=True)
    )
    if (
        with_uniform
    ):  # a member that does play the forbidden moves, and so can only help a little or not at all
        xs, ys = (np.vstack([np.full(side.shape[1], 1 / side.shape[1]), side]) for side in (xs, ys))
    value, mixtures = measured(forbidden, xs, ys)
    assert value == pytest.approx(
        references.exploitability(forbidden, (mixtures[0] @ xs, mixtures[1] @ ys)), abs=1e-9
    )
    assert value <= wanted + 1e-7
    assert with_uniform or value == pytest.approx(wanted, abs=1e-7)


@pytest.mark.parametrize("penalty", [1e3, 1e9, 1e18])
def test_members_that_all_play_a_forbidden_move(penalty):
    payoffs = np.array([[3, -1], [-2, 1], [-penalty, -3]])
    xs, ys = np.array([[0.5, 0.25, 0.25], [0.0, 0.5, 0.5]]), np.eye(2)
    assert measured(payoffs, xs, ys)[0] == pytest.approx((1 / 7 + penalty / 4 - 1) / 2)


@pytest.mark.parametrize("penalty", [1e6, 1e12, 1e18])
def test_a_penalty_that_deters_a_response(penalty):
    # A trace of the second member's column keeps player 1 off the last row.
    payoffs = np.array([[0, 1], [5, -penalty]])
    assert measured(payoffs, np.eye(2), np.eye(2))[0] == pytest.approx(0, abs=1e-8)
