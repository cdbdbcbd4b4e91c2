import numpy as np
import pytest
import torch

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation import estimates
from counterplay_engine.evaluation.estimates import Estimator
from counterplay_engine.evaluation.judges import STANDARD, Judge
from counterplay_engine.games.simulators.base import Episodes, Simulator, Turn
from counterplay_engine.games.simulators.encoding import Encoding, Reads
from counterplay_engine.games.units import Units
from counterplay_engine.learning.devices import one_thread
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.policies.callables import CallablePolicy
from counterplay_engine.policies.tabular import TabularPolicy, UniformPolicy
from counterplay_engine.training.runs import ppo_run
from counterplay_engine.training.settings import PpoSettings, Settings
from tests import references
from tests.engine.policy_helpers import CPU, as_tree, load, openspiel_exploitability, uncompiled
from tests.references import RPS
from tests.seeds import any_seed

BRANCHING = pytest.mark.parametrize("branches", [True, False])
GOOFSPIEL = "goofspiel(num_cards=4,points_order=descending)"


@pytest.fixture(autouse=True)
def _one_thread():
    with one_thread():
        yield


def judged(simulator, members, steps, seed, mixtures=None, branches=True):
    judge, rng = Judge("custom", steps, hidden=(32, 32), branches=branches), np.random.default_rng(seed)
    return estimates.exploitability(FrozenPopulation(simulator, members), mixtures, judge, rng, Clock())


def pure(game, moves):
    return [TabularPolicy(game, (move, move)) for move in np.eye(3)[moves]]


@BRANCHING
@any_seed
def test_a_responder_sees_neither_a_hidden_move_nor_the_member_drawn(branches, seed):
    # Either would win every game of rock, paper, scissors, and its critic sees both.
    game, even = as_tree(RPS), np.full(3, 1 / 3)
    found = judged(
        game.simulator(CPU, Reads.KEYS), pure(game, [0, 1, 2]), 30_000, seed, (even, even), branches
    )
    assert found.stderr < 0.02
    assert found.seat_values == pytest.approx((0, 0), abs=6 * found.stderr)


@pytest.mark.parametrize("make", [load, uncompiled])
@any_seed
def test_a_responder_does_not_see_the_other_card(make, seed):
    # The policy bets with a queen alone. Kuhn poker's payoffs have a scale of 2.
    policy = CallablePolicy(lambda features, legal, seat: np.eye(2)[features[:, 3].astype(int)])

    def by_state(state, seat):
        return dict(enumerate(np.eye(2)[int(state.information_state_tensor(seat)[3])]))

    found = judged(make("kuhn_poker").simulator(CPU), [policy], 20_000, seed)
    exact = openspiel_exploitability("kuhn_poker", by_state)
    assert exact / 2 < 2 * found.value < exact + 4 * 2 * found.stderr


@BRANCHING
@any_seed
def test_a_responder_does_not_see_a_simultaneous_bid(branches, seed):
    # One who saw each bid would win every game.
    found = judged(uncompiled(GOOFSPIEL).simulator(CPU), [UniformPolicy()], 40_000, seed, None, branches)
    exact = openspiel_exploitability(
        GOOFSPIEL,
        lambda state, seat: dict.fromkeys(state.legal_actions(seat), 1 / len(state.legal_actions(seat))),
    )
    assert exact < 0.8
    assert found.value == pytest.approx(exact, abs=0.03 + 4 * found.stderr)


class Recall(Simulator):
    """Both players guess a coin twice, and the second guess counts. It cannot branch."""

    symmetric = True

    def __init__(self, shown):
        super().__init__(Encoding(1), 2, Units(0.0, 1.0), CPU)
        self.shown = shown  # whether side 0 sees the coin at its first guess; side 1 always does

    def start(self, seats, generator):
        return Guesses(torch.randint(2, seats.shape, generator=generator), self.shown)


class Guesses(Episodes):
    def __init__(self, coins, shown):
        self.coins, self.shown, self.guesses = coins, shown, []

    def turns(self):
        if len(self.guesses) == 2:
            return ()
        coins, masks = 2.0 * self.coins[:, None] - 1, torch.zeros(len(self.coins), 2)
        return [Turn(None, None, coins * seen, masks) for seen in (self.shown and not self.guesses, True)]

    def step(self, actions):
        self.guesses.append(actions[0])

    def rewards(self):
        return 2.0 * (self.guesses[1] == self.coins) - 1 if len(self.guesses) == 2 else None

    def over(self):
        return torch.full(self.coins.shape, len(self.guesses) == 2)


@pytest.mark.parametrize(("shown", "exact"), [(True, 1), (False, 0)])
@any_seed
def test_a_responder_recalls_what_it_saw_and_not_what_its_opponent_did(shown, exact, seed):
    found = judged(Recall(shown), [UniformPolicy()], 30_000, seed)
    assert found.seat_values[0] == pytest.approx(exact, abs=1e-6 + 4 * found.stderr)
    assert found.stderr < 0.05


@any_seed
def test_the_mixture_is_no_worse_than_the_best_member(seed):
    game, nearly_even = as_tree(RPS), np.array([0.4, 0.3, 0.3])
    members = [*pure(game, [0, 0, 0]), TabularPolicy(game, (nearly_even, nearly_even))]
    found = judged(game.simulator(CPU, Reads.KEYS), members, 60_000, seed)
    moves = np.array([*np.eye(3)[[0, 0, 0]], nearly_even])
    assert references.exploitability(RPS, [weights @ moves for weights in found.mixtures]) < 0.1 + 0.05


@any_seed
def test_a_bound_holds_for_every_mixture_and_survives_a_checkpoint(seed):
    game, rng = as_tree(RPS), np.random.default_rng(seed)
    simulator, judge = game.simulator(CPU, Reads.KEYS), Judge("custom", 0, hidden=(32, 32))
    estimator = Estimator(simulator, judge, Clock())
    for moves, exact in (([0], 1), ([0, 1], 1 / 3), ([0, 1, 2], 0)):
        population = FrozenPopulation(simulator, pure(game, moves))
        found = estimator.bound(population, 10_000, rng)
        assert found.value <= exact + 4 * found.stderr
        assert exact < 1 or found.value == 1
    restored = Estimator(simulator, judge, Clock())
    restored.restore(estimator.save())
    first, second = (e.verdict(population, 2000, np.random.default_rng(0)) for e in (estimator, restored))
    assert first.seat_values == second.seat_values


def test_a_target_is_not_met_by_a_judge_that_found_nothing(monkeypatch):
    monkeypatch.setattr(estimates, "SIGNIFICANT", 1e9)
    ppo = PpoSettings(4000, 1000, 0.0, 32, Judge("custom", 1000))
    settings = Settings(algorithm="global_plus", target=0.5)
    run = ppo_run(uncompiled("goofspiel(num_cards=6)"), settings, ppo, (), CPU, Clock())
    assert [(point.members, point.exploitability) for point in run.rounds()] == [(1, 0), (3, 0), (5, 0)]


def test_a_short_run_gets_a_short_judge_and_a_slow_simulator_fewer_steps():
    game = uncompiled("goofspiel(num_cards=6)")
    ppo = PpoSettings(5000, 1250, 0.0, 32, STANDARD)
    run = ppo_run(game, Settings(algorithm="global_plus"), ppo, (), CPU, Clock())
    assert max(point.judge_steps for point in run.rounds()) <= 5000
    assert STANDARD.steps_in(game.simulator(CPU, Reads.STATES)) < STANDARD.steps_in(game.simulator(CPU))
