"""Strings of the form `name(key=value,...)`, which name generated games and methods with options."""

import re

from counterplay_engine.errors import InputError, LimitError

MAX_LENGTH = 10_000
MAX_NESTING = 8


def tidy(spec: str) -> str:
    """Drop the spaces around punctuation, and refuse a string that is too long, deep or unbalanced."""
    if len(spec) > MAX_LENGTH or spec.count("(") > MAX_NESTING:
        raise LimitError(
            f"a game string may have {MAX_LENGTH:,} characters and {MAX_NESTING} opening brackets"
        )
    spec = "".join(part.strip() for part in re.split(r"([(),=])", spec))
    if not re.fullmatch(r"[\w+]+(\(.*\))?", spec, re.DOTALL) or spec.count("(") != spec.count(")"):
        raise InputError(f"{spec!r} is not of the form name or name(key=value,...), and is not a file")
    return spec.removesuffix("()")


def parse(spec: str) -> tuple[str, dict[str, str]]:
    name, _, inside = tidy(spec).partition("(")
    parts, depth = [""], 0  # split at the commas that no inner bracket holds
    for character in inside[:-1]:
        depth += (character == "(") - (character == ")")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    arguments: dict[str, str] = {}
    for part in filter(None, parts):
        key, equals, value = part.partition("=")
        if not equals or key in arguments:
            raise InputError(f"{spec}: write each parameter once, as key=value; {part!r} is not")
        arguments[key] = value
    return name, arguments
