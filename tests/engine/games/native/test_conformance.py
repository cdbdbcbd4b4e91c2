"""Each native game against OpenSpiel: whole trees on small sizes, and sampled play on full ones."""

import contextlib
import functools
import random
import re

import numpy as np
import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import response
from counterplay_engine.errors import InputError
from counterplay_engine.games import native
from counterplay_engine.games.native.liars_dice import rules as dice
from counterplay_engine.games.native.liars_dice.game import LiarsDice
from counterplay_engine.games.native.observations import ABSENT
from counterplay_engine.games.native.phantom import rules as boards
from counterplay_engine.games.native.phantom.game import PhantomGame
from counterplay_engine.games.sequence_form.form import SEATS
from counterplay_engine.games.sources import openspiel
from counterplay_engine.games.units import Units
from tests.engine.games.conformance import CPU, Playout, check_simulator, check_views


def small_hex(rows, columns, version):
    name = f"dark_hex(num_rows={rows},num_cols={columns},gameversion={version})"
    return PhantomGame(name, boards.dark_hex(version == "adh", rows, columns))


def small_dice(count, faces, rule="reset-face"):
    name = f"liars_dice(numdice={count},dice_sides={faces},bidding_rule={rule})"
    return LiarsDice(name, dice.Rules(count, faces, rule == "reset-face"))


SMALL = [
    small_hex(2, 2, "cdh"),
    small_hex(2, 2, "adh"),
    small_hex(2, 3, "cdh"),
    small_hex(3, 2, "adh"),
    small_dice(1, 4),
    small_dice(2, 2),
    small_dice(2, 2, "reset-quantity"),
    small_dice(3, 1),
]
FULL = [
    "phantom_ttt",
    "phantom_ttt(gameversion=abrupt)",
    "dark_hex(board_size=3)",
    "dark_hex(board_size=3,gameversion=adh)",
    "dark_hex(num_rows=2,num_cols=4)",
    "liars_dice(numdice=2,dice_sides=5)",
    "liars_dice(numdice=1,dice_sides=10,bidding_rule=reset-quantity)",
]
each_small_game = pytest.mark.parametrize("game", SMALL, ids=lambda game: game.name)


def random_policy(treeplex, rng):
    """A third of its actions are never played, so that some subtrees are skipped."""
    return treeplex.policy(rng.random(treeplex.sequences) - 1 / 3)


@functools.cache
def walk(game):
    """Player 1's payoff matrix from OpenSpiel's tree, and each seat's sets: number -> (tensor, legal, parent)."""
    leaves, seen, numbers = [], ({}, {}), {}
    stack = [(pyspiel.load_game(game.name).new_initial_state(), (0, 0), 1.0)]
    while stack:
        state, sequences, chance = stack.pop()
        if state.is_terminal():
            leaves.append((*sequences, chance * state.returns()[0], chance * abs(state.returns()[0])))
        elif state.is_chance_node():
            stack += [(state.child(a), sequences, chance * p) for a, p in state.chance_outcomes()]
        else:
            seat, name = state.current_player(), state.information_state_string()
            if (seat, name) not in numbers:
                numbers[seat, name] = game.infoset_at(state)
                facts = state.information_state_tensor(), state.legal_actions(), sequences[seat]
                assert seen[seat].setdefault(numbers[seat, name], facts) == facts
            first = int(game.form.treeplexes[seat].start[numbers[seat, name]])
            for sequence, action in enumerate(state.legal_actions(), first):
                after = (sequence, sequences[1]) if seat == 0 else (sequences[0], sequence)
                stack.append((state.child(action), after, chance))
    rows, columns, *payoffs = zip(*leaves, strict=True)
    shape = [treeplex.sequences for treeplex in game.form.treeplexes]
    return [sparse.csr_array((values, (rows, columns)), shape) for values in payoffs], seen


