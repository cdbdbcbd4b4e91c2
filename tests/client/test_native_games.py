"""The games that are exact without a compiled tree, as users meet them."""

import logging

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms.evaluate_bots import evaluate_bots
from open_spiel.python.bots.uniform_random import UniformRandomBot
from open_spiel.python.policy import UniformRandomPolicy

import counterplay
from counterplay_api import progress
from counterplay_api.v1.solver_pb2 import FindVectorRequest
from counterplay_api.vectors import Vector

SMALL = "dark_hex(num_rows=2,num_cols=4)"  # the smallest native game
# Player 1 joins the two long sides, and is sure to: each first stone off the corner has two ways to finish.
SMALL_VALUE = 1.0
UNIFORM_IN_PHANTOM_TTT = (0.953125 + 0.624339) / 2  # from exp-a-spiel's best responses


@pytest.fixture(scope="module")
def solved(client):
    return client.solve(SMALL, tolerance=1e-3)


@pytest.fixture(scope="module")
def trained(client):
    return client.train(SMALL, oracle="exact", members=7, candidates=4).result()


def test_uniform_play_in_phantom_tic_tac_toe(local):
    game = local.game("phantom_ttt")
    assert game.kind == "native"
    found = local.exploitability(game, "uniform")
    assert found == pytest.approx(UNIFORM_IN_PHANTOM_TTT, abs=1e-6)
    assert found.details.kind == "exact"


def test_an_equilibrium_is_measured_in_each_of_its_forms(client, solved, tmp_path):
    assert solved.converged
    assert solved.value == pytest.approx(SMALL_VALUE, abs=1e-3)
    solved.save(tmp_path / "solved")
    for policy in (solved, solved.strategies, solved.to_openspiel(), tmp_path / "solved"):
        assert client.exploitability(SMALL, policy) == pytest.approx(solved.exploitability, abs=1e-12)
    job = client.exploitability(SMALL, solved, wait=False)
    assert job.result().value == pytest.approx(solved.exploitability, abs=1e-12)


def test_a_saved_equilibrium_prints_and_wins_with_no_client(solved, tmp_path):
    solved.save(tmp_path / "solved")
    loaded = counterplay.load(tmp_path / "solved")
    assert str(loaded) == str(solved)
    assert len(str(loaded).splitlines()) > 30
    rules, rng = pyspiel.load_game(SMALL), np.random.RandomState(0)
    bots = [loaded.to_bot(0, seed=0), UniformRandomBot(1, rng)]
    assert np.mean([evaluate_bots(rules.new_initial_state(), bots, rng)[0] for _ in range(40)]) > 0.85


def test_information_sets_are_named_one_by_one(client):
    game, state = client.game(SMALL), pyspiel.load_game(SMALL).new_initial_state()
    for action in (0, 0, 5):
        state.apply_action(action)
    infoset = game.infoset(0, state.information_state_string(0))
    assert list(infoset.actions) == state.legal_actions()
    assert game.infoset(0, infoset.start + len(infoset.actions) - 1) == infoset
    assert game.infoset(0, infoset.parent).start == 0
    with pytest.raises(counterplay.LimitExceeded, match=r"game\.infoset"):
        _ = game.infosets
    for seat, key in ((0, "nowhere"), (1, game.actions[1]), (0, -1), (2, 0)):
        with pytest.raises(counterplay.InvalidInput):
            game.infoset(seat, key)


@pytest.mark.xdist_group("stack")
def test_the_services_hold_a_results_policy(remote):
    def is_held(vector):
        request = FindVectorRequest(id=Vector(vector).identify())
        return bool(remote._transport.call("solver", "FindVector", request).id)

    first, second = remote.solve(SMALL, tolerance=0.05).strategies
    assert is_held(second)
    rounded = second.round(6)
    assert not is_held(rounded)
    remote.exploitability(SMALL, (first, rounded))
    assert is_held(rounded)


def test_a_wrong_table_is_refused(client, solved):
    first, second = solved.strategies
    with pytest.raises(counterplay.InvalidInput, match="player 2 is not a distribution"):
        client.exploitability(SMALL, (first, 2 * second))
    with pytest.raises(counterplay.InvalidInput, match="has shape"):
        client.exploitability(SMALL, (second, first))
    with pytest.raises(counterplay.InvalidInput, match="not the phantom_ttt"):
        client.exploitability("phantom_ttt", solved)


def test_exact_global_psro_agrees_with_measuring_its_members(client, trained):
    value = trained.exploitability.value
    assert (trained.exploitability.kind, trained.oracle) == ("exact", "exact")
    assert value < trained.curve[0].exploitability / 2
    assert client.exploitability(SMALL, trained) == pytest.approx(value, abs=1e-8)
    for members in (trained, ["uniform", *trained.members[1:]]):
        assert client.population_exploitability(SMALL, members).value == pytest.approx(value, abs=1e-8)


def test_a_population_is_compressed_on_its_payoff_table_by_default(client, trained):
    assert client.portfolio(trained, 2).strategies.shape == (2, len(trained.members))


def test_a_portfolio_costs_what_evaluating_it_finds(local):
    built = local.portfolio(SMALL, 2, method="double_oracle")
    assert built.strategies.shape == (2, built.game.actions[1])
    assert "k = 2" in str(built)
    assert local.evaluate(SMALL, built.to_openspiel()).cost == pytest.approx(built.cost, abs=1e-9)


@pytest.mark.parametrize(
    ("call", "way_out"),
    [
        (lambda client: client.solve(SMALL, method="lp"), "iterative method"),
        (lambda client: client.solve(SMALL, selection="maxent"), "iterative method|entropy"),
        (lambda client: client.portfolio(SMALL, 2, method="gct"), "use search"),
        (lambda client: client.evaluate(SMALL, [[1.0]], utility="pessimistic"), "iterative method"),
        (
            lambda client: client.population_exploitability(
                SMALL, [UniformRandomPolicy(pyspiel.load_game(SMALL))]
            ),
            "BatchedPolicy",
        ),
    ],
)
def test_what_cannot_work_says_so(client, call, way_out):
    with pytest.raises(counterplay.InvalidInput, match=way_out):
        call(client)


def test_building_and_solving_log_their_progress(local, caplog, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN", -1.0)
    with caplog.at_level(logging.INFO, "counterplay.progress"):
        local.solve("dark_hex(num_rows=4,num_cols=2,gameversion=cdh)", tolerance=0.5)
    assert "building the payoffs" in caplog.text
    assert "iterations" in caplog.text


def test_training_uses_networks_and_can_measure_them_exactly(local):
    job = local.train(SMALL, steps=4000, phase_steps=2000)
    short = job.result()
    assert (short.oracle, short.exploitability.kind) == ("ppo", "estimate")
    exact = job.resume(judge="exact").result()
    assert (exact.exploitability.kind, exact.curve[-1].kind) == ("exact", "exact")
    assert exact.exploitability.value == pytest.approx(local.exploitability(SMALL, exact), abs=1e-4)
    assert exact.exploitability.value == pytest.approx(
        local.population_exploitability(SMALL, exact).value, abs=1e-4
    )
