"""Regularised self-play alone, for comparison with PSRO: its one policy replaces the population."""

from collections.abc import Sequence
from typing import Any

from counterplay_engine.training.algorithms.round import Round


def mmd(this: Round) -> Sequence[Any]:
    oracle = this.neural
    policy = oracle.play_self(oracle.budget.phase(), this.rng)
    oracle.keep(0, this.rng)
    return [policy]
