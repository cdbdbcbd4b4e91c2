"""OpenSpiel game objects. One travels as its game string only if that string loads the same game."""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from counterplay import sources
from counterplay_api import arrays
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1.games_pb2 import LoadGameRequest

MAX_COPIED_NODES = 2_000_000  # the copy is text, which is slower to write and read than a compiled tree
_COMPARED_NODES, _COMPARED_EPISODES = 5000, 30
_READ_FROM_FILES = ("efg_game", "nfg_game")


class Moves(NamedTuple):
    """What a copied tree leaves out of an information set."""

    actions: tuple[int, ...]
    history: tuple[int, ...]


def _with_wrapped(parameters: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield parameters
    for inner in parameters.values():
        if isinstance(inner, dict) and "name" in inner:
            yield from _with_wrapped(inner)


def _is_python(game: Any) -> bool:
    return not type(game).__module__.startswith("pyspiel")


def _appearance(state: Any, named: bool) -> Any:
    """All that the solvers see of a state."""
    if state.is_terminal():
        return list(state.returns())
    if state.is_chance_node():
        return list(state.chance_outcomes())
    seats = (0, 1) if state.is_simultaneous_node() else (state.current_player(),)
    return [(s, list(state.legal_actions(s)), named and state.information_state_string(s)) for s in seats]


def _possible_actions(state: Any) -> list[int]:
    if state.is_chance_node():
        return [action for action, probability in state.chance_outcomes() if probability > 0]
    return [] if state.is_terminal() else list(state.legal_actions())


def _play_alike(game: Any, other: Any) -> bool:
    """Compare the whole of a small tree. Of a large one, compare a part and some random episodes."""
    named = game.get_type().provides_information_state_string
    stack = [(game.new_initial_state(), other.new_initial_state())]
    for _ in range(_COMPARED_NODES):
        if not stack:
            return True
        state, twin = stack.pop()
        if _appearance(state, named) != _appearance(twin, named):
            return False
        stack += [(state.child(action), twin.child(action)) for action in _possible_actions(state)]
    rng = random.Random(0)
    for _ in range(_COMPARED_EPISODES):
        state, twin = game.new_initial_state(), other.new_initial_state()
        while (alike := _appearance(state, named) == _appearance(twin, named)) and not state.is_terminal():
            action = rng.choice(_possible_actions(state))
            state.apply_action(action)
            twin.apply_action(action)
        if not alike:
            return False
    return True


def _data(game: Any) -> dict[str, Any]:
    """A Python game's plain attributes, such as a table that its constructor was given."""
    attributes = getattr(game, "__dict__", {}).items()
    plain = {key: value for key, value in attributes if isinstance(value, int | float | str | np.ndarray)}
    return {key: value.tobytes() if isinstance(value, np.ndarray) else value for key, value in plain.items()}


def _loads_back(game: Any, embedded: bool) -> bool:
    """Whether the services get this very game from its string. Remote ones have no Python games of ours."""
    nested = list(_with_wrapped({"name": game.get_type().short_name, **game.get_parameters()}))
    known = set(pyspiel.registered_names()).difference(_READ_FROM_FILES)
    if any(parameters["name"] not in known for parameters in nested):
        return False
    try:
        loaded = pyspiel.load_game(str(game))
        inner = [pyspiel.load_game(pyspiel.game_parameters_to_string(p)) for p in nested[1:]]
    except (RuntimeError, TypeError, ValueError, IndexError):
        return False
    defaults = game.get_type().parameter_specification  # an object that was not loaded by name may omit them
    if (
        type(loaded) is not type(game)
        or defaults | loaded.get_parameters() != defaults | game.get_parameters()
    ):
        return False
    if not embedded and any(map(_is_python, [game, *inner])):
        return False
    # Parameters fix one of OpenSpiel's own games. These others can be built from data that no string holds.
    may_hold_data = inner or _is_python(game) or isinstance(game, pyspiel.NormalFormGame)
    is_sampled = game.get_type().chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC
    return _data(game) == _data(loaded) and (not may_hold_data or is_sampled or _play_alike(game, loaded))


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


class _GambitWriter:
    """Writes a tree in Gambit's extensive form, which lists the nodes depth first."""

    def __init__(self, game: Any) -> None:
        kind = game.get_type()
        self._game, self._named = game, kind.provides_information_state_string
        if not self._named and kind.information != pyspiel.GameType.Information.PERFECT_INFORMATION:
            raise InvalidInput(
                f"{game} has no information-state strings, so what a player knows is undefined"
            )
        self._lines = ['EFG 2 R "" { "1" "2" } ""']
        self._numbers: tuple[dict[Any, int], dict[Any, int]] = {}, {}
        self.moves: tuple[list[Moves], list[Moves]] = [], []  # each seat's, as its sets first appear

    def _decision(self, state: Any, seat: int, past: Any) -> int:
        """Write a seat's node, and return its set's number. `past` is that seat's last set and action."""
        name = state.information_state_string(seat) if self._named else state.history_str()
        actions = tuple(state.legal_actions(seat))
        number = self._numbers[seat].setdefault((past, name), len(self.moves[seat]))
        line = f'p "" {seat + 1} {number + 1}'
        if number == len(self.moves[seat]):
            self.moves[seat].append(Moves(actions, tuple(state.history())))
            labels = " ".join(_quoted(state.action_to_string(seat, action)) for action in actions)
            line += f" {_quoted(name)} {{ {labels} }}"
        elif actions != self.moves[seat][number].actions:
            raise InvalidInput(
                f"{self._game} gives player {seat + 1} the information-state string {name!r} in states with "
                f"different legal actions; make the string tell those states apart"
            )
        self._lines.append(f"{line} 0")
        return number

    def _choices(self, state: Any, seat: int, past: Any) -> list[tuple[int, Any]]:
        """Each action, with the seat's past after it. A seat with no legal action sits a joint move out."""
        if not (actions := state.legal_actions(seat)):
            return [(0, past)]
        number = self._decision(state, seat, past)
        return [(action, (number, action)) for action in actions]

    def _node(self, state: Any, first: Any, second: Any) -> Iterator[tuple[Any, Any, Any]]:
        """Write a node, and yield each child with the seats' pasts once the one before it is written."""
        number = len(self._lines)
        if state.is_terminal():
            self._lines.append('t "" {} "" {{ {!r} {!r} }}'.format(number, *map(float, state.returns())))
        elif state.is_chance_node():
            outcomes = [(action, float(p)) for action, p in state.chance_outcomes() if p > 0]
            odds = " ".join(f'"" {p!r}' for _, p in outcomes)
            self._lines.append(f'c "" {number} "" {{ {odds} }} 0')
            yield from ((state.child(action), first, second) for action, _ in outcomes)
        elif state.is_simultaneous_node():
            for row, after_row in self._choices(state, 0, first):
                for column, after_column in self._choices(state, 1, second):
                    child = state.clone()
                    child.apply_actions([row, column])
                    yield child, after_row, after_column
        elif state.current_player() == 0:
            yield from ((state.child(a), past, second) for a, past in self._choices(state, 0, first))
        else:
            yield from ((state.child(a), first, past) for a, past in self._choices(state, 1, second))

    def text(self) -> str:
        stack = [self._node(self._game.new_initial_state(), None, None)]
        while stack:
            if (child := next(stack[-1], None)) is None:
                stack.pop()
            else:
                stack.append(self._node(*child))
            if len(self._lines) > MAX_COPIED_NODES:
                raise LimitExceeded(
                    f"the services cannot load this {self._game} by its name, and its tree is past the limit of "
                    f"{MAX_COPIED_NODES:,} nodes for a copy. Register it so that its parameters fix it, and "
                    f"use an embedded client"
                )
        return "\n".join(self._lines)


def _put_matrix(request: LoadGameRequest, game: Any) -> None:
    arrays.put(request.matrix.payoffs, np.array([game.row_utilities(), game.col_utilities()], float))
    request.matrix.name = game.get_type().short_name
    request.matrix.row_labels.extend(map(game.row_action_name, range(game.num_rows())))
    request.matrix.column_labels.extend(map(game.col_action_name, range(game.num_cols())))


def put(request: LoadGameRequest, game: Any, embedded: bool) -> tuple[list[Moves], list[Moves]] | None:
    """Describe the game in a request. If that takes a copy of its tree, return what the copy leaves out."""
    if game.num_players() != 2:
        raise InvalidInput(f"{game} has {game.num_players()} players; use a two-player game")
    if _loads_back(game, embedded):
        request.name = str(game)
        return None
    if isinstance(game, pyspiel.MatrixGame):
        _put_matrix(request, game)
        return None
    if game.get_type().chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
        raise InvalidInput(
            f"the services cannot load this {game} by its name, and it does not list its chance outcomes, "
            f"so its tree cannot be copied"
        )
    writer = _GambitWriter(game)
    sources.put_text(request.file, f"{game.get_type().short_name}.efg", writer.text())
    return writer.moves
