"""Games, policies and OpenSpiel's figures, for the tests of policies, learning, evaluation and training."""

import functools
import itertools

import numpy as np
import pyspiel
import torch
from open_spiel.python.algorithms.exploitability import exploitability
from open_spiel.python.policy import Policy

from counterplay_engine.clock import Clock
from counterplay_engine.games.large import LargeGame
from counterplay_engine.games.sequence_form.infosets import Infoset
from counterplay_engine.games.sources import named
from counterplay_engine.games.tabulation import state_after
from counterplay_engine.games.tree_builder import TreeBuilder
from counterplay_engine.games.units import Units
from counterplay_engine.policies.mlp import Layer, Mlp

CPU = torch.device("cpu")


@functools.cache
def load(name):
    return named.load(name, Clock())


def uncompiled(name):
    rules = pyspiel.load_game(name)
    return LargeGame(name, Units.between(rules.min_utility(), rules.max_utility()), "")


def as_tree(payoffs):
    """A matrix as a game from a Gambit file has it: player 2 moves without seeing player 1's move."""
    builder, (rows, columns) = TreeBuilder(), payoffs.shape
    for seat, actions in enumerate(payoffs.shape):
        builder.add_infoset(seat, 0, Infoset("", [str(action) for action in range(actions)]))
    first_row = builder.add_decision(0, 0, 1, rows)
    for row in range(rows):
        first_leaf = builder.add_decision(first_row + row, 1, 1, columns)
        for column, payoff in enumerate(payoffs[row]):
            builder.add_leaf(first_leaf + column, row + 1, column + 1, 1.0, (payoff, -payoff))
    return builder.build("tree")


def with_penalty(payoffs, penalty, at=None):
    """With one more row, which is dominated, and one cell of which is the penalty."""
    row = np.full(payoffs.shape[1], -2.0)
    row[1] = -penalty
    return np.insert(payoffs, len(payoffs) if at is None else at, row, axis=0)


def random_mlp(sizes, seed, scale=1.0):
    generator = torch.Generator().manual_seed(seed)
    shapes = [((inputs, outputs), (1, outputs)) for inputs, outputs in itertools.pairwise(sizes)]
    return Mlp(tuple(Layer(*(scale * torch.randn(s, generator=generator) for s in pair)) for pair in shapes))


def numpy_policy(parameters, observe):
    """A stored member, as a function of an OpenSpiel state and a seat, with a forward pass of the tests' own."""

    def function(state, seat):
        x = np.array(observe(state, seat))
        for layer in range(1, len(parameters) // 2 + 1):
            x = x if layer == 1 else np.maximum(x, 0)
            x = x @ parameters[f"w{layer}"][0, seat] + parameters[f"b{layer}"][0, seat, 0]
        odds = np.exp(x[state.legal_actions(seat)].astype(float))
        return dict(zip(state.legal_actions(seat), odds / odds.sum(), strict=True))

    return function


def from_vectors(game, vectors):
    """Policy vectors as a function of an OpenSpiel state and a seat."""
    answers = {}
    for seat, infosets in enumerate(game.infosets()):
        entries = iter(vectors[seat])
        answers |= {(seat, i.name): {action: next(entries) for action in i.actions} for i in infosets}
    return lambda state, seat: answers[seat, state.information_state_string(seat)]


def openspiel_exploitability(name, function):
    rules = pyspiel.load_game(name)
    simultaneous = rules.get_type().dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS

    class Wrapped(Policy):
        def action_probabilities(self, state, player_id=None):
            seat, history = state.current_player(), state.history()
            return function(
                state_after(rules, history[: len(history) - seat]) if simultaneous else state, seat
            )

    turn_based = pyspiel.convert_to_turn_based(rules) if simultaneous else rules
    return exploitability(turn_based, Wrapped(turn_based, [0, 1]))
