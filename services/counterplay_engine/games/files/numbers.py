"""Numbers as people write them, with one decimal mark for a whole table."""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from counterplay_engine.errors import InputError
from counterplay_engine.kernel import Floats

SEPARATOR = "\x1f"  # joins a row's cells, as one string a row takes far less memory than one a cell
MISSING = frozenset(["", "-", "--", "?", "na", "n/a", "#n/a", "nan", "null", "none", "inf", "-inf"])
_MOST_DECIMALS = 8
# For each decimal mark. The groups are the sign, the whole part (which may have thousands separators), the
# decimals, the exponent, a percent sign and a denominator.
_PATTERNS = {
    mark: re.compile(
        rf"([+-]?)([1-9]\d{{0,2}}(?:[{group}' \xa0\u202f\u2019]\d{{3}})+|\d*)(?:\{mark}(\d*))?"
        r"([eE][+-]?\d+)?(?:\s?(%)|/(\d+))?",
        re.ASCII,
    )
    for mark, group in {".": ",", ",": "."}.items()
}
# Most cells look like this, and are finite for sure.
_USUAL = re.compile(r"-?\d{1,99}(\.\d*)?([eE][+-]?\d{1,2})?", re.ASCII)
# A row that NumPy can convert at once.
_PLAIN = {mark: re.compile(rf"[0-9eE+\- {SEPARATOR}\{mark}]*") for mark in ".,"}


def parse(cell: str, mark: str = ".") -> float:
    """The cell's value with this decimal mark, or NaN if it is not a finite number."""
    match = _PATTERNS[mark].fullmatch(cell.strip().replace("−", "-").replace("–", "-"))
    if not match or not (match[2] or match[3]):
        return math.nan
    sign, whole, fraction, exponent, percent, denominator = match.groups("")
    digits = "".join(filter(str.isdigit, whole))
    divisor = 100.0 if percent else float(denominator or 1)
    value = float(f"{sign}0{digits}.{fraction}{exponent}") / divisor if divisor else math.nan
    return value if math.isfinite(value) else math.nan


def is_number(cell: str) -> bool:
    if _USUAL.fullmatch(cell):
        return True
    return not (math.isnan(parse(cell, ".")) and math.isnan(parse(cell, ",")))


def is_name(cell: str) -> bool:
    return not is_number(cell) and cell.strip().lower() not in MISSING


def last_digit(values: Floats) -> float:
    """The unit to which these finite numbers were rounded, such as 1 or 0.01, or 0 if they were not."""
    fractions = values % 1
    for decimals in range(_MOST_DECIMALS + 1):
        shifted = fractions * 10**decimals
        if (np.abs(shifted - shifted.round()) < 1e-6).all():
            return 10.0**-decimals
    return 0.0


def not_a_payoff(place: str, cell: str) -> InputError:
    problem = f"{cell[:40]!r} is not a finite number" if cell else "the cell is empty"
    return InputError(f"{place}: {problem}; every cell needs one payoff, to player 1")


def _parse_row(row: str, mark: str) -> Floats:
    if _PLAIN[mark].fullmatch(row):
        try:
            return np.array(row.replace(mark, ".").split(SEPARATOR), float)
        except ValueError:
            pass  # some cell needs the closer look below
    return np.array([parse(cell, mark) for cell in row.split(SEPARATOR)])


def _parse_rows(rows: Sequence[str], mark: str) -> Floats | tuple[int, int]:
    """The table, or the place of its first cell that is not a number with this mark."""
    table = np.empty((len(rows), rows[0].count(SEPARATOR) + 1))
    for index, row in enumerate(rows):
        table[index] = _parse_row(row, mark)
        if not (finite := np.isfinite(table[index])).all():
            return index, int(finite.argmin())
    return table


def parse_table(rows: Sequence[str], usual_mark: str, place: Callable[[int, int], str]) -> Floats:
    """Read rows of equal width. `usual_mark` is the decimal mark that goes with the file's delimiter."""
    has_comma = any("," in row for row in rows)
    readings = {mark: _parse_rows(rows, mark) for mark in (".," if has_comma or usual_mark == "," else ".")}
    tables = [reading for reading in readings.values() if not isinstance(reading, tuple)]
    if not tables:
        row, column = max(reading for reading in readings.values() if isinstance(reading, tuple))
        cell = rows[row].split(SEPARATOR)[column].strip()
        if is_number(cell):
            raise InputError(
                f"{place(row, column)}: {cell!r} has another decimal mark than the cells before it"
            )
        raise not_a_payoff(place(row, column), cell)
    if len(tables) == 1 or np.array_equal(tables[0], tables[1]):
        return tables[0]
    if usual_mark == "," and not any("." in row for row in rows):
        return tables[1]
    row, column = np.argwhere(tables[0] != tables[1])[0]
    raise InputError(
        f"{place(row, column)}: {rows[row].split(SEPARATOR)[column]!r} is ambiguous, as it can mean "
        f"{tables[0][row, column]:g} or {tables[1][row, column]:g}; "
        f"write no thousands separators, or add a fourth decimal"
    )
