"""RM-BR: a responder learns while a regret minimiser moves the mixture that it meets."""

from typing import NamedTuple

import numpy as np

from counterplay_engine.kernel import Floats
from counterplay_engine.training.neural.responses import Responder

_STEP = 1.0
_EXPLORATION = 0.002


class Minimax(NamedTuple):
    mixtures: Floats  # (tasks, members): each task's least exploitable mixture, as estimated
    values: Floats  # (tasks,): what the responder earned against it
    stderrs: Floats
    against: Floats  # (tasks, members): what it earned against each member


def reopened(mixture: Floats, members: int) -> Floats:
    """A start for RM-BR from an earlier mixture, with weight on every member and most of all on new ones."""
    start = np.full(members, 0.3 / max(members - mixture.size, 1))
    start[: mixture.size] = mixture + 0.05 / members
    return np.asarray(start / start.sum())


def regret_minimise(responder: Responder) -> Minimax:
    """Exp3 moves each mixture toward the members that the responder beats least."""
    allowed = responder.mixtures > 0  # a task never meets a member that is outside its starting mixture
    choices = allowed.sum(1, keepdims=True)
    average, sums, counts = np.zeros((3, *allowed.shape))
    variances = np.zeros(len(allowed))
    for outcome in responder.train():
        mixtures, total = responder.mixtures, outcome.episodes.sum(1, keepdims=True)
        weight = (responder.steps / responder.budget) ** 2  # late batches meet the better responder
        average += weight * mixtures
        sums += weight * outcome.returns
        counts += weight * outcome.episodes
        variances += (weight * outcome.spread) ** 2 * total[:, 0]
        mean = outcome.returns.sum(1, keepdims=True) / np.maximum(total, 1)
        # Exp3-IX's estimate of each member's excess loss, with a step that shrinks as its noise grows.
        excess = (outcome.returns - mean * outcome.episodes) / (
            total * mixtures + responder.simulator.group + 8
        )
        step = _STEP * np.sqrt(total / (total + 256 * choices)) / max(outcome.spread, 0.01)
        moved = mixtures * np.exp(np.clip(-step * excess, -2, 2))
        moved = moved / moved.sum(1, keepdims=True) + _EXPLORATION * allowed / choices
        responder.mixtures = moved / moved.sum(1, keepdims=True)
    seen = np.maximum(counts.sum(1), 1e-12)
    values = sums.sum(1) / seen
    against = (sums + values[:, None]) / (counts + 1)
    return Minimax(average / average.sum(1, keepdims=True), values, np.sqrt(variances) / seen, against)
