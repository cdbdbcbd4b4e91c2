"""A compiled game as named arrays, for storing."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.games.form import SEATS, SequenceForm, Units
from counterplay_engine.games.game import Game
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.rows import Rows
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.games.treeplex import Treeplex

Arrays = dict[str, NDArray[Any]]


def nest(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def unnest(prefix: str, arrays: Arrays) -> Arrays:
    head = f"{prefix}."
    return {name.removeprefix(head): array for name, array in arrays.items() if name.startswith(head)}


def pack_json(value: Any) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def to_arrays(game: Game) -> Arrays:
    if isinstance(game, MatrixGame):
        return {"about": pack_json({"name": game.name, "labels": game.labels}), "payoffs": game.payoffs}
    about = {"name": game.name, "units": [game.units.centre, game.units.scale], "openspiel": game.openspiel}
    arrays: Arrays = {"about": pack_json(about), "infosets": np.frombuffer(game.packed_infosets, np.uint8)}
    for seat in SEATS:
        arrays |= nest(f"treeplex{seat}", game.form.treeplexes[seat]._asdict())
        arrays |= nest(f"payoffs{seat}", game.form.payoffs[seat]._asdict())
    return arrays


def from_arrays(arrays: Arrays) -> Game:
    about = json.loads(arrays["about"].tobytes())
    if "payoffs" in arrays:
        return MatrixGame(arrays["payoffs"], about["name"], tuple(about["labels"]))
    form = SequenceForm(
        (Treeplex(**unnest("treeplex0", arrays)), Treeplex(**unnest("treeplex1", arrays))),
        (Rows(**unnest("payoffs0", arrays)), Rows(**unnest("payoffs1", arrays))),
    )
    return TreeGame(
        form, Units(*about["units"]), about["name"], about["openspiel"], arrays["infosets"].tobytes()
    )
