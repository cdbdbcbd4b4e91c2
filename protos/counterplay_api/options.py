"""Options: the request fields that carry a rule, with their defaults, limits and help."""

import difflib
import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from google.protobuf.message import Message

from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1 import common_pb2

M = TypeVar("M", bound=Message)


def _flag(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError(text)
    return text.lower() == "true"


_TYPE_NAMES: dict[Callable[[str], Any], str] = {
    int: "a whole number",
    float: "a number",
    str: "text",
    _flag: "True or False",
}


class Option(NamedTuple):
    name: str
    parse: Callable[[str], Any]
    many: bool
    rule: common_pb2.Rule

    @property
    def is_flag(self) -> bool:
        return self.parse is _flag

    def check(self, value: float) -> None:
        if math.isnan(value) or value < self.rule.min:
            raise InvalidInput(f"{self.name} = {value}, but it must be at least {self.rule.min:g}")
        if self.rule.HasField("max") and value > self.rule.max:
            raise LimitExceeded(f"{self.name} = {value}, but it can be at most {self.rule.max:,.0f}")


def of(kind: type[Message]) -> dict[str, Option]:
    return _described(kind.DESCRIPTOR)


@functools.cache
def _described(descriptor: Any) -> dict[str, Option]:
    found = {}
    for field in descriptor.fields:
        rule = field.GetOptions().Extensions[common_pb2.rule]
        parsers: dict[int, Any] = {field.TYPE_DOUBLE: float, field.TYPE_STRING: str, field.TYPE_BOOL: _flag}
        if rule.help:
            found[field.name] = Option(field.name, parsers.get(field.type, int), field.is_repeated, rule)
    return found


def _named(kind: type[Message], name: str) -> Option:
    if name not in (known := of(kind)):
        close = difflib.get_close_matches(name, known, 1)
        hint = f"did you mean {close[0]!r}?" if close else f"the options are: {', '.join(known)}"
        raise InvalidInput(f"unknown option {name!r}; {hint}")
    return known[name]


def fill(request: M, values: Mapping[str, Any]) -> M:
    """Set options by name. None leaves one unset, and a single value serves as a list of one."""
    for name, value in values.items():
        option = _named(type(request), name)
        if value is None:
            continue
        many = option.many and hasattr(value, "__iter__") and not isinstance(value, str)
        try:
            for item in value if many else [value]:
                if option.parse is int and isinstance(item, float) and item.is_integer():
                    item = int(item)  # as in steps=4e7
                if option.parse is int and isinstance(item, int):
                    option.check(item)  # before it can overflow its field
                if option.many:
                    getattr(request, name).append(item)
                else:
                    setattr(request, name, item)
        except InvalidInput:
            raise
        except (TypeError, ValueError):
            raise InvalidInput(f"{name} must be {_TYPE_NAMES[option.parse]}, not {value!r}") from None
    return request


def fill_from_text(request: M, texts: Mapping[str, str]) -> M:
    for name, text in texts.items():
        option = _named(type(request), name)
        try:
            value = option.parse(text)
        except ValueError:
            raise InvalidInput(f"{name} must be {_TYPE_NAMES[option.parse]}, not {text!r}") from None
        fill(request, {name: value})
    return request


def settle(request: M) -> M:
    """Give unset options their defaults, and check the rest against their limits."""
    for name, option in of(type(request)).items():
        if option.many or request.HasField(name):
            if option.parse in (int, float):
                for value in getattr(request, name) if option.many else [getattr(request, name)]:
                    option.check(value)
        elif option.rule.preset:
            setattr(request, name, option.parse(option.rule.preset))
    return request


def given(request: Message, name: str) -> Any:
    """An option's value, or None if it is unset."""
    return getattr(request, name) if request.HasField(name) else None
