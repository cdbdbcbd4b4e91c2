import pyspiel
import pytest
from open_spiel.python.algorithms.get_all_states import get_all_states

from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games import native
from counterplay_engine.games.native.liars_dice.rules import Rules
from counterplay_engine.games.nodes import MAX_NODES
from counterplay_engine.games.sources.openspiel import estimate_nodes
from counterplay_engine.named_arrays import pack_json


@pytest.mark.parametrize(
    "name",
    [
        "liars_dice",  # these compile
        "liars_dice(dice_sides=8)",
        "liars_dice(numdice=2,dice_sides=3)",
        "dark_hex(board_size=2)",
        "dark_hex(num_rows=3,num_cols=2,gameversion=adh)",
        "phantom_ttt(obstype=reveal-numturns)",  # these have other rules
        "dark_hex(obstype=reveal-numturns)",
        "dark_hex(num_rows=1,num_cols=8)",
        "phantom_ttt_ir",
        "misere(game=phantom_ttt())",
        "dark_hex(board_size=4)",  # these are too large
        "dark_hex(num_rows=2,num_cols=5)",
        "liars_dice(numdice=2)",
        "liars_dice(numdice=1000000,dice_sides=1000)",
    ],
)
def test_games_that_are_not_native(name):
    assert native.find(pyspiel.load_game(name)) is None


@pytest.mark.parametrize(
    "name",
    [
        "dark_hex(num_rows=2,num_cols=4)",
        "dark_hex(num_rows=4,num_cols=2,gameversion=adh)",
        "liars_dice(dice_sides=9)",
    ],
)
def test_the_smallest_native_games_are_too_large_to_compile(name):
    rules = pyspiel.load_game(name)
    assert native.find(rules) is not None
    assert estimate_nodes(rules, MAX_NODES) > MAX_NODES


def test_the_size_of_liars_dice_is_that_of_its_tree():
    rules = pyspiel.load_game("liars_dice(numdice=2,dice_sides=2)")
    states = get_all_states(rules, include_chance_states=True, to_string=lambda state: state.history_str())
    assert Rules(dice=2, faces=2).nodes == len(states)
    assert round(Rules(dice=2, faces=5).infosets / 1e6, 2) == 15.73


def test_a_game_is_stored_by_name_alone():
    game = native.find(pyspiel.load_game("dark_hex(gameversion=adh)"))
    arrays = game.to_arrays()
    assert sum(array.nbytes for array in arrays.values()) < 100
    assert native.from_arrays(arrays).policy_lengths == game.policy_lengths
    with pytest.raises(InputError, match="load it again"):
        native.from_arrays({"native": pack_json({"name": "chess"})})


def test_millions_of_information_sets_are_not_listed():
    with pytest.raises(LimitError, match="5,990,669 information sets"):
        native.find(pyspiel.load_game("phantom_ttt")).infosets()
