"""Regularised self-play alone, for comparison with PSRO: its one policy replaces the population."""

from collections.abc import Sequence
from typing import Any

from counterplay_engine.training.algorithms.base import Algorithm, Round
from counterplay_engine.training.oracles.base import LearningOracle


class MagneticMirrorDescent(Algorithm[LearningOracle[Any]]):
    keeps_population = False
    plays_self = True

    @property
    def options(self) -> set[str]:
        return set()

    def expand(self, this: Round[LearningOracle[Any]]) -> Sequence[Any]:
        policy = this.oracle.play_self(this.oracle.take_phase(), this.rng)
        this.oracle.keep(0, this.rng)
        return [policy]
