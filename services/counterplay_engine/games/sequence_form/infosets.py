"""The names of information sets."""

from collections.abc import Sequence
from typing import NamedTuple


class Infoset(NamedTuple):
    """What a person, or OpenSpiel, calls one information set and its actions."""

    name: str
    labels: Sequence[str]
    actions: Sequence[int] = ()  # OpenSpiel's action ids
    history: Sequence[int] = ()  # the OpenSpiel actions that lead to one of its states
