import numpy as np
import pytest
from open_spiel.python.egt import alpharank as openspiel_alpharank

from counterplay_engine.training.meta_solvers import META_SOLVERS
from counterplay_engine.training.meta_solvers.alpharank import alpharank
from counterplay_engine.training.meta_solvers.replicator import project
from tests.engine.policy_helpers import with_penalty
from tests.references import RPS


def test_alpharank():
    assert np.allclose(alpharank(10 * RPS), 1 / 3)
    payoffs = np.random.default_rng(0).uniform(-1, 1, (4, 4))
    mass = openspiel_alpharank.compute([payoffs, -payoffs], alpha=0.1, m=50)[2].reshape(4, 4)
    assert np.allclose(alpharank(payoffs, 0.1), (mass.sum(1), mass.sum(0)), atol=1e-6)


def test_projection_with_a_floor():
    project(weights := np.array([0.8, 0.4, -0.2]), 0.1)
    assert weights == pytest.approx([0.65, 0.25, 0.1])


@pytest.mark.parametrize("name", META_SOLVERS)
@pytest.mark.parametrize("penalty", [1e4, 1e9, 1e18])
def test_a_member_with_a_huge_penalty_changes_nothing_in_either_seat(name, penalty):
    payoffs, solver = np.random.default_rng(1).uniform(-1, 1, (5, 5)), META_SOLVERS[name]
    x, y = solver(payoffs)
    first, second = solver(with_penalty(payoffs, penalty))
    assert [*first, *second] == pytest.approx([*x, 0, *y], abs=1e-6)
    assert first[-1] == 0
    first, second = solver(-with_penalty(-payoffs.T, penalty).T)
    assert [*first, *second] == pytest.approx([*x, *y, 0], abs=1e-6)


@pytest.mark.parametrize("name", META_SOLVERS)
def test_huge_stakes_that_an_equilibrium_plays_for_are_kept(name):
    assert np.allclose(META_SOLVERS[name](1e6 * RPS), 1 / 3, atol=1e-3)
