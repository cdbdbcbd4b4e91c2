"""Global PSRO and each of its ablations, against an oracle that gives set answers."""

import numpy as np
import pytest

from counterplay_engine.training import algorithms
from counterplay_engine.training.algorithms.base import Round
from counterplay_engine.training.oracles.base import Estimates

BASE, LEAST = (np.array([1.0, 0, 0]),) * 2, (np.array([0, 1.0, 0]),) * 2
# Candidate 1 reads lowest only as its responder is weak: its score is 0.1 + (1 - 0.2) * (0.5 - 0.1) = 0.42.
ESTIMATES = Estimates(
    exploitabilities=np.array([0.5, 0.1, 0.3, 0.6]),
    candidate_weights=np.array([0.5, 0.2, 0.9, 0.5]),
    against_incumbent=np.array([0.5, 0.1, 0.4, 0.5]),
)
EXACTLY_BEST = 3


class ScriptedOracle:
    """A candidate is its place in the pool. It also stands in for its own expansions."""

    payoffs = np.zeros((3, 3))

    def least_exploitable(self):
        return LEAST

    def respond_to_each(self, pool, rng):
        self.pool = pool
        return list(range(len(pool)))

    def evaluate(self, candidates, rng):
        self.candidates = candidates
        return self

    def estimates(self, seat):
        return Estimates(*(values[self.candidates] for values in ESTIMATES))

    def exactly_best(self, seat):
        return EXACTLY_BEST

    def choose(self, first, second):
        return (self.candidates[first], self.candidates[second]), "response"


def one_round(ablation, seed=0):
    oracle = ScriptedOracle()
    this = Round(oracle, lambda payoffs: BASE, 4, np.random.default_rng(seed))
    winner, response = algorithms.find("global", ablation).expand(this)
    assert response == "response"
    return np.array(oracle.pool), winner


@pytest.mark.parametrize(("ablation", "winner"), [("none", 2), ("no_regularisation", 1), ("exact_pe", 3)])
def test_the_score_that_selects(ablation, winner):
    pool, found = one_round(ablation)
    assert found == (winner, winner)
    assert np.array_equal(pool[:2], [BASE, LEAST])
    assert pool.shape == (4, 2, 3)


def test_exploitation_only_responds_to_the_meta_strategy_alone():
    pool, winner = one_round("exploitation_only")
    assert np.array_equal(pool, [BASE])
    assert winner == (0, 0)


def test_random_selection_ignores_the_scores():
    assert {one_round("random_selection", seed)[1] for seed in range(100)} == {(k, k) for k in range(4)}


def test_neighbour_search_draws_near_the_meta_strategy():
    near, anywhere = (one_round(ablation)[0][2:] for ablation in ("neighbour_search", "none"))
    assert near == pytest.approx(0.9 * np.array(BASE) + 0.1 * anywhere)
