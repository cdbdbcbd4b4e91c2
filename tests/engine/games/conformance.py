"""Checks that hold a game's views against OpenSpiel. Each takes one of our games and OpenSpiel's own."""

import numpy as np
import pytest
import torch
from open_spiel.python.algorithms.best_response import BestResponsePolicy
from open_spiel.python.policy import Policy
from pyspiel import GameType, convert_to_turn_based

from counterplay_engine.equilibria.response import value_bounds
from counterplay_engine.games.game import View
from counterplay_engine.games.simulators.tensors import draw
from counterplay_engine.games.tabulation import state_after

CPU = torch.device("cpu")


class Playout:
    """Random play. It logs each seat's (features, legal actions, action), and player 1's rewards."""

    def __init__(self, simulator, episodes, seats, generator, logs=None, paid=0.0):
        self.simulator, self.episodes, self.seats, self.generator = simulator, episodes, seats, generator
        self.logs = logs or [([], []) for _ in seats]
        self.paid = paid + self._rewards()

    @classmethod
    def start(cls, simulator, seats):
        generator = torch.Generator().manual_seed(0)
        return cls(simulator, simulator.start(torch.tensor(seats), generator), seats, generator)

    def _rewards(self):
        rewards = self.episodes.rewards()
        return (
            np.zeros(len(self.seats)) if rewards is None else rewards.numpy() * (1 - 2 * np.array(self.seats))
        )

    def step(self):
        if not (turns := self.episodes.turns()):
            return False
        chosen, over = [], self.episodes.over()
        for side, turn in enumerate(turns):
            features, masks = self.simulator.observe(turn, None)
            chosen.append(draw((masks.T == 0).float().cumsum(0) + 1e-9, self.generator))
            for episode, seat in enumerate(self.seats):
                if turn.active is None or turn.active[episode]:
                    assert not over[episode]
                    assert not (self.simulator.pays_only_at_end and self.paid[episode])
                    legal = np.flatnonzero(masks[episode] == 0).tolist()
                    decision = features[episode].numpy().copy(), legal, int(chosen[-1][episode])
                    self.logs[episode][seat ^ side].append(decision)
        self.episodes.step(chosen)
        self.paid = self.paid + self._rewards()
        return True

    def finish(self):
        while self.step():
            pass
        assert self.episodes.over().all()
        return self

    def copy(self, rows):
        logs = [tuple(map(list, self.logs[row])) for row in rows]
        episodes, seats = self.episodes.copy(torch.tensor(rows)), [self.seats[row] for row in rows]
        return Playout(self.simulator, episodes, seats, self.generator, logs, self.paid[rows])

    def check(self, rules):
        for log, paid in zip(self.logs, self.paid, strict=True):
            possible = _outcomes(rules.new_initial_state(), log, self.simulator.encoding)
            assert any(paid == pytest.approx(outcome, abs=1e-4) for outcome in possible)


def _outcomes(state, logs, encoding):
    """Player 1's return in each OpenSpiel episode that shows the players just what the simulator did."""
    if state.is_terminal():
        return [] if any(logs) else [state.returns()[0]]
    if state.is_chance_node():
        return [
            r for action, _ in state.chance_outcomes() for r in _outcomes(state.child(action), logs, encoding)
        ]
    movers = (0, 1) if state.is_simultaneous_node() else (state.current_player(),)
    for seat in movers:
        if not logs[seat] or logs[seat][0][1] != state.legal_actions(seat):
            return []
        # The features follow from the player's own tensors, so they can reveal nothing that is hidden.
        if not np.allclose(logs[seat][0][0], encoding.read(state, seat), atol=1e-5):
            return []
    actions, after = [logs[seat][0][2] for seat in movers], state.clone()
    after.apply_actions(actions) if len(movers) == 2 else after.apply_action(actions[0])
    return _outcomes(after, [log[seat in movers :] for seat, log in enumerate(logs)], encoding)


def check_simulator(simulator, rules):
    Playout.start(simulator, [0, 1] * 12).finish().check(rules)


def check_branching(simulator, rules):
    """Copies go on from their originals' states, as episodes of the game, and leave the originals alone."""
    original, rows = Playout.start(simulator, [0, 1, 1, 0]), [2, 2, 0, 3, 3, 3]
    first = original.episodes.full_features().clone()
    original.step()
    before = original.episodes.full_features().clone()
    assert before.shape == first.shape
    assert not torch.equal(before, first)
    branch = original.copy(rows)
    assert torch.equal(branch.episodes.full_features(), before[rows])
    branch.finish().check(rules)
    assert torch.equal(original.episodes.full_features(), before)
    original.finish().check(rules)


class _LinearPolicy(Policy):
    """A random softmax policy of the simulator's features, for OpenSpiel and as a batched function."""

    def __init__(self, rules, simulator):
        simultaneous = rules.get_type().dynamics == GameType.Dynamics.SIMULTANEOUS
        super().__init__(convert_to_turn_based(rules) if simultaneous else rules, [0, 1])
        self._rules, self._encoding, self._simultaneous = rules, simulator.encoding, simultaneous
        shape = 2, simulator.encoding.features, simulator.actions
        self._weights = torch.randn(shape, generator=torch.Generator().manual_seed(0))

    def batched(self, features, legal, seat):
        return (features @ self._weights[seat]).masked_fill(~legal, -torch.inf).softmax(1)

    def action_probabilities(self, state, player_id=None):
        seat, legal = state.current_player(), torch.tensor([state.legal_actions_mask()]).bool()
        if self._simultaneous:  # drop player 1's hidden half of the move
            state = state_after(self._rules, state.history()[: len(state.history()) - seat])
        row = self.batched(torch.tensor(self._encoding.read(state, seat))[None], legal, seat)[0]
        return {action: float(row[action]) for action in legal[0].nonzero()[:, 0].tolist()}


def check_sequence_form(game, rules):
    """Against a tabulated policy, each seat's best response wins what OpenSpiel's does."""
    policy = _LinearPolicy(rules, game.simulator(CPU))
    tabulation, root = game.tabulate(policy.batched, CPU), policy.game.new_initial_state()
    lower, upper = map(game.units.payoff, value_bounds(game.form, tabulation.policies))
    wins = [BestResponsePolicy(policy.game, seat, policy).value(root) for seat in (0, 1)]
    slack = game.units.scale * (1e-5 + tabulation.error)
    assert [upper, rules.utility_sum() - lower] == pytest.approx(wins, abs=slack)


def check_views(game, rules, walk_tree=True):
    """Every view that the game lists. Set `walk_tree` off where OpenSpiel would take too long."""
    if game.has(View.SIMULATOR):
        check_simulator(game.simulator(CPU), rules)
    if game.has(View.BRANCHING):
        check_branching(game.simulator(CPU), rules)
    if game.has(View.SEQUENCE_FORM) and walk_tree:
        check_sequence_form(game, rules)
