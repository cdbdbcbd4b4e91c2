"""RM-BR: a responder learns while a regret minimiser moves the mixture that it meets."""

from typing import NamedTuple

import numpy as np

from counterplay_engine.kernel import Floats
from counterplay_engine.learning.responses import Responder

_NEW_WEIGHT, _OLD_WEIGHT = 0.3, 0.05  # what a reopened mixture adds, over its new members and over all
_EXPLORATION = 0.002  # Exp3's share of uniform play
_IMPLICIT_EPISODES = 8  # Exp3-IX adds these to a group's, which bounds the estimate of a rare member's loss
_EPISODES_PER_CHOICE = 256  # with fewer than this many for each member, a batch takes a shorter step
_LEAST_RETURN_STD = 0.01
_LARGEST_LOG_STEP = 2.0


class Minimax(NamedTuple):
    mixtures: Floats  # (tasks, members): each task's least exploitable mixture, as estimated
    values: Floats  # (tasks,): what the responder earned against it
    stderrs: Floats
    against: Floats  # (tasks, members): what it earned against each member


def reopened(mixture: Floats, members: int) -> Floats:
    """A start for RM-BR from an earlier mixture, with weight on every member and most of all on new ones."""
    start = np.full(members, _NEW_WEIGHT / max(members - mixture.size, 1))
    start[: mixture.size] = mixture + _OLD_WEIGHT / members
    return np.asarray(start / start.sum())


def regret_minimise(responder: Responder) -> Minimax:
    """Exp3 moves each mixture toward the members that the responder beats least."""
    allowed = responder.mixtures > 0  # a task never meets a member that is outside its starting mixture
    choices = allowed.sum(1, keepdims=True)
    average, sums, counts = np.zeros((3, *allowed.shape))
    variances = np.zeros(len(allowed))
    for outcome in responder.train():
        mixtures, episodes = responder.mixtures, outcome.episodes.sum(1, keepdims=True)
        weight = (responder.steps / responder.budget) ** 2  # late batches meet the better responder
        average += weight * mixtures
        sums += weight * outcome.returns
        counts += weight * outcome.episodes
        variances += (weight * outcome.return_std) ** 2 * episodes[:, 0]

        mean = outcome.returns.sum(1, keepdims=True) / np.maximum(episodes, 1)
        expected_episodes = episodes * mixtures + responder.simulator.group + _IMPLICIT_EPISODES
        excess_loss = (outcome.returns - mean * outcome.episodes) / expected_episodes
        confidence = np.sqrt(episodes / (episodes + _EPISODES_PER_CHOICE * choices))
        step = confidence / max(outcome.return_std, _LEAST_RETURN_STD)
        moved = mixtures * np.exp(np.clip(-step * excess_loss, -_LARGEST_LOG_STEP, _LARGEST_LOG_STEP))
        moved = moved / moved.sum(1, keepdims=True) + _EXPLORATION * allowed / choices
        responder.mixtures = moved / moved.sum(1, keepdims=True)
    seen = np.maximum(counts.sum(1), 1e-12)
    values = sums.sum(1) / seen
    against = (sums + values[:, None]) / (counts + 1)  # a member that was seldom met counts as an average one
    return Minimax(average / average.sum(1, keepdims=True), values, np.sqrt(variances) / seen, against)
