"""Loading OpenSpiel games by name, and compiling their trees to the sequence form."""

import random
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyspiel

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games.large import LargeGame
from counterplay_engine.games.sequence_form.infosets import Infoset
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.games.tree_builder import MAX_NODES, TreeBuilder
from counterplay_engine.games.units import Units

_TERMINAL, _CHANCE, _SIMULTANEOUS = (
    int(pyspiel.PlayerId.TERMINAL),
    int(pyspiel.PlayerId.CHANCE),
    int(pyspiel.PlayerId.SIMULTANEOUS),
)
_SAMPLE_WIDTH = 200


class TreeTooLarge(LimitError):
    """The game is playable, but its tree cannot be compiled."""


def estimate_nodes(game: Any, enough: float) -> float:
    """Estimate the tree's size from a sample of each level, stopping once it passes `enough`."""
    rng = random.Random(0)
    level, weight, total = [game.new_initial_state()], 1.0, 1.0
    while level and total <= enough:
        # A simultaneous node's flat actions are its joint moves.
        moves = [(state, action) for state in level for action in state.legal_actions()]
        total += weight * len(moves)
        sample = rng.sample(moves, min(len(moves), _SAMPLE_WIDTH))
        weight *= len(moves) / max(len(sample), 1)
        level = [child for state, action in sample if not (child := state.child(action)).is_terminal()]
    return total


def check_fits(game: Any) -> None:
    """Refuse, without walking it, a tree that cannot be compiled."""
    if game.get_type().chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
        raise TreeTooLarge(f"{game} does not list its chance outcomes, so its tree cannot be compiled")
    # The margin covers the estimate's error; the walk itself enforces the exact limit.
    if estimate_nodes(game, 1.5 * MAX_NODES) > 1.5 * MAX_NODES:
        raise _too_large(game)


def _too_large(game: Any) -> TreeTooLarge:
    return TreeTooLarge(
        f"the tree of {game} is past the limit of {MAX_NODES:,} nodes; choose parameters that make it smaller"
    )


class _Infosets:
    """Finds the information set of a state, adding it to the builder when it is new."""

    def __init__(self, game: Any, builder: TreeBuilder) -> None:
        kind = game.get_type()
        self._builder = builder
        self._known: tuple[dict[Any, Any], ...] = ({}, {})
        self._named = kind.provides_information_state_string
        if not self._named and kind.information != pyspiel.GameType.Information.PERFECT_INFORMATION:
            raise InputError(f"{game} has no information-state strings, so what a player knows is undefined")

    def moves(self, state: Any, seat: int, parent: int) -> list[tuple[int, int]]:
        """The (sequence, action) pairs open to the seat."""
        name = state.information_state_string(seat) if self._named else state.history_str()
        # Some games' strings forget the player's own past moves, so the key has the parent sequence too.
        moves: list[tuple[int, int]] | None = self._known[seat].get((parent, name))
        if moves is None:
            actions = state.legal_actions(seat)
            if not actions:
                return []
            labels = [state.action_to_string(seat, action) for action in actions]
            first = self._builder.add_infoset(seat, parent, Infoset(name, labels, actions, state.history()))
            moves = self._known[seat][parent, name] = list(enumerate(actions, first))
        return moves


def _walk(game: Any, clock: Clock) -> TreeBuilder:
    builder = TreeBuilder()
    infosets = _Infosets(game, builder)

    def decide(node: int, seat: int, moves: list[tuple[int, int]]) -> Iterable[tuple[int, tuple[int, int]]]:
        """Each child's node with its move, last first, so that the stack visits them in order."""
        return reversed(list(enumerate(moves, builder.add_decision(node, seat, moves[0][0], len(moves)))))

    stack = [(game.new_initial_state(), 0, 0, 0, 1.0)]
    for visited in range(MAX_NODES):
        if visited % 50_000 == 0:
            clock.expired(note=f"compiling {game}: {visited:,} nodes")
        state, node, first, second, chance = stack.pop()
        player = state.current_player()
        if player == _TERMINAL:
            builder.add_leaf(node, first, second, chance, state.returns())
        elif player == _CHANCE:
            outcomes = state.chance_outcomes()
            children = list(enumerate(outcomes, builder.add_chance(node, [p for _, p in outcomes])))
            stack += [(state.child(a), child, first, second, chance * p) for child, (a, p) in children[::-1]]
        elif player == _SIMULTANEOUS:
            # It becomes player 1's move and then player 2's. A player with no legal action sits it out.
            rows, columns = infosets.moves(state, 0, first), infosets.moves(state, 1, second)
            for middle, (row, row_action) in decide(node, 0, rows) if rows else [(node, (first, 0))]:
                for child, (column, action) in (
                    decide(middle, 1, columns) if columns else [(middle, (second, 0))]
                ):
                    after = state.clone()
                    after.apply_actions([row_action, action])
                    stack.append((after, child, row, column, chance))
        elif player == 0:
            moves = decide(node, 0, infosets.moves(state, 0, first))
            stack += [(state.child(a), child, s, second, chance) for child, (s, a) in moves]
        else:
            moves = decide(node, 1, infosets.moves(state, 1, second))
            stack += [(state.child(a), child, first, s, chance) for child, (s, a) in moves]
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