@each_small_game
def test_information_sets_are_those_of_the_tensor(game):
    for seat, seen in enumerate(walk(game)[1]):
        treeplex, count = game.form.treeplexes[seat], game.infoset_count(seat)
        assert sorted(seen) == list(range(count))
        tensors, actions, parents = zip(*(seen[infoset] for infoset in range(count)), strict=True)
        features, legal = game.observe(seat, np.arange(count))
        assert np.array_equal(features, tensors)
        assert [np.flatnonzero(row).tolist() for row in legal] == list(actions)
        assert treeplex.widths.tolist() == [len(each) for each in actions]
        assert treeplex.parent.tolist() == list(parents)
        assert game.policy_lengths[seat] == treeplex.sequences - 1
        levels = game.levels(seat)
        assert (treeplex.parent < np.repeat(treeplex.start[levels[:-1]], np.diff(levels))).all()


@each_small_game
def test_gradients_and_stakes_are_those_of_the_tree(game):
    (payoffs, stakes), rng = walk(game)[0], np.random.default_rng(0)
    for seat, own, absolute in ((0, payoffs, stakes), (1, -payoffs.T, stakes.T)):
        opponent = game.form.treeplexes[1 - seat]
        pure = response.best_response(opponent, rng.normal(size=opponent.sequences))
        for plan in (opponent.plan(opponent.uniform()), opponent.plan(random_policy(opponent, rng)), pure):
            out = np.full(own.shape[0], np.nan)
            game.form.payoffs.gradient(seat, plan, out)
            np.testing.assert_allclose(out, own @ plan, atol=1e-14)
            game.form.payoffs.stakes(seat, plan, out)
            np.testing.assert_allclose(out, absolute @ plan, atol=1e-14)


@pytest.mark.parametrize("game", [small_hex(2, 2, "adh"), small_dice(2, 2)], ids=lambda game: game.name)
def test_a_random_policy_is_as_exploitable_as_in_the_compiled_tree(game):
    tree, rng = openspiel.compile_tree(pyspiel.load_game(game.name), Clock()), np.random.default_rng(1)
    policies = tuple(random_policy(treeplex, rng) for treeplex in game.form.treeplexes)
    translated = []
    for seat, infosets in enumerate(tree.infosets()):
        by_set = np.split(policies[seat], game.form.treeplexes[seat].start[1:-1] - 1)
        translated.append(np.concatenate([by_set[game.infoset_named(seat, each.name)] for each in infosets]))
    expected = response.value_bounds(tree.form, tuple(translated))
    assert response.value_bounds(game.form, policies) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    "game", [small_hex(2, 2, "adh"), small_dice(1, 3), small_dice(1, 3, "reset-quantity")]
)
def test_every_view_at_a_small_size(game):
    check_views(game, game.rules())


@pytest.mark.parametrize("name", FULL)
def test_the_simulator_at_full_size(name):
    rules = pyspiel.load_game(name)
    check_views(native.find(rules), rules, walk_tree=False)


@pytest.mark.parametrize("name", ["liars_dice(numdice=2)", "phantom_ttt"])
def test_a_game_that_is_only_played_has_its_native_simulator(name):
    rules = pyspiel.load_game(name)
    check_simulator(native.simulator_without_tree(rules, Units(0.0, 1.0), CPU), rules)


