"""The PSRO loop, the same for every algorithm, meta-solver and oracle."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from counterplay_engine.errors import LimitError, choose
from counterplay_engine.games.archive import Arrays, nest, unnest
from counterplay_engine.games.form import Units
from counterplay_engine.training.algorithms import ALGORITHMS
from counterplay_engine.training.algorithms.round import Round
from counterplay_engine.training.cutting_planes import GAP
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


def check(settings: Settings) -> None:
    choose("algorithm", settings.algorithm, ALGORITHMS)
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

    @property
    def done(self) -> float:
        """The share of the budget that is spent."""
        if not self.curve:
            return 0.0
        last, target = self.curve[-1], self.settings.target
        if target is not None and last.exploitability <= target + GAP * self.units.scale:
            return 1.0
        return min(last.members / self.settings.members, 1.0)

    def rounds(self) -> Iterator[Point]:
        """Run to the end, pausing after each round, where the run may be saved."""
        oracle, settings = self.oracle, self.settings
        while self.done < 1.0:
            began = time.perf_counter()
            # Seeding each round afresh leaves no generator state for a checkpoint to lose.
            rng = np.random.default_rng([settings.seed, len(self.curve)])
            if self.curve:
                meta_strategy = META_SOLVERS[settings.meta_solver](oracle.payoffs)
                members = ALGORITHMS[settings.algorithm](Round(oracle, meta_strategy, settings, rng))
            else:
                members = [oracle.start(rng)]
            for member in members[: settings.members - len(oracle.payoffs)]:
                oracle.add(member, rng)
            value, _, stderr = oracle.measure(rng)
            seconds = time.perf_counter() - began + (self.curve[-1].seconds if self.curve else 0.0)
            scale = self.units.scale
            self.curve.append(
                Point(len(oracle.payoffs), oracle.steps, seconds, value * scale, stderr * scale)
            )
            yield self.curve[-1]

    def save(self) -> Arrays:
        return {"curve": np.array(self.curve), **nest("oracle", self.oracle.save())}

    def restore(self, arrays: Arrays) -> None:
        self.curve = [Point(int(row[0]), int(row[1]), *row[2:]) for row in arrays["curve"].tolist()]
        self.oracle.restore(unnest("oracle", arrays))
        self.oracle.steps = self.curve[-1].steps
