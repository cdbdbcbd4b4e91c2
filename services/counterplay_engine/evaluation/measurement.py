"""What measuring a population gives."""

from typing import NamedTuple

from counterplay_engine.games.sequence_form.form import Profile


class Measurement(NamedTuple):
    value: float  # population exploitability, normalised
    mixtures: Profile
    stderr: float = 0.0
    judge: str = ""  # for an estimate: who made it, and the steps that its responder trained for
    judge_steps: int = 0