@pytest.mark.parametrize("game", [small_hex(2, 3, "cdh"), small_dice(2, 2)], ids=lambda game: game.name)
def test_random_play_wins_what_the_tree_says(game):
    episodes, (payoffs, _) = 4000, walk(game)[0]
    first, second = game.form.plans(game.form.uniform())
    paid = Playout.start(game.simulator(CPU), [0, 1] * (episodes // 2)).finish().paid
    assert paid.mean() == pytest.approx(first @ payoffs @ second, abs=5 / episodes**0.5)


@pytest.mark.parametrize("game", [small_hex(2, 3, "adh"), small_dice(2, 2)], ids=lambda game: game.name)
def test_a_table_answers_observations_as_a_batched_policy(game):
    for seat, treeplex in enumerate(game.form.treeplexes):
        policy = random_policy(treeplex, np.random.default_rng(seat))
        features, legal = game.observe(seat, np.arange(game.infoset_count(seat)))
        probabilities = game.look_up(seat, policy, features)
        assert np.array_equal(probabilities[legal], policy)
        assert not probabilities[~legal].any()
        with pytest.raises(InputError, match="is not one at which"):
            game.look_up(seat, policy, 1 - features)


@pytest.mark.parametrize("name", FULL)
def test_states_numbers_and_names_agree_at_full_size(name):
    rules, rng = pyspiel.load_game(name), random.Random(0)
    game = native.find(rules)
    for _ in range(20):
        state = rules.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                named = game.infoset_named(state.current_player(), state.information_state_string())
                assert game.infoset_at(state) == named
            state.apply_action(rng.choice(state.legal_actions()[:5]))
    for seat in SEATS:
        count = game.infoset_count(seat)
        for index in (0, count - 1, *rng.sample(range(count), 30)):
            infoset, state = game.infoset(seat, index), rules.new_initial_state()
            for action in infoset.history:
                state.apply_action_with_legality_check(action)
            assert (state.current_player(), state.legal_actions()) == (seat, infoset.actions)
            assert game.infoset_at(state) == game.infoset_named(seat, infoset.name) == index


@pytest.mark.parametrize(
    ("game", "seat", "name"),
    [
        (small_hex(2, 2, "cdh"), 0, "x.\n..\n2\n0,1 "),  # the board and the tries differ
        (small_hex(2, 2, "cdh"), 0, "o.\n..\n2\n0,0 "),  # the first try cannot miss
        (small_hex(2, 2, "cdh"), 0, "x.\nx.\n3\n0,0 0,2 "),  # the game is won
        (small_hex(2, 2, "cdh"), 0, "x.\n..\n4\n0,0 0,0 "),
        (small_hex(2, 2, "cdh"), 0, "x.\n..\n2\n1,0 "),
        (small_hex(2, 2, "cdh"), 0, "x.\n..\n2\n0,7 "),
        (small_hex(2, 2, "cdh"), 1, "...\n...\n"),
        (small_hex(2, 2, "cdh"), 1, ""),
        (small_dice(2, 2), 0, "12 1-1"),  # it is player 2's turn
        (small_dice(2, 2), 0, "12 2-1 1-1"),
        (small_dice(2, 2), 0, "21"),
        (small_dice(2, 2), 1, "12 9-1"),
        (small_dice(2, 2), 0, "12 1-1 Liar"),
    ],
)
def test_a_name_of_no_information_set_is_refused(game, seat, name):
    with pytest.raises(InputError, match="has no information set"):
        game.infoset_named(seat, name)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from([SMALL[1], SMALL[5]]), st.sampled_from(SEATS), st.data())
def test_a_mistyped_name_is_refused_or_finds_the_set_that_it_describes(game, seat, data):
    def essence(name):  # without spaces, or Dark Hex's count of moves
        return re.sub(r"(?<=\n)\d+\n| ", "", name)

    name = game.infoset(seat, data.draw(st.integers(0, game.infoset_count(seat) - 1))).name
    at = data.draw(st.integers(0, len(name) - 1))
    typed = name[:at] + data.draw(st.text("xo.\n0129,- é", max_size=2)) + name[at + 1 :]
    with contextlib.suppress(InputError):
        assert essence(game.infoset(seat, game.infoset_named(seat, typed)).name) == essence(typed)


@pytest.mark.parametrize("game", [small_hex(2, 3, "adh"), small_dice(2, 2)], ids=lambda game: game.name)
def test_what_is_no_information_set_is_never_taken_for_one(game):
    noise = np.random.default_rng(0).random((200, game.features)) < np.linspace(0, 1, 200)[:, None]
    assert (game.locate(0, noise.astype(np.float32)) == ABSENT).all()
    with pytest.raises(InputError, match="has information sets 0 to"):
        game.infoset(0, game.infoset_count(0))
    with pytest.raises(InputError, match="has observations of shape"):
        game.infoset_at(pyspiel.load_game("phantom_ttt").new_initial_state())
    with pytest.raises(InputError, match="no player is to act"):
        game.infoset_at(pyspiel.load_game("liars_dice").new_initial_state())
