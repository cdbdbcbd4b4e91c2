"""The judges' settings, which are the same in every game."""

from typing import NamedTuple

from counterplay_engine.errors import choose
from counterplay_engine.learning.config import PpoConfig


class Judge(NamedTuple):
    name: str
    steps: int
    warm: bool = False  # whether a second responder starts from the population's own weights
    ppo: PpoConfig = PpoConfig(soap=False)  # a fixed yardstick, whatever training comes to use


EXACT = "exact"  # in place of a judge's name, this asks for no estimate
STANDARD = Judge("standard", 2_400_000)
STRONG = Judge("strong", 24_000_000, warm=True, ppo=PpoConfig(soap=True))
JUDGES = {judge.name: judge for judge in (STANDARD, STRONG)}


def named(name: str, steps: int | None) -> Judge:
    """With another budget, a judge loses its name."""
    judge = choose("judge", name, JUDGES)
    if steps is None or steps == judge.steps:
        return judge
    return judge._replace(name="custom", steps=steps)
