"""Equilibria, exploitabilities and portfolios, in the game's own payoff units."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from counterplay import plots
from counterplay.games import Game
from counterplay.output import PathLike, Presentable, Row
from counterplay.sources import Floats
from counterplay_api import arrays
from counterplay_api.v1 import results_pb2

_NEGLIGIBLE = 5e-7  # not worth printing


def as_policy(game: Game, vectors: dict[int, Floats]) -> Any:
    from counterplay.openspiel import VectorPolicy

    return VectorPolicy(game, vectors)


def _probabilities(who: Any, labels: list[str], vector: Floats) -> Iterator[Row]:
    return ((who, label, p) for label, p in zip(labels, vector.tolist(), strict=True))


class _Strategies(Presentable):
    """A result whose table lists probabilities, and which prints only those that count."""

    game: Game

    def _shown(self) -> Iterable[Row]:
        return (row for row in self.table() if isinstance(row[-1], str) or row[-1] > _NEGLIGIBLE)

    def to_dict(self) -> dict[str, Any]:
        return {"game": self.game.name, **super().to_dict(), "labels": self.labels}

    @property
    def labels(self) -> Any:
        """A name for each entry of each player's policy vector."""
        return self.game.labels


@dataclass(frozen=True)
class Exploitability:
    value: float
    kind: str  # "exact" or "estimate"
    stderr: float
    mixtures: tuple[Floats, Floats]  # each seat's least exploitable mixture of the members
    judge: str = ""
    judge_steps: int = 0

    @classmethod
    def of(cls, message: results_pb2.Exploitability) -> "Exploitability":
        mixtures = arrays.get_pair(message.mixtures)
        return cls(message.value, message.kind, message.stderr, mixtures, message.judge, message.judge_steps)

    def __str__(self) -> str:
        if self.kind == "exact":
            return f"{self.value:.6g} (exact)"
        judge = f"the {self.judge} judge, {self.judge_steps:,} steps"
        return f"{self.value:.3g} ± {self.stderr:.2g} (estimate by {judge})"


class Estimate(float):
    """A number that says, when shown, that a judge estimated it."""

    details: Exploitability

    @classmethod
    def of(cls, details: Exploitability) -> "Estimate":
        estimate = cls(details.value)
        estimate.details = details
        return estimate

    def __repr__(self) -> str:
        return str(self.details)


@dataclass(frozen=True, eq=False, repr=False)
class Equilibrium(_Strategies):
    value: float
    strategies: tuple[Floats, Floats]
    exploitability: float
    converged: bool  # False if time ran out before the tolerance was met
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
        verdict = "" if self.converged else "; NOT CONVERGED, the best found in the time limit"
        figures = f"value {self.value:.10g}, exploitability {self.exploitability:.3g}"
        return f"{self.game.name}: {figures} ({self.method}{verdict})"

    def table(self) -> Iterator[Row]:
        yield "player", "action", "probability"
        for seat, strategy in enumerate(self.strategies):
            yield from _probabilities(seat + 1, self.game.labels[seat], strategy)


def _cost_phrase(cost: float, utility: str, kind: str) -> str:
    qualifier = "" if kind == "exact" else f" ({kind.replace('_', ' ')})"
    return f"{utility} cost {cost:.6g}{qualifier}"


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(_Strategies):
    cost: float
    utility: str
    kind: str  # "exact", "lower_bound", "upper_bound" or "empirical"
    player: int  # the one who is restricted
    strategy: Floats  # the other player's, from the restricted game
    response: Floats  # the restricted player's answer in the full game, which punishes it
    game: Game = field(repr=False)
    message: results_pb2.Result = field(repr=False)

    @classmethod
    def of(cls, result: results_pb2.Result, game: Game) -> "Evaluation":
        m = result.evaluation
        return cls(
            m.cost, m.utility, m.kind, m.player, arrays.get(m.strategy), arrays.get(m.response), game, result
        )

    def headline(self) -> str:
        return f"{self.game.name}: {_cost_phrase(self.cost, self.utility, self.kind)}"

    def table(self) -> Iterator[Row]:
        yield "role", "action", "probability"
        yield from _probabilities("strategy", self.game.labels[2 - self.player], self.strategy)
        yield from _probabilities("response", self.game.labels[self.player - 1], self.response)


@dataclass(frozen=True)
class CostPoint:
    k: int
    cost: float
    lower_bound: float


@dataclass(frozen=True, eq=False, repr=False)
class Portfolio(_Strategies):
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
            curve=tuple(CostPoint(point.k, point.cost, point.lower_bound) for point in m.curve),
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

    def plot(self, path: PathLike) -> None:
        """Draw cost against k."""
        plots.save(plots.cost_curve(self), path)

    def headline(self) -> str:
        among = " among pure portfolios" if self.method == "pure" else ""
        verdict = (
            f"certified optimal{among}" if self.optimal else f"lower bound {self.lower_bound:.6g}{among}"
        )
        verdict = f", {verdict}" if self.optimal or self.lower_bound else ""
        cost = _cost_phrase(self.cost, self.utility, self.kind)
        return f"{self.game.name}: k = {len(self.strategies)} by {self.method}, {cost}{verdict}"

    def table(self) -> Iterator[Row]:
        yield "member", "action", "probability"
        for index, member in enumerate(self.strategies, 1):
            yield from _probabilities(index, self.labels, member)

    def curve_table(self) -> list[Row]:
        return [
            ("k", "cost", "lower_bound"),
            *((point.k, point.cost, point.lower_bound) for point in self.curve),
        ]
