"""Global PSRO's selection phase: RM-BR on every expanded population at once, and the regularised score."""

import numpy as np

from counterplay_engine.kernel import Floats
from counterplay_engine.training.neural.responses import Task
from counterplay_engine.training.neural.rm_br import Minimax, reopened


def trials(seat: int, incumbent: Floats, members: int, candidates: int) -> list[Task]:
    """A task for each candidate, whose mixture holds the members, that candidate and no other."""
    start = reopened(reopened(incumbent, members) if incumbent.size < members else incumbent, members + 1)
    return [
        Task(seat, np.append(start[:-1], start[-1] * own), slot)
        for slot, own in enumerate(np.eye(candidates))
    ]


def scores(found: Minimax, incumbent: Floats, regularised: bool) -> Floats:
    """Each candidate's estimated PE. The penalty is for a responder that is weak against the old mixture."""
    if not regularised:
        return found.values
    candidates = len(found.values)
    weights = found.mixtures[:, -candidates:].diagonal()
    against_old = found.against[:, : incumbent.size] @ incumbent
    return np.asarray(found.values + (1 - weights) * (against_old.max() - against_old))
