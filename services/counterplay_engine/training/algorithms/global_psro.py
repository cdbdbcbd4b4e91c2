"""Global PSRO (arXiv 2605.28273): respond to many mixtures, and keep the response that lowers PE most."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from counterplay_engine.games.form import Profile
from counterplay_engine.training.algorithms.round import Round


def pool(this: Round) -> list[Profile]:
    """The meta-strategy comes first, so that it wins ties and its convergence guarantee carries over."""
    count, members = this.settings.candidates, len(this.oracle.payoffs)
    draws = this.rng.dirichlet(np.ones(members), (max(count - 2, 0), 2))
    return [this.meta_strategy, this.oracle.least_exploitable(), *((x, y) for x, y in draws)][:count]


def global_psro(this: Round) -> Sequence[Any]:
    candidates = this.oracle.respond(pool(this), this.rng)
    return this.oracle.select(candidates, this.rng)
