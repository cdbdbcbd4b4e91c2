"""What measuring a population gives."""

from typing import NamedTuple

from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.policies.base import Policy


class Measurement(NamedTuple):
    value: float  # population exploitability, normalised
    mixtures: Profile
    stderr: float = 0.0
    judge: str = ""  # for an estimate: who made it, and the steps that its responder trained for
    judge_steps: int = 0
    error_bound: float = 0.0  # on an exact value, from the information sets that tabulating skipped
    responder: Policy | None = None  # in each seat, what wins the value from the other seat's mixture
    # Where the value is a certified bound, one of these is the bound from the other side.
    upper_bound: float | None = None  # on the exploitability of these mixtures
    lower_bound: float | None = None  # on that of any mixtures; the value is then exactly that of these
    seat_values: tuple[float, float] | None = None  # normalised: what the responder wins in each seat
    still_gaining: bool = False  # whether a judge's responder did better at its end than not long before

    @property
    def found_nothing(self) -> bool:
        """An estimate of 0 says only that the judge failed."""
        return bool(self.judge) and self.value <= 0

    @property
    def bound(self) -> str:
        """Which bound the value is, if it is a certified one."""
        if self.upper_bound is not None:
            return "lower_bound"
        return "" if self.lower_bound is None else "upper_bound"
