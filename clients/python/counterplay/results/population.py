"""The result of a training run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from counterplay.games import Game
from counterplay.policies.networks import Mixture, Network, unpack
from counterplay.presentation import bounds, plots
from counterplay.presentation.output import PathLike, Presentable, Row, describe
from counterplay.results.exploitability import Exploitability
from counterplay.results.strategies import as_policy
from counterplay.sources import Floats
from counterplay_api import arrays, options
from counterplay_api.errors import InvalidInput
from counterplay_api.v1 import results_pb2
from counterplay_api.vectors import Vector

_SHOWN_POINTS = 5  # a printed curve has about this many, evenly spaced
_LOG_FLOOR = 1e-6  # a curve that falls below this has reached 0, which a log scale cannot show


@dataclass(frozen=True)
class Point:
    """A run after one round."""

    members: int
    steps: int
    seconds: float
    exploitability: float
    stderr: float  # 0 where the exploitability is exact
    judge_steps: int  # likewise
    bound: str = ""  # "lower_bound" or "upper_bound", where the exploitability is a certified one

    @classmethod
    def of(cls, message: results_pb2.Point) -> "Point":
        return cls(*(getattr(message, entry.name) for entry in fields(cls)))

    @property
    def kind(self) -> str:
        return "estimate" if self.judge_steps else self.bound or "exact"

    def __repr__(self) -> str:
        return describe(self, "exploitability", self.kind)


class _Seat:
    def __init__(self, message: results_pb2.Policies) -> None:
        self.start, self._column, self._value = map(
            arrays.get, (message.start, message.column, message.value)
        )
        self._widths = arrays.get(message.widths).astype(np.int64)

    def sparse(self, member: int) -> Vector:
        entries = slice(self.start[member], self.start[member + 1])
        return Vector(self._value[entries], self._column[entries])

    def policy(self, member: int) -> Floats:
        entries, policy = slice(self.start[member], self.start[member + 1]), np.zeros(self._widths.sum())
        policy[self._column[entries]] = self._value[entries]
        unreached = np.add.reduceat(policy, self._widths.cumsum() - self._widths) == 0
        return np.asarray(policy + np.repeat(unreached / self._widths, self._widths))


class Members(Sequence[tuple[Floats, Floats]]):
    """Each member's pair of policy vectors, unpacked when it is asked for."""

    def __init__(self, message: results_pb2.Population) -> None:
        self._seats = _Seat(message.first_members), _Seat(message.second_members)

    def __len__(self) -> int:
        return len(self._seats[0].start) - 1

    def sparse(self, member: int) -> tuple[Vector, Vector]:
        return self._seats[0].sparse(member), self._seats[1].sparse(member)

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[member] for member in chosen]
        return self._seats[0].policy(chosen), self._seats[1].policy(chosen)


