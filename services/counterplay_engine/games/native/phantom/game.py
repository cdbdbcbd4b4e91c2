"""Phantom tic-tac-toe and Dark Hex as games."""

import functools
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.games.native.game import NativeGame
from counterplay_engine.games.native.observations import ABSENT, Features, Observations
from counterplay_engine.games.native.phantom import infosets as numbers
from counterplay_engine.games.native.phantom import rules as boards
from counterplay_engine.games.native.phantom.infosets import Numbering
from counterplay_engine.games.native.phantom.payoffs import PhantomPayoffs
from counterplay_engine.games.native.phantom.rules import MAX_CELLS, UNTRIED, Rules
from counterplay_engine.games.sequence_form.form import SequenceForm
from counterplay_engine.kernel import Bools, Ints, kernel

if TYPE_CHECKING:
    import torch

    from counterplay_engine.games.simulators.base import Simulator

_LARGEST_COMPILED_BOARD = 6  # cells; the tree of the next Dark Hex board, 2 × 4, is far past the limit
# The board, then a count of moves in Dark Hex, and then each try as "seat,cell".
_NAME = re.compile(r"(?P<board>(?:[.xo]+\n)+)(?:[0-9]+\n)?(?P<tries>(?:[01],[0-9] ?)*)")
_MARKS = "xo."  # in the order of `Rules.mark_features`


@kernel
def _encode(
    mark_features: Ints,
    first_try: int,
    seat: int,
    placed: Ints,
    tries: Ints,
    features: Features,
    legal: Bools,
) -> None:
    cells = tries.shape[1]
    for row in range(placed.size):
        for turn in range(cells):
            cell = tries[row, turn]
            if cell == ABSENT:
                break
            legal[row, cell] = False
            features[row, first_try + turn * cells + cell] = 1.0
        for cell in range(cells):
            mark = UNTRIED if legal[row, cell] else seat if placed[row] >> cell & 1 else 1 - seat
            features[row, mark_features[mark, cell]] = 1.0


class PhantomGame(NativeGame):
    def __init__(self, name: str, rules: Rules) -> None:
        super().__init__(name, rules.features, rules.cells)
        self._rules = rules

    @functools.cached_property
    def _numberings(self) -> tuple[Numbering, Numbering]:
        return numbers.number(self._rules, 0), numbers.number(self._rules, 1)

    @functools.cached_property
    def _payoffs(self) -> PhantomPayoffs:
        return PhantomPayoffs(self._rules, self._numberings)

    def _build(self) -> SequenceForm:
        first, second = self._numberings
        return SequenceForm((numbers.treeplex(first), numbers.treeplex(second)), self._payoffs)

    def prepare(self, clock: Clock) -> None:
        super().prepare(clock)
        self._payoffs.prepare(clock)

    @property
    def policy_lengths(self) -> tuple[int, int]:
        first, second = (int(numbering.first_sequence[-1]) - 1 for numbering in self._numberings)
        return first, second

    def new_simulator(self, device: "torch.device") -> "Simulator":
        from counterplay_engine.games.native.phantom.simulator import PhantomSimulator

        return PhantomSimulator(self._rules, self.units, device)

    def levels(self, seat: int) -> Ints:
        numbering = self._numberings[seat]
        tries = np.bitwise_count(numbering.placed | numbering.missed)
        return numbering.first_infoset[np.searchsorted(tries, np.arange(tries[-1] + 2))]

    def _encoded(self, seat: int, placed: Ints, tries: Ints) -> Observations:
        features, legal = np.zeros((placed.size, self.features), np.float32), np.ones(tries.shape, np.bool_)
        _encode(self._rules.mark_features, self._rules.board_features, seat, placed, tries, features, legal)
        return Observations(features, legal)

    def _observe(self, seat: int, infosets: Ints) -> Observations:
        return self._encoded(seat, *numbers.recall(self._numberings[seat], infosets))

    def _locate(self, seat: int, features: Features) -> Ints:
        cells = self._rules.cells
        placed = (features[:, self._rules.mark_features[seat]] > 0) @ (1 << np.arange(cells))
        turns = features[:, self._rules.board_features :].reshape(-1, cells, cells)
        tries = np.where(turns.any(axis=2), turns.argmax(axis=2), ABSENT)
        return numbers.locate(self._numberings[seat], placed, tries)

    def _history(self, seat: int, infoset: int) -> list[int]:
        """The opponent places the stones that the seat finds, then those it needs besides, and then misses."""
        placed, padded = numbers.recall(self._numberings[seat], np.array([infoset]))
        tries = padded[padded != ABSENT].tolist()
        placements = [cell for cell in tries if placed[0] >> cell & 1]
        misses = [cell for cell in tries if cell not in placements]
        unseen = self._rules.unseen_stones(seat, boards.mask_of(placements), boards.mask_of(misses))
        assert unseen is not None
        opposing = iter([*misses, *unseen, *placements])
        history = [next(opposing)] if seat == 1 else []
        for cell in tries:
            history += [cell, next(opposing)] if self._rules.abrupt or cell in placements else [cell]
        return history

    def _features_of_name(self, seat: int, name: str) -> Features | None:
        cells, parts = self._rules.cells, _NAME.fullmatch(name)
        if parts is None:
            return None
        board = parts["board"].replace("\n", "")
        tries = [int(cell) for cell in re.findall(f"{seat},(.)", parts["tries"])]
        row_lengths = [len(row) for row in parts["board"].split()]
        if row_lengths != [self._rules.columns] * self._rules.rows or len(tries) != parts["tries"].count(","):
            return None
        if len(tries) > cells or max(tries, default=0) >= cells:
            return None
        features = np.zeros(self.features, np.float32)
        features[self._rules.mark_features[[_MARKS.index(mark) for mark in board], np.arange(cells)]] = 1.0
        features[[self._rules.board_features + turn * cells + cell for turn, cell in enumerate(tries)]] = 1.0
        return features


def phantom_ttt(name: str, parameters: Mapping[str, Any]) -> PhantomGame | None:
    if parameters["obstype"] != "reveal-nothing":
        return None
    return PhantomGame(name, boards.tic_tac_toe(abrupt=parameters["gameversion"] == "abrupt"))


def dark_hex(name: str, parameters: Mapping[str, Any]) -> PhantomGame | None:
    rows, columns = parameters["num_rows"], parameters["num_cols"]
    # On a board one cell wide, OpenSpiel lets no stone touch two sides at once, so the rules are not Hex's.
    supported = parameters["obstype"] == "reveal-nothing" and min(rows, columns) > 1
    if not (supported and _LARGEST_COMPILED_BOARD < rows * columns <= MAX_CELLS):
        return None
    return PhantomGame(name, boards.dark_hex(parameters["gameversion"] == "adh", rows, columns))
