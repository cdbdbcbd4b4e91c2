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
