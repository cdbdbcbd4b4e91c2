"""Anytime PSRO (McAleer et al., 2022): add a best response to the least exploitable mixture."""

from collections.abc import Sequence
from typing import Any

from counterplay_engine.training.algorithms.round import Round


def anytime(this: Round) -> Sequence[Any]:
    return [this.oracle.counter(this.rng)]
