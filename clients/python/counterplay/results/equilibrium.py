"""An equilibrium."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from counterplay.games import Game
from counterplay.presentation.output import Row
from counterplay.results.strategies import StrategyResult, as_policy, probability_rows
from counterplay.sources import Floats
from counterplay_api import arrays
from counterplay_api.v1 import results_pb2


@dataclass(frozen=True, eq=False, repr=False)
class Equilibrium(StrategyResult):
    value: float
    strategies: tuple[Floats, Floats]
    exploitability: float
    converged: bool  # whether the tolerance was met
    method: str
    iterations: int
    seconds: float
    game: Game = field(repr=False)
    message: results_pb2.Result = field(repr=False)

    @classmethod
    def of(cls, result: results_pb2.Result, game: Game) -> "Equilibrium":
        m = result.equilibrium
        strategies = arrays.get_pair(m.strategies)
        return cls(
            m.value,
            strategies,
            m.exploitability,
            m.converged,
            m.method,
            m.iterations,
            result.seconds,
            game,
            result,
        )

    def to_openspiel(self) -> Any:
        return as_policy(self.game, dict(enumerate(self.strategies)))

    def headline(self) -> str:
        verdict = (
            ""
            if self.converged
            else "; NOT CONVERGED, this is the best that was found, and it misses the tolerance"
        )
        figures = f"value {self.value:.10g}, exploitability {self.exploitability:.3g}"
        return f"{self.game.name}: {figures} ({self.method}{verdict})"

    def table(self) -> Iterator[Row]:
        yield "player", "action", "probability"
        for seat, strategy in enumerate(self.strategies):
            yield from probability_rows(seat + 1, self.game.labels[seat], strategy)
