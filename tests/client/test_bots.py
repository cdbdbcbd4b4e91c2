import pyspiel
from open_spiel.python.policy import UniformRandomPolicy

from counterplay.policies.bots import SamplingBot


def test_a_bot_plays_action_0_where_it_is_the_only_one():
    rules = pyspiel.load_game("tic_tac_toe")
    state, bot = rules.new_initial_state(), SamplingBot(0, 0, UniformRandomPolicy(rules))
    assert {bot.step(state) for _ in range(300)} == set(range(9))
    for action in (1, 2, 5, 3, 6, 4, 7, 8):
        state.apply_action(action)
    assert state.legal_actions() == [0]
    assert bot.step(state) == 0
