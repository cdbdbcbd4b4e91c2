import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as openspiel_policy
from open_spiel.python.algorithms import exploitability
from scipy.special import softmax

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import response
from counterplay_engine.errors import InputError
from counterplay_engine.games.native.liars_dice.game import LiarsDice
from counterplay_engine.games.native.liars_dice.rules import Rules
from counterplay_engine.games.native.phantom.game import PhantomGame
from counterplay_engine.games.native.phantom.rules import dark_hex
from counterplay_engine.games.native.tabulation import tabulate

DICE = LiarsDice("liars_dice(dice_sides=3)", Rules(1, 3))
HEX = PhantomGame("dark_hex(board_size=2,gameversion=adh)", dark_hex(True, 2, 2))


class Linear:
    def __init__(self, game, sharpness):
        self.weights = sharpness * np.random.default_rng(0).normal(size=(2, game.features, game.actions))
        self.asked = 0

    def __call__(self, observations, legal, seat):
        self.asked += len(observations)
        return softmax(np.where(legal, observations @ self.weights[seat], -np.inf), axis=1)


@pytest.mark.parametrize("game", [DICE, HEX], ids=lambda game: game.name)
def test_a_table_is_as_exploitable_as_openspiel_finds_the_policy(game):
    policy, rules = Linear(game, sharpness=0.3), pyspiel.load_game(game.name)
    theirs = openspiel_policy.TabularPolicy(rules)
    for row, state in enumerate(theirs.states):
        tensor, legal = np.array([state.information_state_tensor()]), [state.legal_actions_mask()]
        theirs.action_probability_array[row] = policy(tensor, legal, state.current_player())
    tables = [tabulate(game, seat, policy, Clock(), tolerance=0.0) for seat in (0, 1)]
    assert [table.error for table in tables] == [0.0, 0.0]
    ours = response.exploitability(game.form, (tables[0].policy, tables[1].policy))
    assert ours == pytest.approx(exploitability.exploitability(rules, theirs), abs=1e-9)


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("tolerance", [1e-3, 0.3])
@pytest.mark.parametrize(
    "game",
    [LiarsDice("dice", Rules(2, 3)), PhantomGame("hex", dark_hex(False, 2, 3))],
    ids=lambda game: game.name,
)
def test_skipping_sets_costs_no_more_than_the_stated_error(game, seat, tolerance):
    full, brief = Linear(game, sharpness=1.5), Linear(game, sharpness=1.5)
    exact, table = tabulate(game, seat, full, Clock(), 0.0), tabulate(game, seat, brief, Clock(), tolerance)
    assert brief.asked < full.asked
    treeplex = game.form.treeplexes[seat]
    difference = treeplex.plan(table.policy) - treeplex.plan(exact.policy)
    worst = max(response.response_value(game.form, 1 - seat, sign * difference) for sign in (1, -1))
    assert 0 < worst <= table.error <= tolerance


@pytest.mark.parametrize(
    ("policy", "complaint"),
    [
        (lambda observations, legal, seat: legal[:, :2], "of shape"),
        (lambda observations, legal, seat: legal, "give a distribution"),
        (lambda observations, legal, seat: np.full(legal.shape, np.nan), "give a distribution"),
        (
            lambda observations, legal, seat: np.full(legal.shape, 1 / 7),
            r"over the actions \[0, 1, 2, 3, 4, 5\]",
        ),
    ],
)
def test_answers_that_are_not_distributions_are_refused(policy, complaint):
    with pytest.raises(InputError, match=complaint):
        tabulate(DICE, 0, policy, Clock())
