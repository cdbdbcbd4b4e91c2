"""A compiled game as named arrays, for storing."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay_engine.games.form import SEATS, SequenceForm, Units
from counterplay_engine.games.game import Game
from counterplay_engine.games.large import LargeGame
from counterplay_engine.games.matrix import MatrixGame
from counterplay_engine.games.rows import Rows
from counterplay_engine.games.tree import Nodes, TreeGame
from counterplay_engine.games.treeplex import Treeplex

Arrays = dict[str, NDArray[Any]]


def nest(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def unnest(prefix: str, arrays: Arrays) -> Arrays:
    head = f"{prefix}."
    return {name.removeprefix(head): array for name, array in arrays.items() if name.startswith(head)}


def pack_json(value: Any) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def unpack_json(packed: NDArray[np.uint8]) -> Any:
    return json.loads(packed.tobytes())


def to_arrays(game: Game) -> Arrays:
    if isinstance(game, MatrixGame):
        return {"about": pack_json({"name": game.name, "labels": game.labels}), "payoffs": game.payoffs}
    about: dict[str, Any] = {"name": game.name, "units": [game.units.centre, game.units.scale]}
    if isinstance(game, LargeGame):
        return {"about": pack_json(about | {"refusal": game.refusal})}
    about["openspiel"] = game.openspiel
    arrays: Arrays = {"about": pack_json(about), "infosets": np.frombuffer(game.packed_infosets, np.uint8)}
    arrays |= nest("nodes", game.nodes._asdict())
    for seat in SEATS:
        arrays |= nest(f"treeplex{seat}", game.form.treeplexes[seat]._asdict())
        arrays |= nest(f"payoffs{seat}", game.form.payoffs[seat]._asdict())
    return arrays


def from_arrays(arrays: Arrays) -> Game:
    about = unpack_json(arrays["about"])
    if "payoffs" in arrays:
        return MatrixGame(arrays["payoffs"], about["name"], tuple(about["labels"]))
    if "refusal" in about:
        return LargeGame(about["name"], Units(*about["units"]), about["refusal"])
    form = SequenceForm(
        (Treeplex(**unnest("treeplex0", arrays)), Treeplex(**unnest("treeplex1", arrays))),
        (Rows(**unnest("payoffs0", arrays)), Rows(**unnest("payoffs1", arrays))),
    )
    nodes, infosets = Nodes(**unnest("nodes", arrays)), arrays["infosets"].tobytes()
    return TreeGame(form, nodes, Units(*about["units"]), about["name"], about["openspiel"], infosets)
