"""What a column's heading says about its content."""

import re
from collections.abc import Sequence

from counterplay_engine.errors import InputError

_SIDE = r"(p|player|action|agent|team|model|bot|strategy|policy|deck|id)"
_SUFFIX = r"( ?(action|player|label|strategy|team|agent|name|id))?"
_ROW = re.compile(rf"(rows?|first|home|white|{_SIDE} ?1|{_SIDE} a|{_SIDE}){_SUFFIX}|i")
_COLUMN = re.compile(rf"(col(umn)?s?|second|away|black|opponent|{_SIDE} ?2|{_SIDE} b){_SUFFIX}|j")
_THIRD = re.compile(rf"third|{_SIDE} ?3|{_SIDE} c|k")  # such as p1, p2, p3: the actions of a matrix
_PAYOFF = re.compile(r"\b(payoffs?|values?|utility|rewards?|returns?|scores?|win ?(rate|pct|%))(?![a-z])")
_UNCERTAINTY = re.compile(r"\b(std|sd|se|stderr|stdev|err|error|var|variance|ci|count)\b")
_OUTCOME = re.compile(r"(winner|loser|victor)( (id|name))?")

# The first headings of the tables that Counterplay writes.
PORTFOLIO = ("member", "action", "probability")
_RESULTS: dict[tuple[str, ...], str] = {
    PORTFOLIO: "a portfolio, which `evaluate` takes beside its game",
    ("player", "action", "probability"): "an equilibrium",
    ("role", "action", "probability"): "the strategies of an evaluation",
    ("members", "steps", "seconds"): "a training curve",
    ("k", "cost", "lower_bound"): "a cost curve",
    ("panel", "game", "method"): "a study",
}


def words(heading: str) -> str:
    """The heading in lower case, with one space wherever it has punctuation."""
    return " ".join(re.findall(r"[^\W_]+|%", heading.lower()))


def _matching(pattern: re.Pattern[str], headings: Sequence[str]) -> list[int]:
    return [index for index, heading in enumerate(headings) if pattern.fullmatch(words(heading))]


def players(headings: Sequence[str]) -> tuple[int, int] | None:
    """The columns that are named for player 1's and player 2's actions."""
    rows, columns = _matching(_ROW, headings), _matching(_COLUMN, headings)
    if len(rows) > 1:  # a bare "id" or "team" gives way to a name that says which player it is
        rows = [index for index in rows if not re.fullmatch(_SIDE, words(headings[index]))]
    if len(rows) == len(columns) == 1 and not _matching(_THIRD, headings):
        return rows[0], columns[0]
    return None


def payoffs(headings: Sequence[str]) -> list[int]:
    """The columns that are named like payoffs."""
    names = enumerate(map(words, headings))
    return [index for index, name in names if _PAYOFF.search(name) and not _UNCERTAINTY.search(name)]


def outcomes(headings: Sequence[str]) -> list[int]:
    """The columns that say who won a match."""
    return _matching(_OUTCOME, headings)


def find(name: str, headings: Sequence[str]) -> int | None:
    """The column that a user's name for it stands for, whatever its case and punctuation."""
    if name in headings:
        return headings.index(name)
    names = [words(heading) for heading in headings]
    return names.index(words(name)) if words(name) and words(name) in names else None


def index_heading(heading: str) -> bool:
    """Whether this is the empty corner above the rows' labels, or what pandas makes of one."""
    return heading in ("", "Unnamed: 0")


def result_in(headings: Sequence[str]) -> str | None:
    """What the table holds, if it is one of Counterplay's results."""
    return _RESULTS.get(tuple(headings[:3]))


def refuse_result(headings: Sequence[str]) -> None:
    if result := result_in(headings):
        raise InputError(f"this is a result, not a table of payoffs: it holds {result}. Give the game itself")


def are_of_long_form(headings: Sequence[str], payoff: str | None) -> bool:
    """Whether these words are surely the header of a table with a line for each pair or match."""
    if result_in(headings) or outcomes(headings):
        return len(headings) > 1
    if len(headings) < 3:
        return False
    return find(payoff, headings) is not None if payoff else bool(players(headings) and payoffs(headings))
