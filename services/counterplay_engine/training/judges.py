"""The judges' budgets, which are the same in every game."""

from typing import NamedTuple

from counterplay_engine.errors import choose


class Judge(NamedTuple):
    name: str
    steps: int
    warm: bool = False  # whether a second responder starts from the population's own weights
    soap: bool = False  # whether responders learn by SOAP, or by Adam


JUDGES = {
    judge.name: judge
    for judge in (Judge("standard", 2_400_000), Judge("strong", 24_000_000, warm=True, soap=True))
}


def named(name: str, steps: int | None) -> Judge:
    """With another budget, a judge loses its name."""
    judge = choose("judge", name, JUDGES)
    return judge if steps in (None, judge.steps) else judge._replace(name="custom", steps=steps or 0)
