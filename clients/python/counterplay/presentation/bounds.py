"""The words for a figure that is only a bound. Whatever shows such a figure takes them from here."""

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
    return f"{_QUALIFIERS[kind]} {number}" if is_bound(kind) else number


def qualified(name: str, kind: str) -> str:
    """The name of an axis or a curve, with the words for the kind of its figures."""
    return f"{name} ({_QUALIFIERS[kind]})" if is_bound(kind) else name
