"""Judging a population from one seat: a double oracle between its members and responders that are learned."""

from typing import NamedTuple

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.judges import Judge
from counterplay_engine.evaluation.responder_table import ResponderTable, Score
from counterplay_engine.evaluation.responders import Responder
from counterplay_engine.evaluation.response_learning import ResponseLearner
from counterplay_engine.games.simulators.base import Simulator
from counterplay_engine.kernel import Floats, Ints
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.learning.rm_br import reopened
from counterplay_engine.named_arrays import Arrays, nest, unnest

SIGNIFICANT = 2.0  # standard errors; a smaller gain may be luck
_FEWEST_DECISIONS, _FEWEST_EPISODES = 1000, 16  # in a sample
# Decisions that are only played, for each one that is learned from. They cost several times less.
_TABLE_PLAY, _SCORING_PLAY = 0.5, 0.3
_TABLE_PASSES = 3
_HEDGE_RATE = 0.5  # for each batch, against values in units of a typical return
_HEDGE_MEMORY = 64  # episodes; an estimate of a member's value outweighs fewer new ones than this
_HEDGE_EXPLORATION = 0.01  # the share of uniform play, by which a member can come back
_LEAST_WEIGHT = 0.02  # a member with less is in a mixture mostly through exploration
_SEARCH_SHARE, _TRIAL_SHARE = 0.3, 0.08  # of a verdict's steps; what is left goes to the chosen mixture
_RIVALS = 3  # the kept responders that get a trial against the newest
_EARLIER = 0.6  # the share of an attack after which a responder is set aside, to see if the rest gained


class Verdict(NamedTuple):
    score: Score
    mixture: Floats  # of the members in the other seat
    responder: int  # its row in the table
    still_gaining: bool


def _one_hot(index: int, size: int) -> Floats:
    return np.asarray(np.arange(size) == index, float)


