"""Anytime PSRO (McAleer et al., 2022): add a best response to the least exploitable mixture."""

from collections.abc import Sequence
from typing import Any

from counterplay_engine.training.algorithms.base import Algorithm, Round
from counterplay_engine.training.oracles.base import Oracle


class AnytimePsro(Algorithm[Oracle[Any]]):
    @property
    def options(self) -> set[str]:
        return set()

    def expand(self, this: Round[Oracle[Any]]) -> Sequence[Any]:
        return [this.oracle.respond_to_least_exploitable(this.rng)]
