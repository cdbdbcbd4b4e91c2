"""PSRO (Lanctot et al., 2017): add a best response to the meta-strategy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from counterplay_engine.training.algorithms.base import Algorithm, Round
from counterplay_engine.training.oracles.base import Oracle


@dataclass(frozen=True)
class Psro(Algorithm[Oracle[Any]]):
    diversity: float = 0.0

    @property
    def options(self) -> set[str]:
        return {"meta_solver", "diversity"}

    def expand(self, this: Round[Oracle[Any]]) -> Sequence[Any]:
        return [this.oracle.respond(this.meta_strategy, this.rng)]


PSD_PSRO = Psro(diversity=0.03)  # its responder earns a bonus for differing from the population
