"""Each view of each kind of game, held against OpenSpiel."""

import numpy as np
import pyspiel
import pytest
import torch

from counterplay_engine.games.simulators.encoding import Reads
from tests.engine.games.conformance import CPU, Playout, check_branching, check_simulator, check_views
from tests.engine.policy_helpers import load, uncompiled

COMPILED = [
    "kuhn_poker",
    "leduc_poker",
    "liars_dice(dice_sides=3)",
    "goofspiel(num_cards=3,returns_type=point_difference)",
    "goofspiel(num_cards=3,imp_info=True)",
]
PLAYED = [
    "goofspiel(num_cards=13)",
    "goofspiel(num_cards=6,imp_info=True)",
    "goofspiel(num_cards=6,imp_info=True,egocentric=True,points_order=descending)",
    "goofspiel(num_cards=7,num_turns=3,returns_type=point_difference,points_order=ascending)",
    "phantom_ttt",
    "dark_hex",
    "leduc_poker",
    "oshi_zumo(coins=6)",
    "repeated_game(stage_game=matrix_rps(),num_repetitions=3)",
]


@pytest.mark.parametrize("name", COMPILED)
def test_a_game_with_a_sequence_form(name):
    check_views(load(name), pyspiel.load_game(name))


@pytest.mark.parametrize("name", PLAYED)
def test_a_game_that_is_only_played(name):
    check_views(uncompiled(name), pyspiel.load_game(name))


@pytest.mark.parametrize("reads", [Reads.KEYS, Reads.STATES])
def test_a_games_other_simulators_give_the_same_features(reads):
    name = "goofspiel(num_cards=3,returns_type=point_difference)"
    simulator = load(name).simulator(CPU, reads)
    assert reads in simulator.gives
    check_simulator(simulator, pyspiel.load_game(name))
    check_branching(simulator, pyspiel.load_game(name))


@pytest.mark.parametrize("make", [load, uncompiled])
def test_chance_has_openspiels_odds(make):
    playout = Playout.start(make("kuhn_poker").simulator(CPU), [0, 1] * 3000).finish()
    assert playout.paid.mean() == pytest.approx(0.125, abs=0.08)  # four standard errors


def test_rewards_come_at_the_step_that_earns_them():
    simulator = uncompiled("repeated_game(stage_game=matrix_rps(),num_repetitions=3)").simulator(CPU)
    episodes = simulator.start(torch.tensor([0, 1]), torch.Generator())
    rock, paper = torch.tensor([0, 0]), torch.tensor([1, 1])
    for actions, reward in (((paper, rock), 1), ((rock, rock), 0), ((rock, paper), -1)):
        episodes.step(actions)
        assert episodes.rewards().tolist() == [reward, reward]
    assert not episodes.turns()


def test_copies_do_not_share_their_originals_future_prizes():
    simulator = uncompiled("goofspiel(num_cards=5)").simulator(CPU)
    branch = Playout.start(simulator, [0]).copy([0] * 200)
    branch.step()
    next_prizes = branch.episodes.full_features()[:, :5].sum(0)
    assert np.count_nonzero(next_prizes) == 4


def test_a_trees_full_features_tell_every_state_apart():
    playout = Playout.start(load("kuhn_poker").simulator(CPU), [0] * 2000).finish()
    assert len(playout.episodes.full_features().unique(dim=0)) == 30  # six deals, and five ways to bet
