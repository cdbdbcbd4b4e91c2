"""Loading OpenSpiel's games by name, with checks."""

import contextlib
import difflib
import os
import re
import threading
from collections.abc import Iterator
from typing import Any

import pyspiel

from counterplay_engine.errors import InputError

VERSION: str = pyspiel.__version__
_CONSTANT_SUM = (pyspiel.GameType.Utility.ZERO_SUM, pyspiel.GameType.Utility.CONSTANT_SUM)
_STDERR_LOCK = threading.Lock()


def _nested(parameters: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The parameters of a game, and of each game that it wraps."""
    yield parameters
    for value in parameters.values():
        if isinstance(value, dict):
            yield from _nested(value)


def _check_parameters(parameters: dict[str, Any]) -> None:
    """Catch what OpenSpiel would report badly, or should not be asked to do."""
    types = {kind.short_name: kind for kind in pyspiel.registered_games()}
    name = parameters.get("name", "")
    if name not in types:
        close = difflib.get_close_matches(name, types, 1)
        hint = f"did you mean {close[0]!r}? " if close else ""
        raise InputError(f"unknown game {name!r}: {hint}`counterplay games` lists the games")
    if name.endswith("_ir"):
        raise InputError(
            f"{name} has imperfect recall: its players forget their own past, so it has no sequence form. "
            f"Use {name.removesuffix('_ir')}"
        )
    known = types[name].parameter_specification
    for key in parameters.keys() - {"name"}:
        if re.search("file|root|path|dir", key):
            raise InputError(f"{name}: the parameter {key!r} reads a file; pass the file's path as the game")
        if key not in known:
            raise InputError(f"{name} has no parameter {key!r}; it has: {', '.join(known) or 'none'}")


@contextlib.contextmanager
def _without_stderr() -> Iterator[None]:
    """OpenSpiel's C++ prints each error to standard error as well as raising it."""
    with _STDERR_LOCK, open(os.devnull, "w") as nowhere, os.fdopen(os.dup(2), "w") as before:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(before.fileno(), 2)


def load(spec: str) -> Any:
    """The OpenSpiel game with this game string, if it is two-player and constant-sum."""
    try:
        with _without_stderr():
            for parameters in _nested(pyspiel.game_parameters_from_string(spec)):
                _check_parameters(parameters)
            game = pyspiel.load_game(spec)
    except InputError:
        raise
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(f"OpenSpiel cannot load {spec!r}: {str(error).strip()}") from None
    if game.num_players() != 2:
        raise InputError(f"{spec} has {game.num_players()} players; use a two-player game")
    if game.get_type().utility not in _CONSTANT_SUM:
        raise InputError(f"{spec} is general-sum; use a two-player zero-sum or constant-sum game")
    return game


def is_built_in(spec: str) -> bool:
    """Whether the game's rules are OpenSpiel's own, and so are fixed by the name and OpenSpiel's version."""
    wrapped = list(_nested(pyspiel.game_parameters_from_string(spec)))[1:]
    games = [load(spec), *(pyspiel.load_game(pyspiel.game_parameters_to_string(p)) for p in wrapped)]
    return all(type(game).__module__.startswith("pyspiel") for game in games)


def catalogue() -> dict[str, str]:
    """Registered games that can be two-player and constant-sum."""
    return {
        kind.short_name: f"OpenSpiel: {kind.long_name}"
        for kind in pyspiel.registered_games()
        if kind.min_num_players <= 2 <= kind.max_num_players
        and kind.utility in _CONSTANT_SUM
        and kind.default_loadable
        and not kind.short_name.endswith("_ir")
    }
