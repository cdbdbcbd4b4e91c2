"""OpenSpiel games that have code of their own here, and so are exact far past the limit on compiled trees."""

import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from counterplay_engine.errors import InputError
from counterplay_engine.games.native.game import NativeGame
from counterplay_engine.games.native.liars_dice.game import liars_dice
from counterplay_engine.games.native.liars_dice.rules import Rules as DiceRules
from counterplay_engine.games.native.phantom.game import dark_hex, phantom_ttt
from counterplay_engine.games.units import Units
from counterplay_engine.named_arrays import Arrays, unpack_json

if TYPE_CHECKING:
    import torch

    from counterplay_engine.games.simulators.base import Simulator

# By OpenSpiel's short name. Each takes the game's full name and its parameters, and returns None if the tree
# is small enough to compile, if the game is past its own limit, or if it does not support some option.
NATIVE_GAMES: dict[str, Callable[[str, Mapping[str, Any]], NativeGame | None]] = {
    "dark_hex": dark_hex,
    "liars_dice": liars_dice,
    "phantom_ttt": phantom_ttt,
}


def _goofspiel(rules: Any, units: Units, device: "torch.device") -> "Simulator":
    from counterplay_engine.games.native.goofspiel import GoofspielSimulator

    return GoofspielSimulator(rules, units, device)


# Games that have only a simulator of their own, which serves their compiled trees and their large sizes alike.
SIMULATORS: dict[str, Callable[[Any, Units, "torch.device"], "Simulator"]] = {"goofspiel": _goofspiel}


@functools.lru_cache(maxsize=2)  # a game keeps its sequence form, which takes up to a gigabyte
def _by_name(name: str) -> NativeGame | None:
    from counterplay_engine.games import openspiel_rules

    rules = openspiel_rules.load(name)
    return NATIVE_GAMES[rules.get_type().short_name](name, rules.get_parameters())


def find(rules: Any) -> NativeGame | None:
    """The native form of this OpenSpiel game, if it has one. Nothing large is built yet."""
    if rules.get_type().short_name not in NATIVE_GAMES:
        return None
    return _by_name(str(rules).removesuffix("()"))


def simulator_without_tree(rules: Any, units: Units, device: "torch.device") -> "Simulator | None":
    """The native simulator, if there is one, for a game that is only played.

    That may be Liar's Dice of any size, or a game that an earlier version stored before it was native.
    """
    from counterplay_engine.games.native.liars_dice.simulator import LiarsDiceSimulator

    short_name = rules.get_type().short_name
    if short_name in SIMULATORS:
        return SIMULATORS[short_name](rules, units, device)
    if short_name == "liars_dice":
        return LiarsDiceSimulator(DiceRules.of(rules.get_parameters()), units, device)
    game = find(rules)
    return game.new_simulator(device) if game else None


def named(name: str) -> NativeGame:
    game = _by_name(name) if name.partition("(")[0] in NATIVE_GAMES else None
    if game is None:
        raise InputError(f"{name} is not a native game in this version; load it again")
    return game


def from_arrays(arrays: Arrays) -> NativeGame:
    return named(unpack_json(arrays["native"])["name"])
