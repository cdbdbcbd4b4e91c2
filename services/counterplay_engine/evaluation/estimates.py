"""Estimating exploitability with learned responders, which can only bound it from below.

A judge shares no weights and no episodes with training.
"""

from collections.abc import Sequence

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.double_oracle import SIGNIFICANT, DoubleOracle
from counterplay_engine.evaluation.judges import RUNNING, Judge
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.evaluation.responder_table import Score
from counterplay_engine.evaluation.responders import ResponderPolicy
from counterplay_engine.games.sequence_form.form import SEATS, Profile
from counterplay_engine.games.simulators.base import Simulator
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.learning.seats import for_both_seats, for_opposing_seats
from counterplay_engine.named_arrays import Arrays, nest, unnest


def _measurement(scores: Sequence[Score], mixtures: Profile, judge: str, steps: int) -> Measurement:
    """A gain that may be luck counts as nothing found."""
    value = sum(score.mean for score in scores) / len(scores)
    stderr = float(np.sqrt(sum(score.variance for score in scores))) / len(scores)
    return Measurement(
        value=value if value > SIGNIFICANT * stderr else 0.0,
        mixtures=mixtures,
        stderr=stderr,
        judge=judge,
        judge_steps=steps,
        seat_values=for_both_seats([score.mean for score in scores]),
    )


class Estimator:
    """A judge at work in both seats. It keeps what it has learned, and so can follow a population that grows."""

    def __init__(self, simulator: Simulator, judge: Judge, clock: Clock) -> None:
        self._simulator, self._judge, self._clock = simulator, judge, clock
        self._seats: dict[int, DoubleOracle] = {}
        self._chosen: list[int] = []  # by seat: the responder of the last verdict

    def _in(self, seats: Sequence[int], rng: np.random.Generator) -> list[DoubleOracle]:
        for seat in seats:
            if seat not in self._seats:
                self._seats[seat] = DoubleOracle(self._simulator, seat, self._judge, rng, self._clock)
        return [self._seats[seat] for seat in seats]

    def forget_members(self) -> None:
        for oracle in self._seats.values():
            oracle.forget_members()

    @property
    def responder(self) -> ResponderPolicy | None:
        """That of the last verdict."""
        found = [self._seats[seat].table.responders[row] for seat, row in enumerate(self._chosen)]
        return ResponderPolicy(*for_both_seats(found), self._simulator.encoding) if found else None

    def bound(self, population: FrozenPopulation, steps: int, rng: np.random.Generator) -> Measurement:
        """A quick lower bound on PE, from the table's equilibrium."""
        oracles = self._in(population.seats, rng)
        scores = [oracle.bound(population, max(steps // len(oracles), 1), rng) for oracle in oracles]
        mixtures = for_opposing_seats([oracle.mixture for oracle in oracles])
        return _measurement(scores, mixtures, RUNNING, sum(oracle.learner.steps for oracle in oracles))

    def verdict(
        self,
        population: FrozenPopulation,
        steps: int,
        rng: np.random.Generator,
        mixtures: Profile | None = None,
    ) -> Measurement:
        """The exploitability of these mixtures or, without any, of the least exploitable ones that it finds."""
        seats = population.seats if mixtures is None or np.array_equal(*mixtures) else SEATS
        verdicts, each = [], max(steps // len(seats), 1)
        for seat, oracle in zip(seats, self._in(seats, rng), strict=True):
            if mixtures is None:
                left = oracle.least_exploitable(population, each, rng)
                verdicts.append(oracle.verdict(population, oracle.mixture, left, rng))
            else:
                verdicts.append(oracle.verdict(population, mixtures[1 - seat], each, rng))
        self._chosen = [verdict.responder for verdict in verdicts]
        mixtures = for_opposing_seats([verdict.mixture for verdict in verdicts])
        found = _measurement([verdict.score for verdict in verdicts], mixtures, self._judge.name, steps)
        return found._replace(
            responder=self.responder, still_gaining=any(verdict.still_gaining for verdict in verdicts)
        )

    def save(self) -> Arrays:
        arrays: Arrays = {"chosen": np.array(self._chosen, np.int64)}
        for seat, oracle in self._seats.items():
            arrays |= nest(f"seat{seat}", oracle.save())
        return arrays

    def restore(self, arrays: Arrays) -> None:
        """A checkpoint from before responders were kept has none of these, and its judge starts afresh."""
        self._chosen = arrays["chosen"].tolist() if "chosen" in arrays else []
        for seat in SEATS:
            if saved := unnest(f"seat{seat}", arrays):
                (oracle,) = self._in([seat], np.random.default_rng(seat))
                oracle.restore(saved)


def exploitability(
    population: FrozenPopulation,
    mixtures: Profile | None,
    judge: Judge,
    rng: np.random.Generator,
    clock: Clock,
) -> Measurement:
    """That of fixed mixtures or, with None, of the least exploitable ones that the judge finds."""
    simulator = population.simulator
    return Estimator(simulator, judge, clock).verdict(population, judge.steps_in(simulator), rng, mixtures)
