import pytest

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.solve import solve
from counterplay_engine.errors import InputError
from counterplay_engine.games.sources import openspiel
from tests.python_games import Guess


def test_chance_outcomes_of_probability_0_are_skipped():
    assert openspiel.estimate_nodes(Guess(), enough=100) == 1 + 2 + 4
    game = openspiel.compile_tree(Guess(), Clock())
    assert game.units.payoff(solve(game, Clock()).value) == pytest.approx(1 / 2)


def test_a_string_that_states_with_different_actions_share_is_refused():
    with pytest.raises(InputError, match="'blind' in states with different legal actions"):
        openspiel.compile_tree(Guess({"leaky": True}), Clock())
