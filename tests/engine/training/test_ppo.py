import numpy as np
import pyspiel
import pytest
import torch
from open_spiel.python.algorithms.expected_game_score import policy_value
from open_spiel.python.policy import UniformRandomPolicy

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.solve import solve
from counterplay_engine.errors import SolverError
from counterplay_engine.evaluation.evaluators import ExactEvaluator, SampledEvaluator
from counterplay_engine.evaluation.judges import Judge
from counterplay_engine.learning import self_play
from counterplay_engine.learning.config import PpoConfig
from counterplay_engine.learning.devices import one_thread
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.learning.ppo import Learner
from counterplay_engine.learning.responses import Responder
from counterplay_engine.policies.network import NetworkPolicy
from counterplay_engine.policies.tabular import TabularPolicy, UniformPolicy
from counterplay_engine.training.algorithms import ALGORITHMS, global_plus
from counterplay_engine.training.oracles.ppo import expansion_tasks
from counterplay_engine.training.runs import ppo_run
from counterplay_engine.training.settings import PpoSettings, Settings
from tests import references
from tests.engine.policy_helpers import (
    CPU,
    as_tree,
    from_vectors,
    load,
    openspiel_exploitability,
    random_mlp,
    with_penalty,
)
from tests.seeds import any_seed

KUHN = "kuhn_poker"


def new_run(game, steps, phase_steps, first=(), diversity=0.0, **settings):
    ppo = PpoSettings(steps, phase_steps, diversity, 32, Judge("custom", 2000))
    return ppo_run(game, Settings(**{"members": 100, **settings}), ppo, first, CPU, Clock())


def finish(run):
    with one_thread():
        list(run.rounds())
    return run


VARIANTS = [
    *({"algorithm": name} for name in ALGORITHMS if name != "psd"),
    {"algorithm": "psd", "diversity": 0.03},
    {"algorithm": "global", "diversity": 0.1},
    {"algorithm": "global", "ablation": "exact_pe"},
    {"algorithm": "psro", "meta_solver": "alpharank"},
]


@pytest.mark.parametrize("options", VARIANTS, ids=lambda options: "-".join(map(str, options.values())))
@any_seed
def test_each_algorithm_learns_kuhn_within_its_budget(options, seed):
    run = finish(new_run(load(KUHN), 160_000, 20_000, seed=seed, **options))
    policy = from_vectors(load(KUHN), run.oracle.plans.mix(run.measurement.mixtures))
    assert run.curve[-1].exploitability == pytest.approx(openspiel_exploitability(KUHN, policy), abs=1e-6)
    assert run.curve[-1].exploitability < 0.2  # uniform play gives 0.458
    assert 150_000 < run.curve[-1].steps <= 160_000


@pytest.mark.parametrize("ablation", ["none", *global_plus.ABLATIONS])
def test_each_ablation_of_global_plus_changes_the_run_and_nothing_else_does(ablation):
    whole, ablated = (
        finish(new_run(load(KUHN), 4000, 2000, algorithm="global_plus", ablation=name)).oracle.members
        for name in ("none", ablation)
    )
    assert whole[1].networks[0].equals(ablated[1].networks[0]) == (ablation == "none")
    assert len(ablated) == (2 if ablation == "no_response" else 3)


