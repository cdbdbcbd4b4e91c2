"""Portfolios in files: a table with a strategy in each row, or what a Portfolio's `to_csv` or `to_json` wrote."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from counterplay_engine.errors import InputError
from counterplay_engine.games import files
from counterplay_engine.games.files import delimited, headings, numbers, workbook
from counterplay_engine.games.files.grid import Row
from counterplay_engine.games.files.layout import ALL, UNSTATED, AmbiguousLayout, Layout
from counterplay_engine.games.game import Game, View
from counterplay_engine.kernel import Floats

_RESULT_HEADER = re.compile(r'"?\w+"?([,;\t])"?action"?\1"?probability')
_GUARD = re.compile(r"^'(?=\s*[=+\-@])")  # what an export puts before a label that looks like a formula
_ROUNDING = 0.05  # a row whose sum is this near to 1 is taken for a strategy, and is checked later


class Strategies(NamedTuple):
    probabilities: Floats  # (k, actions)
    labels: list[str]  # of the actions, or empty
    player: int | None = None  # 1 or 2, if the file says
    lists_every_action: bool = False  # a CSV may not, as its lines of probability 0 are easily deleted
    is_plain_table: bool = False  # whether a user wrote it, whose labels in a tree are free text


def _from_lines(rows: Iterable[Row]) -> Strategies:
    """From lines of member, action and probability."""
    members: dict[str, list[str]] = {}  # each one's actions
    owners, lines, cells = [], [], []
    for row in rows:
        if not any(row.cells):
            continue
        if len(row.cells) < len(headings.PORTFOLIO):
            raise InputError(f"line {row.line} needs a member, an action and a probability")
        member, action, probability = row.cells[:3]
        members.setdefault(member, []).append(_GUARD.sub("", action))
        owners.append(member)
        lines.append(row.line)
        cells.append(probability.replace(numbers.SEPARATOR, "\ufffd"))
    if not members:
        raise InputError("the portfolio has no members")
    # No probability has thousands, so 0.125 and 0,125 are both an eighth.
    cells = [cell.replace(",", ".") for cell in cells]
    values = numbers.parse_table(cells, ".", lambda i, _: f"line {lines[i]}, column 3").ravel()
    owner_of = np.array(owners)
    strategies = [values[owner_of == member] for member in members]
    labels = next(iter(members.values()))
    if all(actions == labels for actions in members.values()):
        return Strategies(np.array(strategies), labels)
    # The lines have been sorted, or those of probability 0 deleted.
    column_of = {label: i for i, label in enumerate(dict.fromkeys(itertools.chain(*members.values())))}
    table = np.zeros((len(members), len(column_of)))
    for row_of_table, (member, actions), strategy in zip(table, members.items(), strategies, strict=True):
        if len(set(actions)) < len(actions):
            raise InputError(f"member {member} has the same action on two lines")
        row_of_table[[column_of[action] for action in actions]] = strategy
    return Strategies(table, list(column_of))


def _player_in(rows: list[Row], column: int) -> int:
    players = {"".join(row.cells[column : column + 1]).strip() for row in rows if any(row.cells)}
    if players not in ({"1"}, {"2"}):
        raise InputError("the column 'player' must be 1 on every line, or 2 on every line")
    return int(players.pop())


def _from_result_table(rows: Iterator[Row]) -> Strategies | None:
    header = next(rows, Row(0, [])).cells
    if tuple(header[:3]) == headings.PORTFOLIO:
        lines = list(rows)
        found = _from_lines(lines)
        return (
            found._replace(player=_player_in(lines, header.index("player"))) if "player" in header else found
        )
    if result := headings.result_in(header):
        raise InputError(f"this is not a portfolio: it holds {result}")
    return None


def _from_result_json(data: bytes) -> Strategies | None:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        return None  # the reader of tables names the fault
    if not isinstance(document, dict) or "game" not in document:
        return None
    document = document.get("portfolio", document)  # `train --portfolio --json` prints it inside the run
    try:
        probabilities, player = np.array(document["strategies"], float), (1, 2).index(document["player"]) + 1
        labels = [str(label) for label in document["labels"]]  # none in a native game
        return Strategies(probabilities.reshape(len(probabilities), len(labels) or -1), labels, player, True)
    except (KeyError, TypeError, ValueError, OverflowError):
        raise InputError(
            'this result is not a portfolio, which has "strategies", "labels" and a "player" of 1 or 2'
        ) from None


def _from_result(name: str, data: bytes) -> Strategies | None:
    suffix = PurePath(name).suffix.lower()
    if suffix == ".json":
        return _from_result_json(data)
    if suffix == ".xlsx":
        with workbook.opened(data) as rows:
            return _from_result_table(rows)
    if suffix not in files.TABLE_READERS:
        return None
    text = data.decode("utf-8-sig")
    match = _RESULT_HEADER.match(text)
    return _from_result_table(delimited.exact_rows(text, match[1] if match else ","))


def _read_table(name: str, data: bytes) -> Game:
    """Where a row or column may be labels, the reading that leaves probabilities is the right one."""
    if PurePath(name).suffix.lower() not in files.TABLE_READERS:
        return files.read(name, data, UNSTATED)
    try:
        return files.read(name, data, Layout(payoff=ALL))
    except AmbiguousLayout:
        for header, labels in itertools.product((None, False, True), repeat=2):
            try:
                table = files.read(name, data, Layout(header, labels, ALL))
            except InputError:
                continue
            if np.allclose(table.matrix.payoffs.sum(axis=1), 1, atol=_ROUNDING):
                return table
    raise InputError(
        f"{name}: cannot tell its labels from its probabilities; give it a header and a column of labels, "
        f"with an empty corner cell"
    )


def read(name: str, data: bytes) -> Strategies:
    with files.naming(name, data):
        if strategies := _from_result(name, data):
            return strategies
    table = _read_table(name, data)
    if not table.has(View.MATRIX):
        raise InputError(f"{name} holds a tree, but a portfolio is a table with a strategy in each row")
    return Strategies(table.matrix.payoffs, list(table.matrix.labels[1]), is_plain_table=True)


def _action_labels(game: Game, player: int) -> list[str]:
    """A name for each entry of the player's policy vector, as results give them."""
    return [
        f"{infoset.name}: {label}" if infoset.name else label
        for infoset in game.infosets()[player - 1]
        for label in infoset.labels
    ]


