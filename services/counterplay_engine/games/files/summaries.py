"""Rows and columns that sum up a table, and so are not actions."""

import re
from collections.abc import Sequence

import numpy as np

from counterplay_engine.errors import InputError
from counterplay_engine.games.files import headings, numbers
from counterplay_engine.games.files.layout import SAY_ALL
from counterplay_engine.kernel import Floats

_QUALIFIER = r"(grand|row|col|column|weighted|win|wins|rate|winrate|wr|payoff|score|points|vs|all|field|%)"
_SUMMARY = r"(totals?|subtotal|sum|mean|averages?|avg|overall|gesamt|summe|moyenne|promedio)"
_SUMMARY_NAME = re.compile(rf"({_QUALIFIER} )*{_SUMMARY}( ({_QUALIFIER}|{_SUMMARY}))*")
# These can also be actions, as in a choice between a minimum and a maximum bet.
_STATISTIC_NAME = re.compile(
    r"((row|col|column) )?(all|min|max|minimum|maximum|minima|maxima|maximin|minimax|median|std|worst|best"
    r"|worst case|rank|place|elo|rating|score|points|pts|wins|losses|draws|games|matches|n|tier|win ?(rate|%))"
)
_LINES = 200  # more lines than this add nothing to the evidence
# A line is taken for a summary if its numbers would agree with one by chance less often than this.
_CHANCE_IF_NAMED, _CHANCE_IF_UNNAMED = 0.05, 1e-4
_AXES = ("row", "column")


def is_named(label: str) -> bool:
    return bool(_SUMMARY_NAME.fullmatch(headings.words(label)))


def _statistics(others: Floats, extremes: bool) -> dict[str, list[Floats]]:
    """Each way to sum up the rows of `others`. A chart's missing diagonal is skipped, or counted as a draw."""
    missing = np.isnan(others)
    counts, sums = (~missing).sum(axis=1), np.where(missing, 0.0, others).sum(axis=1)
    drawn = np.where(missing, sums.sum() / counts.sum(), others)
    found = {"mean": [sums / counts, drawn.mean(axis=1)], "sum": [sums, drawn.sum(axis=1)]}
    if len(others) == others.shape[1]:
        off_diagonal = drawn.sum(axis=1) - drawn.diagonal()
        found["mean"].append(off_diagonal / (len(others) - 1))
        found["sum"].append(off_diagonal)
    if extremes:
        return {"minimum": [np.nanmin(others, axis=1)], "maximum": [np.nanmax(others, axis=1)], **found}
    return found


def _summed_up(column: Floats, others: Floats, extremes: bool = False) -> tuple[str, float]:
    """The statistic of `others` that the column is, after rounding, and the chance of such a match."""
    usable = ~np.isnan(column) & ~np.isnan(others).all(axis=1)
    column, others = column[usable], others[usable]
    if min(others.shape) < 2:
        return "", 1.0
    unit = max(numbers.last_digit(column), 1e-12 * float(np.abs(column).max()))
    for name, candidates in _statistics(others, extremes).items():
        if (np.abs(column - np.array(candidates)).max(axis=1) <= 0.501 * unit).any():
            spread = float(np.median(np.nanmax(others, axis=1) - np.nanmin(others, axis=1)))
            # Each different line is a new coincidence, unless the column is the same throughout.
            coincidences = len(np.unique(others, axis=0)) if np.ptp(column) else 1
            return name, (unit / (spread + unit)) ** coincidences
    return "", 1.0


def _refusal(axis: int, label: str, reason: str) -> InputError:
    return InputError(
        f"{label} looks like a summary, not an action: {reason}. Delete that {_AXES[axis]} or, "
        f"if it is an action, {SAY_ALL}"
    )


def _beside_chart(labels: Sequence[str], opposite: Sequence[str]) -> set[str]:
    """The labels that a table has beyond those of a matchup chart, which are the same on both sides."""
    players = {label for label in opposite if not is_named(label)}
    return set(labels) - players if len(players) > 1 and players <= set(labels) else set()


def _named_columns(table: Floats, labels: Sequence[str], opposite: Sequence[str], axis: int) -> list[int]:
    """The columns whose name and numbers both say that they are a mean or a sum."""
    named = [index for index, label in enumerate(labels) if is_named(label)]
    if not named:
        return []
    table = table[[not is_named(label) for label in opposite[:_LINES]]] if opposite else table
    others, confirmed = np.delete(table, named, axis=1), []
    for index in named:
        if _summed_up(table[:, index], others)[1] < _CHANCE_IF_NAMED:
            confirmed.append(index)
        elif set(range(index, len(labels))) <= set(named) or labels[index] in _beside_chart(labels, opposite):
            raise _refusal(axis, repr(labels[index]), "it is named like one")
    return confirmed


def _check_columns(table: Floats, labels: Sequence[str], opposite: Sequence[str], axis: int) -> None:
    """Refuse a first or last column that may be a summary, though its name does not settle it."""
    beside_chart = _beside_chart(labels, opposite)
    for label in labels if beside_chart else ():
        if label in beside_chart and _STATISTIC_NAME.fullmatch(headings.words(label)):
            raise _refusal(axis, repr(label), "it is named like one, and is not among the chart's players")
    for index, others in ((-1, table[:, :-1]), (0, table[:, 1:])):
        label = labels[index] if labels else ""
        is_statistic = bool(_STATISTIC_NAME.fullmatch(headings.words(label)))
        statistic, chance = _summed_up(table[:, index], others, extremes=is_statistic)
        is_duplicate = (others == table[:, [index]]).all(axis=0).any()
        is_suspect = is_statistic or label in beside_chart
        if statistic and (is_suspect or (chance < _CHANCE_IF_UNNAMED and not is_duplicate)):
            which = repr(label) if label else f"the {'last' if index else 'first'} {_AXES[axis]}"
            raise _refusal(axis, which, f"it is the {statistic} of the other {_AXES[axis]}s")


def find(payoffs: Floats, rows: Sequence[str], columns: Sequence[str]) -> tuple[list[int], list[int]]:
    """The rows and the columns that are surely summaries. One that is only named like a summary is refused."""
    return (
        _named_columns(payoffs.T[:_LINES], rows, columns, axis=0),
        _named_columns(payoffs[:_LINES], columns, rows, axis=1),
    )


def check_none_left(payoffs: Floats, rows: Sequence[str], columns: Sequence[str]) -> None:
    _check_columns(payoffs[:_LINES], columns, rows, axis=1)
    _check_columns(payoffs.T[:_LINES], rows, columns, axis=0)
