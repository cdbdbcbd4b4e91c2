"""PSRO (Lanctot et al., 2017): add a best response to the meta-strategy."""

from collections.abc import Sequence
from typing import Any

from counterplay_engine.training.algorithms.round import Round


def psro(this: Round) -> Sequence[Any]:
    return this.oracle.respond([this.meta_strategy], this.rng)
