"""Loading OpenSpiel games by name, and compiling their trees to the sequence form."""

import random
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyspiel

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games.large import LargeGame
from counterplay_engine.games.nodes import MAX_NODES
from counterplay_engine.games.sequence_form.infosets import Infoset
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.games.tree_builder import TreeBuilder
from counterplay_engine.games.units import Units

_TERMINAL, _CHANCE, _SIMULTANEOUS = (
    int(pyspiel.PlayerId.TERMINAL),
    int(pyspiel.PlayerId.CHANCE),
    int(pyspiel.PlayerId.SIMULTANEOUS),
)
_SAMPLE_WIDTH = 200  # the states of each level from which a tree's size is estimated
_ESTIMATE_MARGIN = 1.5  # covers the estimate's error; the walk itself enforces the exact limit
_NODES_BETWEEN_REPORTS = 50_000


Move = tuple[int, int]  # a sequence, and the OpenSpiel action that ends it


class TreeTooLarge(LimitError):
    """The game is playable, but its tree cannot be compiled."""


def _chance_outcomes(state: Any) -> list[tuple[int, float]]:
    """Some games list outcomes of probability 0, which lead to states that break their rules."""
    return [outcome for outcome in state.chance_outcomes() if outcome[1] > 0]


def _possible_actions(state: Any) -> list[int]:
    """At a simultaneous node, these flat actions are the joint moves."""
    if state.is_chance_node():
        return [action for action, _ in _chance_outcomes(state)]
    return list(state.legal_actions())


def estimate_nodes(game: Any, enough: float) -> float:
    """Estimate the tree's size from a sample of each level, stopping once it passes `enough`."""
    rng = random.Random(0)
    level, weight, total = [game.new_initial_state()], 1.0, 1.0
    while level and total <= enough:
        moves = [(state, action) for state in level for action in _possible_actions(state)]
        total += weight * len(moves)
        sample = rng.sample(moves, min(len(moves), _SAMPLE_WIDTH))
        weight *= len(moves) / max(len(sample), 1)
        level = [child for state, action in sample if not (child := state.child(action)).is_terminal()]
    return total


def check_fits(game: Any) -> None:
    """Refuse, without walking it, a tree that cannot be compiled."""
    if game.get_type().chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
        raise TreeTooLarge(f"{game} does not list its chance outcomes, so its tree cannot be compiled")
    if estimate_nodes(game, _ESTIMATE_MARGIN * MAX_NODES) > _ESTIMATE_MARGIN * MAX_NODES:
        raise _too_large(game)


def _too_large(game: Any) -> TreeTooLarge:
    return TreeTooLarge(
        f"the tree of {game} is past the limit of {MAX_NODES:,} nodes; choose parameters that make it smaller"
    )


class _Infosets:
    """Finds the information set of a state, adding it to the builder when it is new."""

    def __init__(self, game: Any, builder: TreeBuilder) -> None:
        kind = game.get_type()
        self._game, self._builder = game, builder
        # For each seat, by parent sequence and string: the legal actions, and the moves.
        self._known: tuple[dict[tuple[int, str], tuple[list[int], list[Move]]], ...] = ({}, {})
        self._named = kind.provides_information_state_string
        if not self._named and kind.information != pyspiel.GameType.Information.PERFECT_INFORMATION:
            raise InputError(f"{game} has no information-state strings, so what a player knows is undefined")

    def moves(self, state: Any, seat: int, parent: int) -> list[Move]:
        """The moves open to the seat."""
        if not (actions := state.legal_actions(seat)):
            return []
        name = state.information_state_string(seat) if self._named else state.history_str()
        # Some games' strings forget the player's own past moves, so the key has the parent sequence too.
        known = self._known[seat].get((parent, name))
        if known is None:
            labels = [state.action_to_string(seat, action) for action in actions]
            first = self._builder.add_infoset(seat, parent, Infoset(name, labels, actions, state.history()))
            known = self._known[seat][parent, name] = actions, list(enumerate(actions, first))
        known_actions, moves = known
        if actions != known_actions:
            raise InputError(
                f"{self._game} gives player {seat + 1} the information-state string {name!r} in states with "
                f"different legal actions, {known_actions} and {actions}; make the string tell them apart"
            )
        return moves


def _walk(game: Any, clock: Clock) -> TreeBuilder:
    builder = TreeBuilder()
    infosets = _Infosets(game, builder)

    def decide(node: int, seat: int, moves: list[Move], sequence: int) -> Iterable[tuple[int, Move]]:
        """Each child's node with its move, last first, so that the stack visits them in order."""
        if not moves:  # the seat sits out a simultaneous move, and OpenSpiel ignores its action
            return [(node, (sequence, 0))]
        first_sequence, _ = moves[0]
        first_child = builder.add_decision(node, seat, first_sequence, len(moves))
        return reversed(list(enumerate(moves, first_child)))

    # Each entry is a state, its node, each seat's sequence, and the probability of chance's moves so far.
    stack = [(game.new_initial_state(), 0, 0, 0, 1.0)]
    for visited in range(MAX_NODES):
        if visited % _NODES_BETWEEN_REPORTS == 0:
            clock.expired(note=f"compiling {game}: {visited:,} nodes")
        state, node, first, second, chance = stack.pop()
        player = state.current_player()
        if player == _TERMINAL:
            builder.add_leaf(node, first, second, chance, state.returns())
        elif player == _CHANCE:
            outcomes = _chance_outcomes(state)
            children = list(enumerate(outcomes, builder.add_chance(node, [p for _, p in outcomes])))
            stack += [(state.child(a), child, first, second, chance * p) for child, (a, p) in children[::-1]]
        elif player == _SIMULTANEOUS:
            # It becomes player 1's move and then player 2's.
            rows, columns = infosets.moves(state, 0, first), infosets.moves(state, 1, second)
            for middle, (row, row_action) in decide(node, 0, rows, first):
                for child, (column, column_action) in decide(middle, 1, columns, second):
                    after = state.clone()
                    after.apply_actions([row_action, column_action])
                    stack.append((after, child, row, column, chance))
        elif not (moves := infosets.moves(state, player, second if player else first)):
            raise InputError(f"{game} leaves player {player + 1} no legal action after {state.history()}")
        elif player == 0:
            for child, (sequence, action) in decide(node, 0, moves, first):
                stack.append((state.child(action), child, sequence, second, chance))
        else:
            for child, (sequence, action) in decide(node, 1, moves, second):
                stack.append((state.child(action), child, first, sequence, chance))
        if not stack:
            return builder
    raise _too_large(game)


def compile_tree(game: Any, clock: Clock) -> TreeGame:
    try:
        check_fits(game)
        return _walk(game, clock).build(str(game).removesuffix("()"), openspiel=True)
    except (pyspiel.SpielError, IndexError) as error:
        raise InputError(f"OpenSpiel failed while playing {game}; check its parameters ({error})") from None


def compile_if_fits(game: Any, clock: Clock) -> TreeGame | LargeGame:
    try:
        return compile_tree(game, clock)
    except TreeTooLarge as refusal:
        units = Units.spanning(np.array([game.min_utility(), game.max_utility()]))
        return LargeGame(str(game).removesuffix("()"), units, str(refusal))
