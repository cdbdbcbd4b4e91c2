"""A policy for both seats in a file of probabilities."""

import csv
import json
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from counterplay.games import Game
from counterplay_api.errors import InvalidInput

_HEADINGS = ["player", "action", "probability"]
_FORMS = (
    "a saved result; an .npz with the vectors first and second; a .json with two vectors, or an equilibrium's; "
    f"or a .csv with the columns {', '.join(_HEADINGS)}"
)


def _from_npz(game: Game, path: Path) -> Any:
    with np.load(path, allow_pickle=False) as archive:
        return archive["first"], archive["second"]


def _from_json(game: Game, path: Path) -> Any:
    content = json.loads(path.read_bytes())
    return content["strategies"] if isinstance(content, dict) else content


def _by_label(game: Game, seat: int, lines: list[tuple[str, float]]) -> list[float]:
    """An action with no line has probability 0. Labels that repeat must come in the game's own order."""
    labels = game.labels[seat]
    # An export puts an apostrophe before a label that looks like a formula.
    known = {f"'{label}": label for label in labels} | {label: label for label in labels}
    if unknown := [action for action, _ in lines if action not in known]:
        raise InvalidInput(f"player {seat + 1} of {game.name} has no action {unknown[0]!r}")
    actions, chances = [known[action] for action, _ in lines], [chance for _, chance in lines]
    if actions == labels:
        return chances
    if len(set(actions)) < len(actions) or len(set(labels)) < len(labels):
        raise InvalidInput(
            f"player {seat + 1}'s actions repeat; give a line for each, in the order of game.labels"
        )
    given = dict(zip(actions, chances, strict=True))
    return [given.get(label, 0.0) for label in labels]


def _from_csv(game: Game, path: Path) -> Any:
    lines: dict[str, list[tuple[str, float]]] = {"1": [], "2": []}
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = filter(None, csv.reader(file))
        if next(rows, None) != _HEADINGS:
            raise ValueError("wrong headings")
        for player, action, probability in rows:
            lines[player].append((action, float(probability)))
    return _by_label(game, 0, lines["1"]), _by_label(game, 1, lines["2"])


_READERS = {".npz": _from_npz, ".json": _from_json, ".csv": _from_csv}


def read(game: Game, source: str | os.PathLike[str]) -> Any:
    """Two vectors, which are checked later, as any others are."""
    path = Path(source).expanduser()
    try:
        path.stat()
        return _READERS[path.suffix.lower()](game, path)
    except InvalidInput:
        raise
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
    except (KeyError, ValueError, TypeError, EOFError, RecursionError, csv.Error, zipfile.BadZipFile):
        raise InvalidInput(f"{path} is not a policy; give {_FORMS}") from None
