import numpy as np
import pyspiel
import pytest
import torch
from open_spiel.python.algorithms.exploitability import exploitability
from torch.utils._python_dispatch import TorchDispatchMode

import counterplay
from counterplay.policies.openspiel import to_vector
from counterplay_engine.clock import Clock
from counterplay_engine.games.sources import named
from counterplay_engine.training.algorithms import ABLATIONS, ALGORITHMS
from counterplay_engine.training.neural import experience, fitting, network, ppo, selection, self_play
from counterplay_engine.training.neural.play import Roster, play
from counterplay_engine.training.neural.responses import Responder, Task
from counterplay_engine.training.neural.rm_br import regret_minimise
from counterplay_engine.training.neural.simulators.base import View
from counterplay_engine.training.neural.world import World

VARIANTS = [
    *({"algorithm": name} for name in ALGORITHMS),
    *({"ablation": name} for name in ABLATIONS if name != "none"),
    {"algorithm": "global", "diversity": 0.1},
    {"algorithm": "psro", "meta_solver": "alpharank"},
]


@pytest.mark.parametrize("options", VARIANTS, ids=lambda options: "-".join(map(str, options.values())))
def test_each_algorithm_learns_kuhn_within_its_budget(local, options):
    population = local.train("kuhn_poker", steps=160_000, phase_steps=20_000, **options).result()
    policy = population.to_openspiel()
    assert population.exploitability.value == pytest.approx(exploitability(policy.game, policy), abs=1e-6)
    assert population.exploitability.value < 0.15  # uniform play gives 0.458
    assert 150_000 < population.curve[-1].steps <= 160_000


def test_networks_play_as_their_tables_do(local):
    game = local.game("goofspiel(num_cards=3,imp_info=True)")
    population = local.train(game, algorithm="psro", steps=40_000, phase_steps=10_000).result()
    mixed = population.mix(dict(enumerate(population.exploitability.mixtures)))
    vectors = [to_vector(game, mixed, seat) for seat in (0, 1)]
    assert local.exploitability(game, vectors) == pytest.approx(population.exploitability.value, abs=1e-4)


@pytest.mark.parametrize("members", [[0, 0, 0, 1, 1, 1, 1, 2], [0, 1, 2, 0, 1, 2, 1, 0]])
def test_members_of_any_width_play_their_own_policy_in_any_order(members):
    simulator = World(named.load("goofspiel(num_cards=8)", Clock()), torch.device("cpu")).simulator
    generator, features = torch.Generator().manual_seed(0), simulator.encoding.features

    def sharp(width):
        shapes = (features, width), (1, width), (width, width), (1, width), (width, 8), (1, 8)
        return network.Weights(*(100 * torch.randn(shape, generator=generator) for shape in shapes))

    given = [(sharp(width), sharp(width)) for width in (9, 40, 5)]
    stored = network.from_arrays(network.to_arrays(given), simulator.device)  # padded to one width
    seen = torch.randn(8, simulator.group, features, generator=generator)
    view = View(None, None, seen.flatten(0, 1), torch.zeros(8 * simulator.group, 8))
    played = Roster(simulator, stored).actor(np.array(members), np.ones(8, np.int64), generator)(view)
    wanted = [
        network.logits(given[member][1], rows).argmax(1) for member, rows in zip(members, seen, strict=True)
    ]
    assert torch.equal(played, torch.cat(wanted))


def test_a_judge_comes_close_to_the_exact_value_from_below(local):
    judged = local.population_exploitability("leduc_poker", ["uniform"], judge_steps=400_000)
    assert (judged.kind, judged.judge, judged.judge_steps) == ("estimate", "custom", 400_000)
    assert 2.1 < judged.value < 2.3736 + 3 * judged.stderr


def test_a_judges_mixture_beats_the_even_one_and_each_member(local):
    population = local.train("kuhn_poker", algorithm="psro", steps=120_000, phase_steps=20_000).result()
    judged = local.population_exploitability("kuhn_poker", population, judge="standard")
    exact = local.population_exploitability("kuhn_poker", population, mixtures=judged.mixtures).value
    even = local.population_exploitability("kuhn_poker", population, mixtures=np.full((2, 7), 1 / 7)).value
    assert exact < min(even, *(local.exploitability("kuhn_poker", member) for member in population.members))
    assert judged.value == pytest.approx(exact, abs=4 * judged.stderr)


@pytest.mark.parametrize("name", ["goofspiel(num_cards=8)", "phantom_ttt"])
def test_a_large_game_gets_an_estimate_and_a_bot(local, name):
    job = local.train(name, steps=16_000, phase_steps=4000, judge_steps=4000, table_episodes=32, portfolio=2)
    population, rules = job.result(), pyspiel.load_game(name)
    assert (population.oracle, population.exploitability.kind) == ("ppo", "estimate")
    assert all(point.stderr > 0 and point.judge_steps > 0 for point in population.curve)
    assert job.follower.result().kind == local.portfolio(population, 2).kind == "empirical"
    bots = [population.to_bot(seat, seed=seat) for seat in (0, 1)]
    assert sum(pyspiel.evaluate_bots(rules.new_initial_state(), bots, 0)) == 0
    judged = local.exploitability(name, population.to_openspiel(), judge_steps=2000)
    assert 0 <= judged <= 1
    assert "estimate" in str(judged)


