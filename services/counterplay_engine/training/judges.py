"""The judges' budgets, which are the same in every game."""

from typing import NamedTuple

from counterplay_engine.errors import choose


class Judge(NamedTuple):
    name: str
    steps: int
    warm: bool  # whether a second responder starts from the population's own weights


JUDGES = {
    judge.name: judge for judge in (Judge("standard", 2_400_000, False), Judge("strong", 24_000_000, True))
}


def named(name: str, steps: int | None) -> Judge:
    """With another budget, a judge loses its name."""
    judge = choose("judge", name, JUDGES)
    return judge if steps in (None, judge.steps) else Judge("custom", steps or 0, judge.warm)
