"""Portfolios and their costs, in the game's own payoff units."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from counterplay.games import Game
from counterplay.presentation import bounds, plots
from counterplay.presentation.output import PathLike, Row, describe
from counterplay.results.strategies import Strategy, StrategyResult, as_policy
from counterplay.sources import Floats
from counterplay_api import arrays
from counterplay_api.v1 import results_pb2


def _cost_phrase(cost: float, utility: str, kind: str) -> str:
    advice = "; time ran out, so raise time_limit" if kind == "unfinished" else ""
    return f"{utility} cost {bounds.phrase(cost, kind)}{advice}"


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(StrategyResult):
    cost: float
    utility: str
    kind: str  # "exact", "lower_bound", "upper_bound", "unfinished" or "empirical"
    player: int  # the one who is restricted
    strategy: Floats  # the other player's, from the restricted game
    response: Floats  # the restricted player's answer in the full game, which punishes it
    game: Game = field(repr=False)
    message: results_pb2.Result = field(repr=False)

    _owners = "role"

    @classmethod
    def of(cls, result: results_pb2.Result, game: Game) -> "Evaluation":
        m = result.evaluation
        return cls(
            m.cost, m.utility, m.kind, m.player, arrays.get(m.strategy), arrays.get(m.response), game, result
        )

    def headline(self) -> str:
        return f"{self.game.name}: {_cost_phrase(self.cost, self.utility, self.kind)}"

    def _strategies(self) -> list[Strategy]:
        return [
            Strategy("strategy", 2 - self.player, self.strategy),
            Strategy("response", self.player - 1, self.response),
        ]


@dataclass(frozen=True)
class CostPoint:
    k: int
    cost: float
    lower_bound: float
    kind: str = "exact"  # that of the portfolio's cost

    def __repr__(self) -> str:
        return describe(self, "cost", self.kind)


@dataclass(frozen=True, eq=False, repr=False)
class Portfolio(StrategyResult):
    strategies: Floats  # (k, actions)
    cost: float
    lower_bound: float
    gap: float
    optimal: bool
    margin: float
    method: str
    utility: str
    kind: str
    player: int
    strategy: Floats
    response: Floats
    curve: tuple[CostPoint, ...]  # each size that was tried
    seconds: float
    game: Game = field(repr=False)
    message: results_pb2.Result = field(repr=False)

    _owners = "member"

    @classmethod
    def of(cls, result: results_pb2.Result, game: Game) -> "Portfolio":
        m, e = result.portfolio, result.portfolio.evaluation
        return cls(
            strategies=arrays.get(m.strategies),
            cost=e.cost,
            lower_bound=m.lower_bound,
            gap=e.cost - m.lower_bound,
            optimal=m.optimal,
            margin=m.margin,
            method=m.method,
            utility=e.utility,
            kind=e.kind,
            player=e.player,
            strategy=arrays.get(e.strategy),
            response=arrays.get(e.response),
            curve=tuple(CostPoint(point.k, point.cost, point.lower_bound, e.kind) for point in m.curve),
            seconds=result.seconds,
            game=game,
            message=result,
        )

    @property
    def labels(self) -> list[str]:
        """A name for each column of `strategies`."""
        return self.game.labels[self.player - 1]

    def to_openspiel(self) -> list[Any]:
        """Each member, as an OpenSpiel policy of the restricted player."""
        return [as_policy(self.game, {self.player - 1: member}) for member in self.strategies]

    def figure(self) -> Any:
        sizes = [point.k for point in self.curve]
        curves = [plots.Curve(self.method, sizes, [point.cost for point in self.curve], self.kind)]
        if any(lower_bounds := [point.lower_bound for point in self.curve]):
            curves.append(plots.Curve("lower bound", sizes, lower_bounds, dashed=True))
        y_label = bounds.qualified(f"{self.utility} cost", self.kind)
        return plots.line_chart([plots.Panel(self.game.name, "k", y_label, curves)])

    def plot(self, path: PathLike) -> None:
        """Draw cost against k."""
        plots.save(self.figure(), path)

    def headline(self) -> str:
        among = " among pure portfolios" if self.method == "pure" else ""
        verdict = (
            f"certified optimal{among}" if self.optimal else f"lower bound {self.lower_bound:.6g}{among}"
        )
        verdict = f", {verdict}" if self.optimal or self.lower_bound else ""
        cost = _cost_phrase(self.cost, self.utility, self.kind)
        return f"{self.game.name}: k = {len(self.strategies)} by {self.method}, {cost}{verdict}"

    def _strategies(self) -> list[Strategy]:
        return [Strategy(index, self.player - 1, member) for index, member in enumerate(self.strategies, 1)]

    def table(self) -> Iterator[Row]:
        """With the player, whom the actions alone may not tell, so that the file can be evaluated again."""
        rows = super().table()
        yield (*next(rows), "player")
        yield from ((*row, self.player) for row in rows)

    def curve_table(self) -> list[Row]:
        return [
            ("k", "cost", "lower_bound"),
            *((point.k, bounds.phrase(point.cost, self.kind), point.lower_bound) for point in self.curve),
        ]
