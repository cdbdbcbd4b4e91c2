import numpy as np
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st
from open_spiel.python.algorithms.exploitability import exploitability
from open_spiel.python.egt import alpharank as openspiel_alpharank
from open_spiel.python.policy import TabularPolicy

from counterplay_engine.training.meta_solvers import META_SOLVERS
from counterplay_engine.training.meta_solvers.alpharank import alpharank
from counterplay_engine.training.meta_solvers.replicator import project
from tests import references
from tests.references import RPS, matrices


def curve(client, game, **options):
    return {point.members: point.exploitability for point in client.train(game, **options).result().curve}


@pytest.mark.parametrize("game", ["leduc_poker", "goofspiel(num_cards=3,imp_info=True)"])
def test_openspiel_confirms_the_reported_exploitability(local, game):
    population = local.train(game, members=9).result()
    policy = population.to_openspiel()
    rules = policy.game if game == "leduc_poker" else pyspiel.convert_to_turn_based(policy.game)
    assert population.exploitability.value == pytest.approx(exploitability(rules, policy), abs=1e-6)
    assert local.population_exploitability(game, population.members).value == pytest.approx(
        population.exploitability.value, abs=1e-7
    )


def test_global_beats_psro_on_leduc(local):
    runs = [curve(local, "leduc_poker", seed=seed) for seed in range(3)]
    plain = curve(local, "leduc_poker", algorithm="psro")
    assert np.mean([run[51] for run in runs]) <= 0.12
    assert all(np.mean([run[size] for run in runs]) < plain[size] for size in (11, 21, 31, 51))
    assert all((np.diff(list(run.values())) <= 1e-7).all() for run in runs)


def test_anytime_does_not_stall(local):
    run = curve(local, "leduc_poker", algorithm="anytime")
    assert run[51] < run[41] < run[31] < 0.3


def test_the_ladder(local):
    options = {"members": 200, "target": 0}
    assert max(curve(local, "ladder(n=100)", algorithm="psro", **options)) == 100
    assert max(curve(local, "ladder(n=100)", algorithm="global", **options)) <= 7


@pytest.mark.parametrize(
    "options",
    [
        *({"meta_solver": name} for name in META_SOLVERS),
        {"ablation": "neighbour_search"},
        {"ablation": "random_selection"},
        {"ablation": "exploitation_only"},
    ],
)
def test_global_solves_kuhn(local, options):
    assert min(curve(local, "kuhn_poker", members=31, target=0, **options).values()) < 1e-7


def test_a_member_is_drawn_once_an_episode(local):
    members = [TabularPolicy(pyspiel.load_game("kuhn_poker")) for _ in range(2)]
    for member, action in zip(members, np.eye(2), strict=True):
        member.action_probability_array[:] = action
    even = local.population_exploitability("kuhn_poker", members, mixtures=[[0.5, 0.5]] * 2)
    assert even.value == pytest.approx(7 / 12)


@given(matrices(), st.integers(1, 6), st.integers(0, 99))
def test_population_exploitability_matches_scipy(local, payoffs, size, seed):
    rng = np.random.default_rng(seed)
    xs, ys = (rng.dirichlet(np.full(actions, 0.3), size) for actions in payoffs.shape)
    members = list(zip(xs, ys, strict=True))
    apart = local.population_exploitability(payoffs, members)
    assert apart.value == pytest.approx(
        (references.value(payoffs @ ys.T) - references.value(xs @ payoffs)) / 2, abs=1e-7
    )
    assert apart.value == pytest.approx(
        references.exploitability(payoffs, (apart.mixtures[0] @ xs, apart.mixtures[1] @ ys)), abs=1e-7
    )
    joint = ((xs @ payoffs)[:, None, :] - (ys @ payoffs.T)[:, :, None]).reshape(size, -1) / 2
    assert local.population_exploitability(payoffs, members, shared=True).value == pytest.approx(
        -references.value(joint), abs=1e-7
    )


def test_alpharank():
    assert np.allclose(alpharank(10 * RPS), 1 / 3)
    payoffs = np.random.default_rng(0).uniform(-1, 1, (4, 4))
    mass = openspiel_alpharank.compute([payoffs, -payoffs], alpha=0.1, m=50)[2].reshape(4, 4)
    assert np.allclose(alpharank(payoffs, 0.1), (mass.sum(1), mass.sum(0)), atol=1e-6)


def test_projection_with_a_floor():
    project(weights := np.array([0.8, 0.4, -0.2]), 0.1)
    assert weights == pytest.approx([0.65, 0.25, 0.1])
