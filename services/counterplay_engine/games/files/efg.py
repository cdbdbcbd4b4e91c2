"""Gambit's extensive-form files, which list the nodes depth first."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from counterplay_engine.errors import LimitError
from counterplay_engine.games.files import numbers
from counterplay_engine.games.files.gambit import Tokens
from counterplay_engine.games.nodes import MAX_NODES
from counterplay_engine.games.sequence_form.infosets import Infoset
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.games.tree_builder import TreeBuilder

MAX_DEPTH = 10_000
# Probabilities with one decimal that miss 1, or any that miss it by much, are a mistake and not rounding.
_COARSEST_ROUNDING, _LARGEST_SHORTFALL, _NEGLIGIBLE = 0.01, 0.025, 1e-5


def _are_probabilities(given: list[float]) -> bool:
    """Whether they sum to 1, as nearly as their rounding allows: thirds are often written 0.333."""
    if not given or min(given) < 0:
        return False
    unit = numbers.last_digit(np.array(given))
    rounding = len(given) * unit / 2 if unit <= _COARSEST_ROUNDING else 0.0
    return abs(sum(given) - 1) <= max(min(rounding, _LARGEST_SHORTFALL), _NEGLIGIBLE)


class _Path(NamedTuple):
    """What has happened on the way to a node."""

    node: int
    sequences: tuple[int, int]
    chance: float
    payoffs: tuple[float, float]


class _Reader:
    """An information set or an outcome is described where it first appears, and then may be just a number."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.builder = tokens, TreeBuilder()
        self._outcomes = {0: (0.0, 0.0)}
        self._chances: dict[int, list[float]] = {}
        self._infosets: dict[tuple[int, int], tuple[int, range]] = {}  # parent and own sequences

    def _name(self) -> str:
        return self.tokens.text() if self.tokens.at_text() else ""

    def _with_outcome(self, path: _Path) -> _Path:
        number = self.tokens.index()
        self._name()
        if self.tokens.accept("{"):
            given = self.tokens.payoffs()
            if self._outcomes.setdefault(number, given) != given:
                raise self.tokens.error(f"outcome {number} has other payoffs than it had before")
        if number not in self._outcomes:
            raise self.tokens.error(f"outcome {number} is used before its payoffs are given")
        first, second = self._outcomes[number]
        return path._replace(payoffs=(path.payoffs[0] + first, path.payoffs[1] + second))

    def _chance(self, path: _Path) -> Iterator[_Path]:
        number = self.tokens.index()
        self._name()
        if self.tokens.accept("{"):
            given = []
            while not self.tokens.accept("}"):
                self.tokens.text()
                given.append(self.tokens.number())
            if not _are_probabilities(given):
                raise self.tokens.error(
                    f"chance probabilities must be at least 0 and sum to 1, not {sum(given):g}"
                )
            if self._chances.setdefault(number, given) != given:
                raise self.tokens.error(f"chance set {number} has other probabilities than it had before")
        if number not in self._chances:
            raise self.tokens.error(f"chance set {number} is used before its actions are given")
        path, total = self._with_outcome(path), sum(self._chances[number])
        odds = [p / total for p in self._chances[number]]
        children = enumerate(odds, self.builder.add_chance(path.node, odds))
        return (path._replace(node=child, chance=path.chance * p) for child, p in children)

    def _decision(self, path: _Path) -> Iterator[_Path]:
        seat, number = int(self.tokens.expect("1", "2")) - 1, self.tokens.index()
        name, parent = self._name(), path.sequences[seat]
        labels = self.tokens.texts() if self.tokens.next == "{" else []
        which = f"information set {number} of player {seat + 1}"
        if (seat, number) not in self._infosets:
            if not labels:
                raise self.tokens.error(f"{which} has no actions")
            first = self.builder.add_infoset(seat, parent, Infoset(name or str(number), labels))
            self._infosets[seat, number] = parent, range(first, first + len(labels))
        known_parent, own = self._infosets[seat, number]
        if labels and len(labels) != len(own):
            raise self.tokens.error(f"{which} has {len(labels)} actions here, but had {len(own)} before")
        if parent != known_parent:
            raise self.tokens.error(
                f"{which} is reached by different earlier moves of that player: the game has imperfect "
                f"recall, so it has no sequence form"
            )
        path = self._with_outcome(path)
        row, column = path.sequences
        children = enumerate(own, self.builder.add_decision(path.node, seat, own[0], len(own)))
        return (
            path._replace(node=child, sequences=(row, sequence) if seat else (sequence, column))
            for child, sequence in children
        )

    def node(self, path: _Path) -> Iterator[_Path]:
        """Read one node, and return the paths to its children."""
        kind = self.tokens.expect("p", "c", "t")
        self.tokens.text()
        if kind != "t":
            return self._chance(path) if kind == "c" else self._decision(path)
        path = self._with_outcome(path)
        self.builder.add_leaf(path.node, *path.sequences, path.chance, path.payoffs)
        return iter(())


def read(data: bytes) -> TreeGame:
    tokens = Tokens(data)
    tokens.preamble("EFG", "2")
    if tokens.at_text():
        tokens.text()
    reader, nodes = _Reader(tokens), 0
    stack: list[Iterator[_Path]] = [iter([_Path(0, (0, 0), 1.0, (0.0, 0.0))])]
    while stack:
        if (path := next(stack[-1], None)) is None:
            stack.pop()
            continue
        stack.append(reader.node(path))
        nodes += 1
        if len(stack) > MAX_DEPTH + 2 or nodes > MAX_NODES:
            raise LimitError(f"the tree is past the limit of {MAX_DEPTH:,} moves deep or {MAX_NODES:,} nodes")
    if tokens.next:
        raise tokens.unexpected("the end of the file, as the tree is complete", tokens.take())
    return reader.builder.build("the game")