@dataclass(frozen=True, eq=False, repr=False)
class Population(Presentable):
    exploitability: Exploitability
    meta_exploitability: float | None  # that of the meta-solver's mixture
    curve: tuple[Point, ...]
    payoffs: Floats  # (members, members): the row's payoff in the first seat against the column
    algorithm: str
    oracle: str
    device: str
    table_episodes: int  # played for a sampled payoff table, apart from the steps
    table_stderr: float  # the most that one of its entries can have
    members: Sequence[tuple[Floats, Floats]] = field(repr=False)  # empty where such tables would be too large
    networks: tuple[Network, ...] = field(repr=False)  # the members, from the ppo oracle
    policy: tuple[Floats, Floats] | None = field(
        repr=False
    )  # the least exploitable mixture, if the tree fits
    game: Game = field(repr=False)
    message: results_pb2.Result = field(repr=False)

    @classmethod
    def of(cls, result: results_pb2.Result, game: Game) -> "Population":
        m = result.population
        return cls(
            exploitability=Exploitability.of(m.exploitability),
            meta_exploitability=options.given(m, "meta_exploitability"),
            curve=tuple(map(Point.of, m.curve)),
            payoffs=arrays.get(m.payoffs),
            algorithm=m.algorithm,
            oracle=m.oracle,
            device=m.device,
            table_episodes=m.table_episodes,
            table_stderr=m.table_stderr,
            members=Members(m) if m.HasField("first_members") else (),
            networks=unpack(m.networks),
            policy=arrays.get_pair(m.policy) if m.HasField("policy") else None,
            game=game,
            message=result,
        )

    def to_openspiel(self) -> Any:
        """The least exploitable mixture, as an OpenSpiel policy."""
        if self.policy is None:
            return self.mix(dict(enumerate(self.exploitability.mixtures)))
        return as_policy(self.game, dict(enumerate(self.policy)))

    def mix(self, weights: dict[int, Floats]) -> Any:
        """The OpenSpiel policy that plays like drawing a network, by these weights for each seat (0 or 1)."""
        from counterplay.policies.openspiel import MixturePolicy

        if not self.networks:
            raise InvalidInput("this population has no networks; its portfolios are policies already")
        return MixturePolicy(self.game, Mixture(self.networks, weights))

    def to_bot(self, player_id: int, seed: int | None = None) -> Any:
        """An OpenSpiel bot for seat 0 or 1, which plays the least exploitable mixture."""
        from counterplay.policies.bots import SamplingBot

        return SamplingBot(player_id, seed, self.to_openspiel())

    def plot(self, path: PathLike) -> None:
        """Draw population exploitability against the steps of learning, or else the members."""
        plots.save(training_chart({self.algorithm: self}, "steps" if self.networks else "members"), path)

    def to_dict(self) -> dict[str, Any]:
        return {"game": self.game.name, **super().to_dict()}

    def headline(self) -> str:
        sampled = (
            f"; {self.table_episodes:,} more episodes filled the payoff table" if self.table_episodes else ""
        )
        figure = str(self.exploitability)
        if not figure.startswith(bounds.NO_EXPLOIT):
            figure = f"population exploitability {figure}"
        return (
            f"{self.game.name}: {figure} with {len(self.payoffs)} "
            f"members, by {self.algorithm} with the {self.oracle} oracle on {self.device} in "
            f"{self.curve[-1].seconds:.3g} s{sampled}"
        )

    def table(self) -> Iterator[Row]:
        columns = [*(entry.name for entry in fields(Point) if entry.name != "bound"), "kind"]
        yield columns
        for point in self.curve:
            yield [getattr(point, column) for column in columns]

    def _shown(self) -> Iterable[Row]:
        estimated = self.exploitability.kind == "estimate"
        yield [
            "members",
            "steps",
            "seconds",
            "exploitability",
            *(["stderr", "judge_steps"] if estimated else []),
        ]
        spacing, last = max(len(self.curve) // _SHOWN_POINTS, 1), len(self.curve) - 1
        for point in self.curve[last % spacing :: spacing]:
            row = [point.members, point.steps, point.seconds, bounds.phrase(point.exploitability, point.kind)]
            yield [*row, point.stderr, point.judge_steps] if estimated else row


def training_chart(runs: Mapping[str, Population], x: str) -> Any:
    """PE against `x`, a field of Point, with a curve for each named run."""
    curves = [
        plots.Curve(
            name,
            [getattr(point, x) for point in run.curve],
            [point.exploitability for point in run.curve],
            bounds.kind_of_mean(point.kind for point in run.curve),
        )
        for name, run in runs.items()
    ]
    kinds = {curve.kind for curve in curves}
    y_label = bounds.qualified("population exploitability", kinds.pop() if len(kinds) == 1 else "")
    title = ", ".join(sorted({run.game.name for run in runs.values()}))
    log_scale = min(min(curve.y) for curve in curves) > _LOG_FLOOR
    return plots.line_chart([plots.Panel(title, x, y_label, curves, log_scale)])
