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
ABRUPT = "dark_hex(num_rows=2,num_cols=4,gameversion=adh)"  # in which no pure strategy is sure to win
UNIFORM_IN_PHANTOM_TTT = (0.953125 + 0.624339) / 2  # from exp-a-spiel's best responses


@pytest.fixture(scope="module")
def solved(client):
    return client.solve(ABRUPT, tolerance=0.03)


@pytest.fixture(scope="module")
def trained(client):
    return client.train(ABRUPT, oracle="exact", members=7, candidates=4).result()


def test_uniform_play_in_phantom_tic_tac_toe(local):
    game = local.game("phantom_ttt")
    assert game.kind == "native"
    found = local.exploitability(game, "uniform")
    assert found == pytest.approx(UNIFORM_IN_PHANTOM_TTT, abs=1e-6)
    assert found.details.kind == "exact"


def test_the_first_player_wins_on_the_smallest_board(local):
    # It joins the long sides. A first stone off the edge has two ways to finish, and a miss costs no turn.
    found = local.solve(SMALL)
    assert (found.converged, found.value) == (True, pytest.approx(1, abs=1e-3))


def test_an_equilibrium_is_measured_in_each_of_its_forms(client, solved, tmp_path):
    assert solved.converged
    assert 0 < solved.exploitability <= 0.03
    solved.save(tmp_path / "solved")
    for policy in (solved, solved.strategies, solved.to_openspiel(), tmp_path / "solved"):
        assert client.exploitability(ABRUPT, policy) == pytest.approx(solved.exploitability, abs=1e-12)
    job = client.exploitability(ABRUPT, solved, wait=False)
    assert job.result().value == pytest.approx(solved.exploitability, abs=1e-12)


def test_a_saved_equilibrium_prints_and_wins_with_no_client(solved, tmp_path):
    solved.save(tmp_path / "solved")
    loaded = counterplay.load(tmp_path / "solved")
    assert str(loaded) == str(solved)
    assert len(str(loaded).splitlines()) > 30
    rules, rng = pyspiel.load_game(ABRUPT), np.random.RandomState(0)
    bots = [loaded.to_bot(0, seed=0), UniformRandomBot(1, rng)]
    assert np.mean([evaluate_bots(rules.new_initial_state(), bots, rng)[0] for _ in range(100)]) > 0.7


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
        client.exploitability(ABRUPT, (first, 2 * second))
    with pytest.raises(counterplay.InvalidInput, match="has shape"):
        client.exploitability(ABRUPT, (second, first))
    with pytest.raises(counterplay.InvalidInput, match="not the phantom_ttt"):
        client.exploitability("phantom_ttt", solved)


def test_exact_global_psro_agrees_with_measuring_its_members(client, trained):
    value = trained.exploitability.value
    assert (trained.exploitability.kind, trained.oracle) == ("exact", "exact")
    assert 0 < value < trained.curve[0].exploitability
    assert client.exploitability(ABRUPT, trained) == pytest.approx(value, abs=1e-8)
    for members in (trained, ["uniform", *trained.members[1:]]):
        assert client.population_exploitability(ABRUPT, members).value == pytest.approx(value, abs=1e-8)


def test_a_population_is_compressed_on_its_payoff_table_by_default(client, trained):
    assert client.portfolio(trained, 2).strategies.shape == (2, len(trained.members))


def test_a_portfolio_costs_what_evaluating_it_finds(local, tmp_path):
    built = local.portfolio(SMALL, 1, method="double_oracle")
    assert built.strategies.shape == (1, built.game.actions[1])
    assert built.cost > 0.01  # against one pure strategy, player 1 need not guard against the others
    assert "k = 1" in str(built)
    built.to_json(tmp_path / "built.json")
    for given in (built.to_openspiel(), tmp_path / "built.json"):
        assert local.evaluate(SMALL, given).cost == pytest.approx(built.cost, abs=1e-9)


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