class DoubleOracle:
    def __init__(
        self, simulator: Simulator, seat: int, judge: Judge, rng: np.random.Generator, clock: Clock
    ) -> None:
        self.learner, self.table = ResponseLearner(simulator, seat, judge, rng), ResponderTable(seat, clock)
        self.mixture: Floats = np.empty(0)  # the least exploitable one, as last found
        self._clock = clock

    def forget_members(self) -> None:
        self.mixture = np.empty(0)
        self.table.forget_members()

    def _episodes(self, decisions: float) -> int:
        return max(int(max(decisions, _FEWEST_DECISIONS) / self.learner.steps_per_episode), _FEWEST_EPISODES)

    def _search(self, population: FrozenPopulation, steps: int, rng: np.random.Generator) -> None:
        """Learn a responder while Hedge moves the mixture toward the members that it beats least.

        A response to a fixed mixture would lose to some other member, and the table would need very many of them.
        """
        count, group = len(population), population.simulator.group
        mixture, average, values = reopened(self.mixture, count), np.zeros(count), np.zeros(count)
        for batch in self.learner.train(population, mixture, steps, rng, self._clock):
            average += batch.done**2 * mixture  # late batches meet the better responder
            episodes = group * np.bincount(batch.members, minlength=count)
            sums = group * np.bincount(batch.members, batch.values - batch.values.mean(), count)
            values = (sums + _HEDGE_MEMORY * values) / (episodes + _HEDGE_MEMORY)
            moved = mixture * np.exp(-_HEDGE_RATE * (values - values.min()))
            mixture[:] = (1 - _HEDGE_EXPLORATION) * moved / moved.sum() + _HEDGE_EXPLORATION / count
        average /= average.sum()
        average[average < min(_LEAST_WEIGHT, average.max() / 2)] = 0.0
        self.mixture = average / average.sum()
        self.table.extend(population, [self.learner.responder()], rng)

    def _solve(
        self, population: FrozenPopulation, steps: int, rng: np.random.Generator, among: Ints | None = None
    ) -> tuple[Floats, Floats]:
        """The table's equilibrium, after more episodes for the entries on which it rests."""
        rows, count = len(self.table.responders), len(population)
        responders, mixture = _one_hot(rows - 1, rows), self.mixture
        for _ in range(_TABLE_PASSES if rows * count > 1 else 0):
            weights = np.outer(responders, mixture + self.mixture + 1 / count)
            self.table.sample(population, weights, self._episodes(_TABLE_PLAY * steps / _TABLE_PASSES), rng)
            responders, mixture = self.table.solve(among)
        return responders, mixture

    def bound(self, population: FrozenPopulation, steps: int, rng: np.random.Generator) -> Score:
        """What a mixture of the responders wins from every member, and so from any mixture of them."""
        self._search(population, steps, rng)
        responders, _ = self._solve(population, steps, rng)
        toughest = _one_hot(int((responders @ self.table.means).argmin()), len(population))
        return self.table.score(
            population, np.outer(responders, toughest), self._episodes(_SCORING_PLAY * steps), rng
        )

    def _best_against(
        self, population: FrozenPopulation, mixture: Floats, steps: int, rng: np.random.Generator
    ) -> int:
        """The kept responder that wins the most, after a trial of the newest and of the likeliest others."""
        contenders = np.zeros(len(self.table.responders))
        contenders[np.argsort(-self.table.cautious_means @ mixture)[:_RIVALS]] = contenders[-1] = 1.0
        self.table.sample(population, np.outer(contenders, mixture), self._episodes(_TABLE_PLAY * steps), rng)
        return int((self.table.cautious_means @ mixture).argmax())

    def least_exploitable(self, population: FrozenPopulation, steps: int, rng: np.random.Generator) -> int:
        """Set `mixture`, and return the steps that are left for its verdict.

        A mixture looks safe until it is attacked, so only those that were can be chosen: Hedge's, the table's
        equilibrium, and the heaviest member alone.
        """
        if len(population) == 1:
            self.mixture = np.ones(1)
            return steps
        searching, trial = (max(int(share * steps), 1) for share in (_SEARCH_SHARE, _TRIAL_SHARE))
        tried: list[Floats] = []

        def attack(mixture: Floats) -> None:
            if not any(np.allclose(mixture, other) for other in tried):
                for _ in self.learner.train(population, mixture, trial, rng, self._clock):
                    pass
                self.table.extend(population, [self.learner.responder()], rng)
                self._best_against(population, mixture, trial, rng)
                tried.append(mixture)

        self._search(population, searching, rng)
        attack(self.mixture)
        attack(_one_hot(int(self.mixture.argmax()), len(population)))
        attack(self._solve(population, trial, rng, np.flatnonzero(self.mixture))[1])
        best = [self._best_against(population, mixture, trial, rng) for mixture in tried]
        losses = [self.table.means[row] @ mixture for row, mixture in zip(best, tried, strict=True)]
        self.mixture = tried[int(np.argmin(losses))]
        return max(steps - searching - trial * len(tried), 1)

    def verdict(
        self, population: FrozenPopulation, mixture: Floats, steps: int, rng: np.random.Generator
    ) -> Verdict:
        """Attack a fixed mixture. The responder is chosen on some episodes, and scored on others."""
        earlier: list[Responder] = []
        for batch in self.learner.train(population, mixture, steps, rng, self._clock):
            if batch.done >= _EARLIER and not earlier:
                earlier.append(self.learner.responder())
        self.table.extend(population, [*earlier, self.learner.responder()], rng)
        rows, episodes = len(self.table.responders), self._episodes(_SCORING_PLAY * steps)

        def score(row: int, episodes: int) -> Score:
            return self.table.score(population, np.outer(_one_hot(row, rows), mixture), episodes, rng)

        best = self._best_against(population, mixture, steps // 2, rng)
        found, before = score(best, episodes), score(rows - 2, max(episodes // 2, _FEWEST_EPISODES))
        gain, noise = found.mean - before.mean, np.sqrt(found.variance + before.variance)
        return Verdict(found, mixture, best, best == rows - 1 and bool(gain > SIGNIFICANT * noise))

    def save(self) -> Arrays:
        return {
            "mixture": self.mixture,
            **nest("learner", self.learner.save()),
            **nest("table", self.table.save()),
        }

    def restore(self, arrays: Arrays) -> None:
        self.mixture = arrays["mixture"]
        self.learner.restore(unnest("learner", arrays))
        self.table.restore(unnest("table", arrays), self.learner.simulator.device)
