"""PSRO whose population is fed by a regularised self-play learner that lives across rounds."""

from collections.abc import Sequence
from typing import Any

from counterplay_engine.training.algorithms.round import Round

_RESPONSE_SHARE = 0.05


def global_plus(this: Round) -> Sequence[Any]:
    """The response to the meta-strategy always joins, so PSRO's convergence guarantee carries over."""
    oracle = this.neural
    steps = oracle.budget.phase() + oracle.budget.phase()
    if this.settings.ablation == "no_response":
        return [oracle.play_self(steps, this.rng)]
    responding = max(int(_RESPONSE_SHARE * steps), 1)
    return [
        oracle.play_self(steps - responding, this.rng),
        *oracle.respond([this.meta_strategy], this.rng, responding),
    ]
