"""Measuring a function of batches, and exact figures in open-bid Goofspiel."""

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms.exploitability import exploitability
from open_spiel.python.policy import TabularPolicy

import counterplay
from counterplay import BatchedPolicy

GOOFSPIEL = "goofspiel(num_cards=6)"
UNIFORM_IN_GOOFSPIEL = 0.829522


def uniform(observations, legal, seat):
    return legal / legal.sum(axis=1, keepdims=True)


def linear(features, actions, sharpness=1.0):
    """The same policy as a function and as a Network."""
    weights = sharpness * np.random.default_rng(0).normal(size=(2, features, actions))
    network = counterplay.Network({"w1": weights, "b1": np.zeros((2, 1, actions))})
    return BatchedPolicy(network.probabilities), network


def bidder(slope):
    """In Goofspiel with 6 cards, it leans to high cards, or to low ones for a negative slope."""
    bias = np.tile(slope * np.arange(6.0), (2, 1, 1))
    return counterplay.Network({"w1": np.zeros((2, 26, 6)), "b1": bias})


def test_in_a_tree_it_is_what_openspiel_finds(local):
    rules = pyspiel.load_game("kuhn_poker")
    policy, network = linear(rules.information_state_tensor_size(), 2)
    table = TabularPolicy(rules)
    for row, state in enumerate(table.states):
        table.action_probability_array[row] = list(network.action_probabilities(state).values())
    assert local.exploitability(rules, policy) == pytest.approx(exploitability(rules, table), abs=1e-6)


def test_in_a_native_game_it_is_exact_within_its_bound(local):
    game = "dark_hex(num_rows=2,num_cols=4)"
    policy, network = linear(pyspiel.load_game(game).information_state_tensor_size(), 8, sharpness=3)
    found = local.exploitability(game, policy)
    assert found.details.kind == "exact"
    assert 0 < found.details.error_bound <= 1e-6
    assert found == pytest.approx(local.exploitability(game, network), abs=1e-5)
    wanted = local.exploitability(game, "uniform")
    assert local.exploitability(game, BatchedPolicy(uniform)) == pytest.approx(wanted, abs=1e-6)


def test_elsewhere_it_is_judged(local):
    found = local.exploitability("connect_four", BatchedPolicy(uniform), judge_steps=1000)
    assert found.details.kind == "estimate"
    with pytest.raises(counterplay.InvalidInput, match="too large for an exact best response"):
        local.exploitability("connect_four", BatchedPolicy(uniform), judge="exact")


def test_what_it_cannot_do_is_refused(local):
    with pytest.raises(counterplay.InvalidInput, match="not a distribution"):
        local.exploitability("kuhn_poker", BatchedPolicy(lambda observations, legal, seat: legal))
    with pytest.raises(counterplay.InvalidInput, match="no observations"):
        local.exploitability("rps", BatchedPolicy(uniform))
    with pytest.raises(counterplay.InvalidInput, match="only `exploitability`"):
        local.population_exploitability("kuhn_poker", [BatchedPolicy(uniform)])


@pytest.mark.xdist_group("stack")
def test_it_cannot_be_sent(remote):
    with pytest.raises(counterplay.InvalidInput, match="embedded client"):
        remote.exploitability("kuhn_poker", BatchedPolicy(uniform))


def test_one_policy_in_goofspiel_is_exact_by_default(client, local):
    found = client.exploitability(GOOFSPIEL, bidder(0))
    assert (found, found.details.kind) == (pytest.approx(UNIFORM_IN_GOOFSPIEL, abs=2e-6), "exact")
    assert local.exploitability(GOOFSPIEL, BatchedPolicy(uniform)) == pytest.approx(found, abs=2e-6)


def test_a_mixture_in_goofspiel_gets_two_bounds(client):
    members, halves = [bidder(1), bidder(-1)], np.full((2, 2), 0.5)
    found = client.population_exploitability(GOOFSPIEL, members, mixtures=halves, judge="exact")
    told_the_member = np.mean([client.exploitability(GOOFSPIEL, member) for member in members])
    assert found.kind == "lower_bound"
    assert 0.5 < found.value < found.upper_bound == pytest.approx(told_the_member, abs=1e-5)
    assert f"at least {found.value:.6g} and at most {found.upper_bound:.6g}" in str(found)
    with pytest.raises(counterplay.InvalidInput, match="pass mixtures"):
        client.population_exploitability(GOOFSPIEL, members, judge="exact")


def test_goofspiel_past_the_limit_is_refused_at_once(client):
    with pytest.raises(counterplay.LimitExceeded, match="at most 8 cards"):
        client.exploitability("goofspiel(num_cards=9)", "uniform", judge="exact")
    with pytest.raises(counterplay.LimitExceeded, match="at most 8 cards"):
        client.train("goofspiel(num_cards=9)", judge="exact")


def test_training_in_goofspiel_ends_with_bounds_that_hold_for_its_mixture(local):
    population = local.train(GOOFSPIEL, steps=4000, phase_steps=2000, judge="exact").result()
    found, again = (
        population.exploitability,
        local.exploitability(GOOFSPIEL, population, judge="exact").details,
    )
    assert found.kind == population.curve[-1].kind
    assert found.kind.endswith("_bound")
    assert found.value == pytest.approx(again.value, abs=1e-5)
    assert str(found) in str(population)