@pytest.mark.parametrize("name", [KUHN, "goofspiel(num_cards=4,returns_type=point_difference)"])
@any_seed
def test_a_sampled_payoff_table_is_the_exact_one_in_both_seats(name, seed):
    game, rng = load(name), np.random.default_rng(seed)
    simulator = game.simulator(CPU)
    sizes, population = [simulator.encoding.features, 8, simulator.actions], FrozenPopulation(simulator)
    sampled = SampledEvaluator(simulator, Judge("unused", 0), 10_000, Clock())
    exact = ExactEvaluator(game, simulator, Clock())
    for member in (
        UniformPolicy(),
        *(NetworkPolicy(random_mlp(sizes, k), random_mlp(sizes, k + 9)) for k in (0, 1)),
    ):
        population.extend([member])
        sampled.add_newest(population, rng)
        exact.add_newest(population, rng)
    rules = pyspiel.load_game_as_turn_based(name)
    uniform_value = policy_value(rules.new_initial_state(), [UniformRandomPolicy(rules)] * 2)[0]
    assert game.units.payoff(exact.payoffs[0, 0]) == pytest.approx(uniform_value, abs=1e-9)
    assert (
        np.abs(exact.payoffs + exact.payoffs.T).max() > 8 * sampled.stderr
    )  # so the seats cannot be confused
    assert sampled.payoffs == pytest.approx(exact.payoffs, abs=4 * sampled.stderr)


def test_a_run_starts_from_the_users_policy():
    game = load(KUHN)
    equilibrium = TabularPolicy(game, solve(game, Clock()).policies)
    run = finish(new_run(game, 2000, 1000, [equilibrium], algorithm="psro"))
    assert run.curve[0].exploitability < 0.01


def test_each_evaluation_meets_its_own_candidate_alone():
    simulator = load(KUHN).simulator(CPU)
    opponents, tasks = (
        FrozenPopulation(simulator, [UniformPolicy()] * 5),
        expansion_tasks(0, np.ones(1), 2, 3),
    )
    learner = Learner(simulator, PpoConfig(), torch.Generator())
    responder = Responder(learner, opponents, tasks, 5000, np.random.default_rng(0), Clock())
    met = sum(outcome.episodes for outcome in responder.train())
    assert np.array_equal(met > 0, np.hstack([np.ones((3, 2)), np.eye(3)]))


def test_divergence_fails_clearly(monkeypatch):
    loss = Learner._loss
    monkeypatch.setattr(Learner, "_loss", lambda *arguments: loss(*arguments) * np.nan)
    with pytest.raises(SolverError, match="diverged"):
        finish(new_run(load(KUHN), 4000, 2000, algorithm="psro"))


@pytest.mark.parametrize("algorithm", ["global_plus", "global"])
@pytest.mark.parametrize("name", ["goofspiel(num_cards=3)", "goofspiel(num_cards=8)"])
def test_a_restored_run_ends_the_same_and_keeps_its_networks_shape(name, algorithm, monkeypatch):
    with monkeypatch.context() as patch, one_thread():
        patch.setattr(self_play, "_WIDE", (24, 16, 8))
        whole = new_run(load(name), 4000, 1000, algorithm=algorithm)
        checkpoints = [whole.save() for _ in whole.rounds()]
    resumed = new_run(load(name), 4000, 1000, algorithm=algorithm)
    resumed.restore(checkpoints[1])
    assert np.array_equal(finish(resumed).oracle.payoffs, whole.oracle.payoffs)
    assert resumed.curve[-1].exploitability == whole.curve[-1].exploitability


@pytest.mark.parametrize("algorithm", ["global_plus", "global"])
@any_seed
def test_a_huge_penalty_in_a_tree_changes_no_run(algorithm, seed):
    payoffs = np.array([[0.9, -0.3, 0.1], [-0.6, 0.3, 0.5], [-0.1, 0.8, -1.0]])
    mild, huge = (
        finish(new_run(as_tree(with_penalty(payoffs, p)), 60_000, 10_000, algorithm=algorithm, seed=seed))
        for p in (1e3, 1e18)
    )
    assert [p.exploitability for p in huge.curve] == pytest.approx(
        [p.exploitability for p in mild.curve], abs=1e-7
    )
    x, y = huge.oracle.plans.mix(huge.measurement.mixtures)
    assert x[-1] == 0
    assert huge.curve[-1].exploitability == pytest.approx(
        references.exploitability(payoffs, (x[:-1], y)), abs=1e-7
    )
    assert huge.curve[-1].exploitability < huge.curve[0].exploitability / 2
