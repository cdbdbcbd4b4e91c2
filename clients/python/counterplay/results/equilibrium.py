"""An equilibrium."""

from dataclasses import dataclass, field
from typing import Any

from counterplay.games import Game
from counterplay.results.strategies import Strategy, StrategyResult, as_policy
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

    _owners = "player"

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

    def to_bot(self, player_id: int, seed: int | None = None) -> Any:
        """An OpenSpiel bot for seat 0 or 1."""
        from counterplay.policies.bots import SamplingBot

        return SamplingBot(player_id, seed, self.to_openspiel())

    def headline(self) -> str:
        verdict = (
            ""
            if self.converged
            else "; NOT CONVERGED, this is the best that was found, and it misses the tolerance"
        )
        figures = f"value {self.value:.10g}, exploitability {self.exploitability:.3g}"
        return f"{self.game.name}: {figures} ({self.method}{verdict})"

    def _strategies(self) -> list[Strategy]:
        return [Strategy(seat + 1, seat, vector) for seat, vector in enumerate(self.strategies)]