def test_a_run_starts_from_the_users_policy(local):
    equilibrium = local.solve("kuhn_poker").strategies
    assert (
        local.train("kuhn_poker", initial=[equilibrium], steps=2000).result().curve[0].exploitability < 0.01
    )


def test_each_evaluator_meets_its_own_candidate_alone():
    simulator = World(named.load("kuhn_poker", Clock()), torch.device("cpu")).simulator
    roster, met = Roster(simulator, [fitting.uniform(simulator)] * 5), np.zeros((3, 5))
    learner, tasks = (
        ppo.Learner(simulator, ppo.Tuning(), torch.Generator()),
        selection.trials(0, np.ones(1), 2, 3),
    )
    responder = Responder(learner, roster, tasks, 20_000, np.random.default_rng(0), Clock())
    train = responder.train
    responder.train = lambda: (
        np.add(met, outcome.episodes, out=met) is met and outcome for outcome in train()
    )
    regret_minimise(responder)
    assert np.array_equal(met > 0, np.hstack([np.ones((3, 2)), np.eye(3)]))


def test_divergence_fails_clearly_and_keeps_the_checkpoint(local, monkeypatch):
    options = {"algorithm": "psro", "steps": 8000, "phase_steps": 2000}
    wanted, loss = local.train("kuhn_poker", **options).result(), ppo.Learner._loss
    with monkeypatch.context() as patch:
        patch.setattr(ppo.Learner, "_loss", lambda *arguments: loss(*arguments) * np.nan)
        job = local.train("kuhn_poker", **options)
        with pytest.raises(counterplay.ComputationFailed, match="diverged"):
            job.result()
    assert len(job.curve) == 1
    assert np.array_equal(job.resume().result().payoffs, wanted.payoffs)


def test_an_extended_run_keeps_its_width_and_its_optimiser(local, monkeypatch):
    options = {"phase_steps": 3000, "table_episodes": 16}
    with monkeypatch.context() as patch:
        patch.setattr(self_play, "_width", lambda simulator: 24)
        whole = local.train("goofspiel(num_cards=4)", members=5, **options).result()
        (job := local.train("goofspiel(num_cards=4)", members=3, **options)).result()
    assert np.array_equal(job.resume(members=5).result().payoffs, whole.payoffs)


def test_an_action_that_was_ruled_out_can_return_without_overflow():
    simulator = World(named.load("kuhn_poker", Clock()), torch.device("cpu")).simulator
    learner, (features, masks) = (
        ppo.Learner(simulator, ppo.Tuning(), torch.Generator()),
        (simulator.table.features[:1], simulator.table.masks[:1]),
    )
    before, first, one = torch.tensor([[0.0, -200.0]]), torch.tensor([[1.0, 0.0]]), torch.ones(1)
    batch = experience.Batch(
        torch.zeros(1, dtype=torch.int64), features, masks, before, first, -first, one, one
    )
    learner.update(batch, torch.zeros(1, ppo.CONDITIONS), one[0], 0.01, torch.Generator())
    assert learner.is_finite()


class NoHostReads(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
        assert not any(name in str(function) for name in ("_local_scalar_dense", "nonzero", "unique")), (
            function
        )
        return function(*arguments, **(keywords or {}))


@pytest.mark.parametrize("name", ["leduc_poker", "goofspiel(num_cards=8)"])
def test_the_accelerator_path_never_waits_for_a_value(name):
    simulator, generator = World(named.load(name, Clock()), torch.device("cpu")).simulator, torch.Generator()
    simulator.compacts = False
    learner, roster = (
        ppo.Learner(simulator, ppo.Tuning(), generator),
        Roster(simulator, [fitting.uniform(simulator)]),
    )
    conditions, zeros = torch.zeros(1, ppo.CONDITIONS), np.zeros(8, np.int64)
    tasks = torch.zeros(8 * simulator.group, dtype=torch.int64)
    with NoHostReads():
        recorder = experience.Recorder(simulator, learner.frozen(conditions), tasks, generator)
        returns = play(simulator, zeros, (recorder, roster.actor(zeros, 1 - zeros, generator)), generator)
        learner.update(
            experience.gather(simulator, recorder, returns, 0.6), conditions, returns.std(), 0.01, generator
        )
    assert learner.is_finite()
    responder = Responder(learner, roster, [Task(0, np.ones(1))], 150_000, np.random.default_rng(0), Clock())
    *_, last = responder.train()
    assert last.returns.sum() / last.episodes.sum() > 0.1
