"""The PSRO loop, the same for every algorithm, meta-solver and oracle."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from counterplay_engine.errors import LimitError, choose
from counterplay_engine.evaluation.cutting_planes import GAP
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.games.units import Units
from counterplay_engine.named_arrays import Arrays, nest, pack_json, unnest, unpack_json
from counterplay_engine.training.algorithms import ABLATIONS, ALGORITHMS
from counterplay_engine.training.algorithms.round import Round
from counterplay_engine.training.meta_solvers import META_SOLVERS
from counterplay_engine.training.meta_solvers.alpharank import MAX_MEMBERS as MAX_ALPHARANK_MEMBERS
from counterplay_engine.training.oracle import Oracle
from counterplay_engine.training.settings import Settings


class Point(NamedTuple):
    members: int
    steps: int
    seconds: float
    exploitability: float  # PE, in the game's units
    stderr: float
    judge_steps: int  # 0 where PE is exact


def check(settings: Settings) -> None:
    choose("algorithm", settings.algorithm, ALGORITHMS)
    choose("ablation", settings.ablation, ABLATIONS)
    choose("meta-solver", settings.meta_solver, META_SOLVERS)
    if settings.meta_solver == "alpharank" and settings.members > MAX_ALPHARANK_MEMBERS:
        raise LimitError(
            f"members = {settings.members}, but AlphaRank is limited to {MAX_ALPHARANK_MEMBERS}; "
            f"use fewer, or another meta-solver"
        )


class Run:
    def __init__(self, oracle: Oracle[Any], settings: Settings, units: Units) -> None:
        check(settings)
        self.oracle, self.settings, self.units = oracle, settings, units
        self.curve: list[Point] = []
        self.measurement = Measurement(np.inf, (np.empty(0), np.empty(0)))

    @property
    def done(self) -> float:
        """The share of the budget that is spent."""
        target = self.settings.target
        if target is not None and self.measurement.value <= target / self.units.scale + GAP:
            return 1.0
        return min(max(len(self.oracle.payoffs) / self.settings.members, self.oracle.done), 1.0)

    def rounds(self) -> Iterator[Point]:
        """Run to the end, pausing after each round, where the run may be saved."""
        oracle, settings = self.oracle, self.settings
        while self.done < 1.0:
            began = time.perf_counter()
            # Seeding each round afresh leaves no generator state for a checkpoint to lose.
            rng = np.random.default_rng([settings.seed, len(self.curve)])
            this = Round(oracle, META_SOLVERS[settings.meta_solver], settings, rng)
            members = ALGORITHMS[settings.algorithm](this) if self.curve else oracle.start(rng)
            for member in members[: settings.members - len(oracle.payoffs)]:
                oracle.add(member, rng)
            self.measurement = oracle.measure(rng, final=False)
            if self.done == 1.0:
                self.measurement = oracle.measure(rng, final=True)
            value, _, stderr, _, judge_steps = self.measurement
            seconds = time.perf_counter() - began + (self.curve[-1].seconds if self.curve else 0.0)
            scale = self.units.scale
            self.curve.append(
                Point(len(oracle.payoffs), oracle.steps, seconds, value * scale, stderr * scale, judge_steps)
            )
            yield self.curve[-1]

    def save(self) -> Arrays:
        value, mixtures, *rest = self.measurement
        arrays: Arrays = {
            "curve": pack_json(self.curve),
            "mixtures": np.array(mixtures),
            "measurement": pack_json([value, *rest]),
        }
        return arrays | nest("oracle", self.oracle.save())

    def restore(self, arrays: Arrays) -> None:
        self.curve = [Point(*row) for row in unpack_json(arrays["curve"])]
        value, *rest = unpack_json(arrays["measurement"])
        self.measurement = Measurement(value, (arrays["mixtures"][0], arrays["mixtures"][1]), *rest)
        self.oracle.restore(unnest("oracle", arrays))
        self.oracle.steps = self.curve[-1].steps