def arranged(found: Strategies, game: Game, player: int) -> Floats | None:
    """The probabilities in the order of the player's actions, or None if their labels are for others."""
    given = found.labels
    if not given or given == (wanted := _action_labels(game, player)):
        return found.probabilities
    column_of = {label: index for index, label in enumerate(wanted)}
    if len(set(given)) == len(given) and len(column_of) == len(wanted) and column_of.keys() >= set(given):
        if found.lists_every_action and len(given) < len(wanted):
            return None  # a whole result lists every action, so this one is from a smaller game
        table = np.zeros((len(found.probabilities), len(wanted)))
        table[:, [column_of[label] for label in given]] = found.probabilities
        return table
    is_matrix = game.has(View.MATRIX)
    # Where either side has no names of its own, there is only the order to go by.
    unnamed_file = given == [str(index) for index in range(len(given))] and (
        is_matrix or not found.lists_every_action
    )
    unnamed_game = not game.matrix.labels[player - 1] if is_matrix else found.is_plain_table
    return found.probabilities if (unnamed_file or unnamed_game) and len(given) == len(wanted) else None


def owner(found: Strategies, game: Game, usual: int) -> int:
    """The usual player, unless the labels are exactly the other's actions."""
    other, labels = 3 - usual, sorted(found.labels)
    fits = {player: labels == sorted(_action_labels(game, player)) for player in (1, 2)} if labels else {}
    return other if fits.get(other) and not fits[usual] else usual
