"""A symmetric game trains and judges one seat, so a list "by seat" has one entry there, and two elsewhere."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def for_both_seats(by_seat: Sequence[T]) -> tuple[T, T]:
    return by_seat[0], by_seat[-1]


def for_opposing_seats(by_responder: Sequence[T]) -> tuple[T, T]:
    """From what each seat's responder played against, to the seats in which those opponents sat."""
    first, second = for_both_seats(by_responder)
    return second, first
