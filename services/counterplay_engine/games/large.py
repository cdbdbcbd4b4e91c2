"""OpenSpiel games that can be played, but whose trees cannot be compiled."""

from dataclasses import dataclass

from counterplay_engine.errors import LimitError
from counterplay_engine.games.form import SequenceForm, Units


@dataclass(frozen=True)
class LargeGame:
    name: str
    units: Units
    refusal: str  # why it has no sequence form

    @property
    def refused(self) -> LimitError:
        return LimitError(f"{self.refusal}, or train with the ppo oracle, which needs no tree")

    @property
    def form(self) -> SequenceForm:
        raise self.refused
