"""The PSRO loop, the same for every algorithm, meta-solver and oracle."""

import time
from collections.abc import Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from counterplay_engine.equilibria.response import exploitability
from counterplay_engine.errors import LimitError, choose
from counterplay_engine.evaluation.cutting_planes import GAP
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.games.units import Units
from counterplay_engine.named_arrays import Arrays, nest, pack_json, unnest, unpack_json
from counterplay_engine.training.algorithms.base import Algorithm, Round
from counterplay_engine.training.meta_solvers import META_SOLVERS, MetaSolver
from counterplay_engine.training.meta_solvers.alpharank import MAX_MEMBERS as MAX_ALPHARANK_MEMBERS
from counterplay_engine.training.oracles.base import Oracle
from counterplay_engine.training.settings import Settings

SomeOracle = TypeVar("SomeOracle", bound=Oracle[Any])


class Point(NamedTuple):
    members: int
    steps: int
    seconds: float
    exploitability: float  # PE, in the game's units
    stderr: float
    judge_steps: int  # 0 unless this is an estimate
    bound: str = ""  # as a Measurement has it


def meta_solver_for(settings: Settings) -> MetaSolver:
    if settings.meta_solver == "alpharank" and settings.members > MAX_ALPHARANK_MEMBERS:
        raise LimitError(
            f"members = {settings.members}, but AlphaRank is limited to {MAX_ALPHARANK_MEMBERS}; "
            f"use fewer, or another meta-solver"
        )
    return choose("meta-solver", settings.meta_solver, META_SOLVERS)


class Run(Generic[SomeOracle]):
    def __init__(
        self, oracle: SomeOracle, algorithm: Algorithm[SomeOracle], settings: Settings, units: Units
    ) -> None:
        self.oracle, self.algorithm, self.settings, self.units = oracle, algorithm, settings, units
        self._meta_solver = meta_solver_for(settings)
        self.curve: list[Point] = []
        self.measurement = Measurement(np.inf, (np.empty(0), np.empty(0)))

    @property
    def done(self) -> float:
        """The share of the budget that is spent."""
        target, found = self.settings.target, self.measurement
        if target is not None and not found.found_nothing and found.value <= target / self.units.scale + GAP:
            return 1.0
        return min(max(len(self.oracle.payoffs) / self.settings.members, self.oracle.done), 1.0)

    def _new_members(self, rng: np.random.Generator) -> Sequence[Any]:
        if not self.curve:
            return self.oracle.first_members()
        return self.algorithm.expand(Round(self.oracle, self._meta_solver, self.settings.candidates, rng))

    def _record(self, seconds: float) -> Point:
        """PE never rises as members join, so what a judge finds now was there at every earlier point too."""
        found, scale = self.measurement, self.units.scale
        point = Point(
            members=len(self.oracle.payoffs),
            steps=self.oracle.steps,
            seconds=seconds,
            exploitability=found.value * scale,
            stderr=found.stderr * scale,
            judge_steps=found.judge_steps,
            bound=found.bound,
        )
        if found.judge and self.oracle.only_grows:
            for at, earlier in enumerate(self.curve):
                if earlier.judge_steps and earlier.exploitability < point.exploitability:
                    self.curve[at] = point._replace(
                        members=earlier.members, steps=earlier.steps, seconds=earlier.seconds
                    )
        self.curve.append(point)
        return point

    def _judge_further(self) -> Iterator[Point]:
        """A finished run whose judge has been given more steps gets a new last point."""
        began, found = time.perf_counter(), self.measurement
        rng = np.random.default_rng([self.settings.seed, len(self.curve), found.judge_steps])
        if further := self.oracle.judge_further(found, rng):
            self.measurement = further
            yield self._record(self.curve.pop().seconds + time.perf_counter() - began)

    def rounds(self) -> Iterator[Point]:
        """Run to the end, pausing after each round, where the run may be saved. Earlier points may change."""
        oracle = self.oracle
        if self.curve and self.done == 1.0:
            yield from self._judge_further()
        while self.done < 1.0:
            began = time.perf_counter()
            # Seeding each round afresh leaves no generator state for a checkpoint to lose.
            rng = np.random.default_rng([self.settings.seed, len(self.curve)])
            members = self._new_members(rng)
            for member in members[: self.settings.members - len(oracle.payoffs)]:
                oracle.add(member, rng)
            self.measurement = oracle.measure(rng, final=False)
            if self.done == 1.0:
                self.measurement = oracle.measure(rng, final=True)
            yield self._record(time.perf_counter() - began + (self.curve[-1].seconds if self.curve else 0.0))

    def meta_exploitability(self) -> float | None:
        """That of the meta-solver's mixtures, in the game's units, where it is known exactly."""
        if (plans := self.oracle.plans) is None:
            return None
        return self.units.scale * exploitability(plans.form, plans.mix(self._meta_solver(plans.payoffs)))

    def save(self) -> Arrays:
        found = self.measurement
        arrays: Arrays = {
            "curve": pack_json(self.curve),
            "mixtures": np.array(found.mixtures),
            "measurement": pack_json([found.value, found.stderr, found.judge, found.judge_steps]),
            "findings": pack_json([found.seat_values, found.still_gaining]),
            "bounds": pack_json([found.error_bound, found.upper_bound, found.lower_bound]),
            "units": np.array([self.units.centre, self.units.scale]),  # of all that is normalised in here
        }
        return arrays | nest("oracle", self.oracle.save())

    def restore(self, arrays: Arrays) -> None:
        self.curve = [Point(*row) for row in unpack_json(arrays["curve"])]
        value, stderr, judge, judge_steps = unpack_json(arrays["measurement"])
        first, second = arrays["mixtures"]
        self.measurement = Measurement(value, (first, second), stderr, judge, judge_steps)
        if "findings" in arrays:  # format 1 has none
            by_seat, gaining = unpack_json(arrays["findings"])
            self.measurement = self.measurement._replace(
                seat_values=by_seat and tuple(by_seat), still_gaining=gaining
            )
        if "bounds" in arrays:  # nor these
            error, upper, lower = unpack_json(arrays["bounds"])
            self.measurement = self.measurement._replace(
                error_bound=error, upper_bound=upper, lower_bound=lower
            )
        self.oracle.restore(unnest("oracle", arrays))
        self.oracle.steps = self.curve[-1].steps
