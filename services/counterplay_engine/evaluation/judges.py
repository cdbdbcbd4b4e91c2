"""The judges' settings and budgets. They follow from the kind of simulator, and never from a game's name."""

from typing import TYPE_CHECKING, NamedTuple

from counterplay_engine.errors import InputError, choose
from counterplay_engine.games.simulators.encoding import Reads

if TYPE_CHECKING:
    from counterplay_engine.games.simulators.base import Simulator

_USUAL_FEATURES = 32  # a step costs about the same up to this many features, and in proportion past it
_SLOWDOWN_OF_STATES = 3
_MOST_SLOWDOWN = 16


def is_slow(simulator: "Simulator") -> bool:
    """Whether it plays one state at a time, so that a branch costs as much as a step."""
    return Reads.STATES in simulator.gives


def slowdown(simulator: "Simulator") -> float:
    """Roughly what a step costs, beside one in a small native game. No clock is read, so a seed repeats."""
    by_size = max(simulator.encoding.features / _USUAL_FEATURES, 1.0)
    return min(by_size * (_SLOWDOWN_OF_STATES if is_slow(simulator) else 1), _MOST_SLOWDOWN)


class Judge(NamedTuple):
    name: str
    steps: int  # a step is one decision of a responder that is learning
    hidden: tuple[int, ...] = (128, 128)  # the widths of the responder's and the critic's hidden layers
    branches: bool = True  # whether it tries each action in a copy of the episode, where that is quick
    scales: bool = False  # whether it takes fewer steps in a slower simulator

    def steps_in(self, simulator: "Simulator") -> int:
        return int(self.steps / slowdown(simulator)) if self.scales else self.steps


EXACT = "exact"  # in place of a judge's name, this asks for no estimate
STANDARD = Judge("standard", 4_400_000, scales=True)
STRONG = Judge("strong", 12_000_000, hidden=(192, 192), scales=True)
RUNNING = "running"  # the name on the quick estimates that a run makes on its way
JUDGES = {judge.name: judge for judge in (STANDARD, STRONG)}


def named(name: str, steps: int | None) -> Judge:
    """With another budget, a judge loses its name."""
    judge = choose("judge", name, JUDGES)
    return judge if steps is None else judge._replace(name="custom", steps=steps, scales=False)


def chosen(name: str, steps: int | None) -> Judge | None:
    """As `named`, but None for EXACT."""
    choose("judge", name, dict.fromkeys([*JUDGES, EXACT]))
    if name == EXACT and steps is not None:
        raise InputError("the exact judge takes no steps; drop judge_steps, or choose a learned judge")
    return None if name == EXACT else named(name, steps)
