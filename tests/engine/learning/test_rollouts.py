import numpy as np
import pytest
import torch

from counterplay_engine.clock import Clock
from counterplay_engine.games.simulators.base import Turn
from counterplay_engine.learning.batches import Batch, advantages
from counterplay_engine.learning.config import PpoConfig
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.learning.ppo import Learner
from counterplay_engine.learning.responses import Responder
from counterplay_engine.learning.rollouts import Recorder, play
from counterplay_engine.learning.tasks import CONDITIONS, Task
from counterplay_engine.policies.callables import StateCallablePolicy
from counterplay_engine.policies.network import NetworkPolicy, StoredNetworks
from counterplay_engine.policies.tabular import TabularPolicy
from tests.engine.policy_helpers import CPU, as_tree, load, random_mlp, uncompiled
from tests.references import RPS
from tests.seeds import any_seed

REPEATED_RPS = "repeated_game(stage_game=matrix_rps(),num_repetitions=3)"


def test_advantages_are_those_of_textbook_gae_with_rewards_at_each_step():
    simulator, generator = uncompiled(REPEATED_RPS).simulator(CPU), torch.Generator().manual_seed(0)
    learner, seats = Learner(simulator, PpoConfig(), generator), np.array([0, 1])
    with torch.no_grad():
        learner.network.network.layers[-1].weight.normal_(0, 0.1, generator=generator)
    tasks = torch.zeros(2 * simulator.group, dtype=torch.int64)
    recorder = Recorder(simulator, learner.frozen(torch.zeros(1, CONDITIONS)), tasks, generator)
    rollout = play(simulator, seats, (recorder, lambda turn: torch.zeros_like(tasks)), generator)

    rewards = [RPS[step.actions, 0] / simulator.units.scale for step in recorder.steps]  # against rock
    values, wanted = [step.values.numpy() for step in recorder.steps] + [0.0], [0.0]
    for t in (2, 1, 0):
        wanted.insert(0, rewards[t] + values[t + 1] - values[t] + 0.6 * wanted[0])
    np.testing.assert_allclose(torch.stack(advantages(recorder.steps, rollout, 0.6)), wanted[:-1], atol=1e-6)
    np.testing.assert_allclose(rollout.returns, sum(rewards), atol=1e-6)


@any_seed
def test_a_learner_earns_rewards_that_come_during_play(seed):
    simulator = uncompiled(REPEATED_RPS).simulator(CPU)
    rock = FrozenPopulation(simulator, [StateCallablePolicy(lambda state, seat: {0: 1.0})])
    learner = Learner(simulator, PpoConfig(hidden=(16, 16, 16)), torch.Generator().manual_seed(seed))
    *_, last = Responder(
        learner, rock, [Task(1, np.ones(1))], 6000, np.random.default_rng(seed), Clock()
    ).train()
    assert last.returns.sum() / last.episodes.sum() > 0.85  # paper wins all three rounds, which is 1


def test_the_seats_returns_in_a_constant_sum_game_are_opposite():
    payoffs = 1e9 + np.array([[3.0, 1.0], [0.0, 4.0]])
    game = as_tree(payoffs)
    members = FrozenPopulation(game.simulator(CPU), [TabularPolicy(game, (move, move)) for move in np.eye(2)])
    own, other, seats = np.array([0, 1, 1, 0]), np.array([1, 0, 0, 1]), np.array([0, 1, 0, 1])
    returns = members.meet(own, members, other, seats, torch.Generator())
    assert returns[:, 0].tolist() == [-0.5, 0.5, -1.0, 1.0]


@pytest.mark.parametrize("members", [[0, 0, 0, 1, 1, 1, 1, 2], [0, 1, 2, 0, 1, 2, 1, 0]])
def test_members_of_any_shape_play_their_own_policy_in_any_order(members):
    simulator, generator = load("goofspiel(num_cards=8)").simulator(CPU), torch.Generator().manual_seed(0)
    features = simulator.encoding.features
    given = [
        NetworkPolicy(*(random_mlp([features, *hidden, 8], 10 * seat + len(hidden), 100) for seat in (0, 1)))
        for hidden in ((9, 9), (40,), (5, 7, 6))
    ]
    stored = StoredNetworks.of(given, simulator.encoding).unpack(CPU)  # padded to one shape
    seen = torch.randn(8, simulator.group, features, generator=generator)
    turn = Turn(None, None, seen.flatten(0, 1), torch.zeros(8 * simulator.group, 8))
    played = FrozenPopulation(simulator, stored).actor(np.array(members), np.ones(8, np.int64), generator)(
        turn
    )
    wanted = [given[member].networks[1](rows).argmax(1) for member, rows in zip(members, seen, strict=True)]
    assert torch.equal(played, torch.cat(wanted))


def test_an_action_that_was_ruled_out_can_return_without_overflow():
    simulator = load("kuhn_poker").simulator(CPU)
    learner, table = Learner(simulator, PpoConfig(), torch.Generator()), simulator.table
    before, first, one = torch.tensor([[0.0, -200.0]]), torch.tensor([[1.0, 0.0]]), torch.ones(1)
    tasks = torch.zeros(1, dtype=torch.int64)
    batch = Batch(tasks, table.features[:1], table.masks[:1], before, first, -first, one, one)
    learner.update(batch, torch.zeros(1, CONDITIONS), one[0], 0.01, torch.Generator())
    assert learner.is_finite()
