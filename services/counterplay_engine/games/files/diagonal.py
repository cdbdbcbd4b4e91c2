"""Matchup charts, which leave out each player's payoff against itself."""

import re
from collections.abc import Sequence

import numpy as np

from counterplay_engine.errors import InputError
from counterplay_engine.games.files import numbers
from counterplay_engine.kernel import Floats

# Mirrored cells that were rounded apart may miss their sum by one unit of the last digit. That is taken for
# rounding only if the unit is at most this share of the payoffs' range.
_LARGEST_ROUNDING = 0.05


def is_left_out(cell: str) -> bool:
    """Whether a cell is empty, a dash or a word. One with a digit is a typo, and infinity is a payoff."""
    return not re.search(r"\d|inf|∞", cell, re.IGNORECASE)


def same_players(rows: Sequence[str], columns: Sequence[str]) -> bool:
    return len(set(rows)) == len(rows) == len(columns) > 1 and set(rows) == set(columns)


def mirrored_sum(chart: Floats, names: Sequence[str]) -> float:
    """What a against b and b against a add up to. `chart` is (n, n), with NaN where it has no payoff."""
    sums = chart + chart.T
    typical = float(np.nanmedian(sums))
    payoffs = chart[~np.isnan(chart)]
    unit = numbers.last_digit(payoffs)
    rounding = unit if unit <= _LARGEST_ROUNDING * np.ptp(payoffs) else 0.0
    noise = 1e-7 * (np.abs(chart) + np.abs(chart.T))  # payoffs may have been computed in single precision
    odd = np.abs(sums - typical) > rounding + noise
    if odd.any():
        first, second = np.argwhere(odd)[0]
        raise InputError(
            f"the table has no payoff for a player against itself, and none follows from the others: "
            f"{names[first]} against {names[second]} and the reverse add up to {sums[first, second]:g}, "
            f"but the usual sum is {typical:g}. Correct those cells, or fill in the diagonal"
        )
    return typical


def fill(payoffs: Floats, rows: Sequence[str], own_columns: Sequence[int]) -> None:
    """Give each row half of the constant sum in its own column, which holds NaN."""
    names = [repr(label) for label in rows] or [f"action {index + 1}" for index in range(len(payoffs))]
    payoffs[np.arange(len(payoffs)), own_columns] = mirrored_sum(payoffs[:, own_columns], names) / 2
