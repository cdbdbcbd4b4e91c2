"""Training through the SDK: its options, its networks and what it hands back."""

import dataclasses

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms.exploitability import exploitability
from open_spiel.python.policy import tabular_policy_from_callable

import counterplay
from counterplay.policies.openspiel import to_vector
from counterplay_api import options
from counterplay_api.v1.training_pb2 import TrainRequest
from counterplay_engine.learning.ppo import Learner
from counterplay_engine.training.settings import Settings

LARGE = "goofspiel(num_cards=8)"


def random_network(*sizes, **encoding):
    rng, weights = np.random.default_rng(len(sizes)), {}
    for layer in range(1, len(sizes)):
        weights[f"w{layer}"] = rng.normal(0, 0.7, (2, sizes[layer - 1], sizes[layer]))
        weights[f"b{layer}"] = rng.normal(0, 0.7, (2, 1, sizes[layer]))
    return counterplay.Network(weights, **encoding)


def openspiels_figure(network):
    rules = pyspiel.load_game("kuhn_poker")
    return exploitability(rules, tabular_policy_from_callable(rules, network.action_probabilities))


PROJECTION = np.random.default_rng(0).normal(size=(2, 11, 11))
NETWORKS = [
    random_network(11, 5, 5, 2),
    random_network(11, 4, 6, 3, 2, projection=PROJECTION),
    random_network(11, 5, 5, 2, tensors=("observation_tensor",), projection=PROJECTION[:, :7]),
]


@pytest.mark.parametrize("network", NETWORKS)
def test_a_network_gets_openspiels_figure_when_measured_and_as_the_first_member(client, network):
    wanted = pytest.approx(openspiels_figure(network), abs=1e-5)
    assert client.exploitability("kuhn_poker", network) == wanted
    assert client.train("kuhn_poker", initial=[network], members=1).result().exploitability.value == wanted


def test_unlike_networks_and_uniform_play_make_one_population(client):
    members = [NETWORKS[0], "uniform", *NETWORKS[1:]]
    wanted = [openspiels_figure(NETWORKS[0]), 11 / 24, *map(openspiels_figure, NETWORKS[1:])]
    found = [
        client.population_exploitability("kuhn_poker", members, mixtures=[row, row]) for row in np.eye(4)
    ]
    assert [one.value for one in found] == pytest.approx(wanted, abs=1e-5)


def test_ppo_goes_on_from_a_deeper_network_and_saves_it(local, tmp_path):
    local.train("kuhn_poker", initial=[NETWORKS[1]], steps=2000, phase_steps=1000).result().save(
        tmp_path / "run"
    )
    population, wanted = counterplay.load(tmp_path / "run"), openspiels_figure(NETWORKS[1])
    assert population.curve[0].exploitability == pytest.approx(wanted, abs=1e-5)
    assert openspiels_figure(population.networks[0]) == pytest.approx(wanted, abs=1e-5)
    last = local.exploitability("kuhn_poker", population.members[-1])
    assert openspiels_figure(population.networks[-1]) == pytest.approx(last, abs=1e-5)
    with pytest.raises(counterplay.InvalidInput, match="other tensors"):
        local.train("kuhn_poker", initial=[NETWORKS[2]], steps=2000).result()


def test_a_network_sees_the_observation_where_a_game_has_no_other_tensor(local):
    name = "nim(pile_sizes=1;2)"
    rules = pyspiel.load_game(name)
    network = random_network(rules.observation_tensor_size(), 4, 4, rules.num_distinct_actions())
    wanted = exploitability(rules, tabular_policy_from_callable(rules, network.action_probabilities))
    assert local.exploitability(name, network) == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize(
    ("game", "given", "cause"),
    [
        ("kuhn_poker", {"algorithm": "mmd", "initial": ["uniform"]}, "would drop the initial members"),
        ("kuhn_poker", {"algorithm": "mmd", "meta_solver": "prd"}, "mmd has no use for meta_solver"),
        ("kuhn_poker", {"algorithm": "mmd", "diversity": 0.1}, "mmd has no use for diversity"),
        ("kuhn_poker", {"algorithm": "anytime", "diversity": 0.1}, "no use for diversity"),
        ("kuhn_poker", {"algorithm": "psro", "candidates": 4}, "psro has no use for candidates"),
        ("kuhn_poker", {"ablation": "exploitation_only", "candidates": 4}, "no use for candidates"),
        ("kuhn_poker", {"steps": 5000, "candidates": 4}, "global_plus has no use for candidates"),
        ("kuhn_poker", {"oracle": "exact", "judge": "strong"}, "judge needs the ppo oracle"),
        ("kuhn_poker", {"oracle": "exact", "table_episodes": 64}, "table_episodes needs the ppo oracle"),
        ("kuhn_poker", {"oracle": "exact", "ablation": "exact_pe"}, "exact_pe needs the ppo oracle"),
        ("kuhn_poker", {"algorithm": "psro", "ablation": "no_soap"}, "of global_plus, not of psro"),
        (LARGE, {"algorithm": "anytime", "meta_solver": "prd"}, "no use for meta_solver"),
        (LARGE, {"ablation": "exact_pe"}, "needs the tree"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(local, game, given, cause):
    with pytest.raises(counterplay.InvalidInput, match=cause):
        local.train(game, **given)


def test_the_engines_defaults_are_the_apis():
    request = options.settle(TrainRequest())
    for name, default in dataclasses.asdict(Settings()).items():
        assert name in ("algorithm", "members", "target") or getattr(request, name) == default


def test_networks_play_as_their_tables_do(local):
    game = local.game("goofspiel(num_cards=3,imp_info=True)")
    population = local.train(game, algorithm="psro", steps=20_000, phase_steps=5000).result()
    mixed = population.mix(dict(enumerate(population.exploitability.mixtures)))
    vectors = [to_vector(game, mixed, seat) for seat in (0, 1)]
    assert local.exploitability(game, vectors) == pytest.approx(population.exploitability.value, abs=1e-4)


@pytest.mark.parametrize("name", [LARGE, "breakthrough(rows=5,columns=4)"])
def test_a_large_game_gets_an_estimate_and_a_bot(local, name):
    job = local.train(name, steps=8000, phase_steps=2000, judge_steps=2000, table_episodes=32, portfolio=2)
    population, state = job.result(), pyspiel.load_game(name).new_initial_state()
    assert (population.oracle, population.exploitability.kind) == ("ppo", "estimate")
    assert all(point.judge_steps > 0 for point in population.curve)
    assert job.follower.result().kind == local.portfolio(population, 2).kind == "empirical"
    pyspiel.evaluate_bots(state, [population.to_bot(seat, seed=seat) for seat in (0, 1)], 0)
    assert state.is_terminal()
    judged = local.exploitability(name, population.to_openspiel(), judge_steps=2000)
    assert (judged.details.kind, judged.details.judge_steps) == ("estimate", 2000)


def test_a_run_that_diverges_keeps_its_checkpoint(local, monkeypatch):
    given = {"algorithm": "psro", "steps": 8000, "phase_steps": 2000}
    wanted, loss = local.train("kuhn_poker", **given).result(), Learner._loss
    with monkeypatch.context() as patch:
        patch.setattr(Learner, "_loss", lambda *arguments: loss(*arguments) * np.nan)
        job = local.train("kuhn_poker", **given)
        with pytest.raises(counterplay.ComputationFailed, match="diverged"):
            job.result()
    assert len(job.curve) == 1
    assert np.array_equal(job.resume().result().payoffs, wanted.payoffs)
