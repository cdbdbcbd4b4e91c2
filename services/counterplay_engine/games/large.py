"""OpenSpiel games that can be played, but whose trees cannot be compiled."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games.game import Game, View
from counterplay_engine.games.simulators.encoding import Encoding
from counterplay_engine.games.units import Units
from counterplay_engine.named_arrays import Arrays, pack_json, unpack_json

if TYPE_CHECKING:
    import torch

    from counterplay_engine.games.simulators.base import Simulator


@dataclass(frozen=True)
class LargeGame(Game):
    name: str
    payoff_units: Units
    refusal: str  # why it has no sequence form

    kind = "large"
    views = frozenset({View.SIMULATOR, View.BRANCHING})
    openspiel = True

    @property
    def units(self) -> Units:
        return self.payoff_units

    def lacking(self, view: View) -> InputError:
        if view is View.SEQUENCE_FORM:
            return LimitError(f"{self.refusal}, or train with the ppo oracle, which needs no tree")
        return super().lacking(view)

    def new_simulator(self, device: "torch.device") -> "Simulator":
        from counterplay_engine.games import native
        from counterplay_engine.games.simulators.states import StateSimulator

        rules = self.rules()
        if simulator := native.simulator_without_tree(rules, self.units, device):
            return simulator
        return StateSimulator(rules, Encoding.plain(rules), self.units, device)

    def to_arrays(self) -> Arrays:
        units = [self.units.centre, self.units.scale]
        return {"about": pack_json({"name": self.name, "units": units, "refusal": self.refusal})}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "LargeGame":
        about = unpack_json(arrays["about"])
        return cls(about["name"], Units(*about["units"]), about["refusal"])
