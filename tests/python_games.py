"""A small OpenSpiel game written in Python."""

import pyspiel

_TYPE = pyspiel.GameType(
    short_name="guess_the_coin",
    long_name="Guess the coin",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=False,
    provides_observation_tensor=False,
    parameter_specification={"leaky": False},
)
EDGE = 2  # an outcome of probability 0, which must never be played


class Guess(pyspiel.Game):
    """Player 1 wins the prize by guessing a hidden coin. If `leaky`, only the right guess is legal."""

    def __init__(self, params=None, prize=1.0):
        info = pyspiel.GameInfo(
            num_distinct_actions=2,
            max_chance_outcomes=3,
            num_players=2,
            min_utility=-prize,
            max_utility=prize,
            utility_sum=0.0,
            max_game_length=1,
        )
        super().__init__(_TYPE, info, params or {"leaky": False})
        self.prize = prize

    def new_initial_state(self):
        return _State(self)


class _State(pyspiel.State):
    def __init__(self, game):
        super().__init__(game)
        self.moves, self.prize, self.leaky = [], game.prize, game.get_parameters().get("leaky")

    def current_player(self):
        return [pyspiel.PlayerId.CHANCE, 0, pyspiel.PlayerId.TERMINAL][len(self.moves)]

    def is_terminal(self):
        return len(self.moves) == 2

    def chance_outcomes(self):
        return [(0, 0.5), (1, 0.5), (EDGE, 0.0)]

    def _legal_actions(self, player):
        return self.moves[:1] if self.leaky else [0, 1]

    def _apply_action(self, action):
        assert action != EDGE
        self.moves.append(action)

    def _action_to_string(self, player, action):
        return ["heads", "tails", "edge"][action]

    def information_state_string(self, player=None):
        return "blind"

    def returns(self):
        won = self.prize * (self.is_terminal() and self.moves[0] == self.moves[1])
        return [won, -won]


pyspiel.register_game(_TYPE, Guess)
