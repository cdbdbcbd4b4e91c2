"""The words for a figure that is not exact. Whatever shows such a figure takes them from here."""

from collections.abc import Iterable

NO_EXPLOIT = "no exploit found"
# By a figure's kind. An estimate is what a learned responder won, and a best response wins no less.
_QUALIFIERS = {"estimate": "at least", "lower_bound": "at least", "upper_bound": "at most"}


def is_bound(kind: str) -> bool:
    return kind in _QUALIFIERS


def phrase(value: float, kind: str, spec: str = "") -> str:
    """The figure, in the format `spec`. By default an estimate has three digits, and any other figure six."""
    if kind == "estimate" and value <= 0:
        return NO_EXPLOIT
    number = format(float(value), spec or (".3g" if kind == "estimate" else ".6g"))
    return f"{_QUALIFIERS[kind]} {number}" if is_bound(kind) else qualified(number, kind)


def qualified(text: str, kind: str) -> str:
    """A figure, or the name of an axis or a curve, followed by the words for any kind but exact."""
    return text if kind in ("exact", "") else f"{text} ({_QUALIFIERS.get(kind, kind)})"


def kind_of_mean(kinds: Iterable[str]) -> str:
    """A mean of exact figures and figures of one other kind is of that kind. Bounds from both sides give none."""
    inexact = set(kinds) - {"exact", ""}
    return "mixed kinds" if len(inexact) > 1 else next(iter(inexact), "exact")
