"""Global PSRO (arXiv 2605.28273): respond to many mixtures, and keep the response that lowers PE most."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.training.algorithms.round import Round

_NEIGHBOURHOOD = 0.1


def pool(this: Round) -> list[Profile]:
    """The meta-strategy comes first, so that it wins ties and its convergence guarantee carries over."""
    base, ablation = this.meta_strategy, this.settings.ablation
    count = 1 if ablation == "exploitation_only" else this.settings.candidates
    draws = this.rng.dirichlet(np.ones(len(base[0])), (max(count - 2, 0), 2))
    if ablation == "neighbour_search":
        draws = base + _NEIGHBOURHOOD * (draws - base)
    return [base, this.oracle.least_exploitable(), *((x, y) for x, y in draws)][:count]


def global_psro(this: Round) -> Sequence[Any]:
    candidates = this.oracle.respond(pool(this), this.rng)
    if this.settings.ablation == "random_selection":
        candidates = [candidates[int(this.rng.integers(len(candidates)))]]
    return this.oracle.select(candidates, this.rng)
