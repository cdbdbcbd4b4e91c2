"""The rules of a phantom game.

A player *tries* a cell. The try places a stone if the cell is free, and is a *miss* if the opponent holds it.
After a miss the player tries again in the classical game, and loses the turn in the abrupt one.
A set of cells is a bit mask throughout this package.
"""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from counterplay_engine.kernel import Bools, Ints

# Each further cell multiplies the information sets by about 20, and nine cells already give up to 27 million.
MAX_CELLS = 9
UNTRIED = 2  # the mark of a cell, where 0 and 1 are those of the seats
TIC_TAC_TOE_LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
_HEX_NEIGHBOURS = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))


def mask_of(cells: Iterable[int]) -> int:
    return sum(1 << cell for cell in cells)


def cells_of(mask: int) -> list[int]:
    return [cell for cell in range(mask.bit_length()) if mask >> cell & 1]


@dataclass(frozen=True, eq=False)
class Rules:
    rows: int
    columns: int
    abrupt: bool
    wins: Bools  # (seats, 2 ** cells): whether these stones win for the seat
    # OpenSpiel's tensor shows each cell's mark, and then each of the player's tries as a one-hot cell.
    mark_features: Ints  # (3, cells): where it marks a cell as player 1's, as player 2's, or as untried
    board_features: int

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def features(self) -> int:
        return self.board_features + self.cells**2

    def fewest_opposing_stones(self, seat: int, placed: int, missed: int) -> int:
        """How many stones the opponent must have, when the seat is to try after these numbers of tries."""
        # In the abrupt game the opponent may have missed once on each of the seat's stones.
        return seat + (missed if self.abrupt else placed)

    def can_miss(self, seat: int, placed: int, missed: int) -> bool:
        """Whether the opponent can have a stone that the seat has not found, after these numbers of tries."""
        opposing_turns = seat + placed + (missed if self.abrupt else 0)
        return missed < opposing_turns

    def unseen_stones(self, seat: int, placed: int, missed: int) -> tuple[int, ...] | None:
        """Further stones of the opponent's with which the seat is to try, or None if the game must be over."""
        stones = self.fewest_opposing_stones(seat, placed.bit_count(), missed.bit_count())
        if self.wins[seat, placed] or not missed.bit_count() <= stones < self.cells - placed.bit_count():
            return None
        untried = cells_of((1 << self.cells) - 1 - placed - missed)
        for unseen in itertools.combinations(untried, stones - missed.bit_count()):
            if not self.wins[1 - seat, missed | mask_of(unseen)]:
                return unseen
        return None


def tic_tac_toe(
    abrupt: bool, rows: int = 3, columns: int = 3, lines: Iterable[Iterable[int]] = TIC_TAC_TOE_LINES
) -> Rules:
    cells = rows * columns
    stones = np.arange(1 << cells)
    wins = np.any([stones & line == line for line in map(mask_of, lines)], axis=0)
    planes = np.array([2, 1, 0])  # OpenSpiel's order is empty, nought, cross
    features = planes[:, None] * cells + np.arange(cells)
    return Rules(rows, columns, abrupt, np.array([wins, wins]), features, 3 * cells)


def _joins_sides(stones: int, seat: int, rows: int, columns: int) -> bool:
    """Whether the stones join top to bottom, for player 1, or left to right, for player 2."""
    unvisited = {divmod(cell, columns) for cell in cells_of(stones)}
    frontier = {place for place in unvisited if place[seat] == 0}
    while frontier:
        if any(place[seat] == (rows, columns)[seat] - 1 for place in frontier):
            return True
        unvisited -= frontier
        frontier = unvisited & {(r + down, c + right) for r, c in frontier for down, right in _HEX_NEIGHBOURS}
    return False


def dark_hex(abrupt: bool, rows: int = 3, columns: int = 3) -> Rules:
    cells = rows * columns
    wins = [[_joins_sides(stones, seat, rows, columns) for stones in range(1 << cells)] for seat in (0, 1)]
    # OpenSpiel gives each cell nine marks, of which a player sees only black, white and empty during play.
    marks_per_cell, marks = 9, np.array([5, 3, 4])
    features = marks[:, None] + marks_per_cell * np.arange(cells)
    return Rules(rows, columns, abrupt, np.array(wins), features, marks_per_cell * cells)
