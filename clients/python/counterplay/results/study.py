"""The result of a study."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field, fields
from typing import Any, NamedTuple

from counterplay.games import Game
from counterplay.presentation import bounds, plots
from counterplay.presentation.output import PathLike, Presentable, Row, describe
from counterplay_api.v1 import results_pb2

_TRAINING_AXES = ("steps", "members")


@dataclass(frozen=True)
class Observation:
    panel: str
    game: str
    method: str
    seed: int
    x: float
    k: int
    value: float
    lower_bound: float
    seconds: float
    stderr: float  # not 0 where the value is an estimate
    kind: str  # that of the value; empty for a cost that was stored in format 1
    axis: str  # what x counts: "n", "k", "steps" or "members"

    @classmethod
    def of(cls, message: results_pb2.Observation, study: results_pb2.Study) -> "Observation":
        row = {entry.name: getattr(message, entry.name) for entry in fields(cls)}
        # Format 1 has one axis for a whole study, and tells an estimate only by its standard error.
        row["axis"] = message.axis or study.x_label
        if not message.kind and row["axis"] in _TRAINING_AXES:
            row["kind"] = "estimate" if message.stderr else "exact"
        return cls(**row)

    def __repr__(self) -> str:
        return describe(self, "value", self.kind)


class Mean(NamedTuple):
    panel: str
    x: float
    method: str
    mean: float
    stderr: float  # NaN with one seed
    seeds: int


@dataclass(frozen=True, repr=False)
class _Series:
    """One method's observations in one panel, along one axis."""

    panel: str
    axis: str
    method: str
    rows: Sequence[Observation]

    @property
    def kind(self) -> str:
        return bounds.kind_of_mean(row.kind for row in self.rows)

    def _by_x(self) -> Iterator[tuple[float, list[float]]]:
        values = defaultdict(list)
        for row in self.rows:
            values[row.x].append(row.value)
        yield from values.items()

    def _by_round(self) -> Iterator[tuple[float, list[float]]]:
        """Seeds end a round at slightly different steps, so each round is placed at their mean.

        A run that has ended, as at its target, goes on counting with its final value. Leaving it out would make the
        later means those of the worse seeds.
        """
        runs = defaultdict(list)
        for row in sorted(self.rows, key=lambda row: row.x):
            runs[row.game, row.seed].append(row)
        for index in range(max(map(len, runs.values()))):
            x = statistics.fmean(run[index].x for run in runs.values() if index < len(run))
            yield x, [run[min(index, len(run) - 1)].value for run in runs.values()]

    def means(self) -> list[Mean]:
        found = []
        for x, values in self._by_round() if self.axis in _TRAINING_AXES else self._by_x():
            stderr = statistics.stdev(values) / math.sqrt(len(values)) if len(values) > 1 else math.nan
            found.append(Mean(self.panel, x, self.method, statistics.fmean(values), stderr, len(values)))
        return found

    def curve(self) -> plots.Curve:
        means = self.means()
        x, y, errors = [m.x for m in means], [m.mean for m in means], [m.stderr for m in means]
        return plots.Curve(self.method, x, y, self.kind, errors)


@dataclass(frozen=True, eq=False, repr=False)
class Study(Presentable):
    observations: tuple[Observation, ...]
    x_label: str  # the observations' axis, or "x" if they have several
    value_label: str
    seconds: float  # summed over the chunks
    message: results_pb2.Result = field(repr=False)

    @classmethod
    def of(cls, result: results_pb2.Result, game: Game) -> "Study":
        message = result.study
        rows = tuple(Observation.of(row, message) for row in message.observations)
        value_label = message.value_label.replace("(estimate)", "(at least)")  # as format 1 has it
        return cls(rows, message.x_label, value_label, result.seconds, result)

    def _series(self) -> list[_Series]:
        groups = defaultdict(list)
        for row in self.observations:
            groups[row.panel, row.axis, row.method].append(row)
        return [_Series(*key, rows) for key, rows in groups.items()]

    def means(self) -> list[Mean]:
        """The mean over seeds, with its standard error, for each panel, method, and x or round of training.

        A panel that has two axes, such as steps and members, comes as two, each named with its axis.
        """
        all_series, found = self._series(), list[Mean]()
        axes = defaultdict(set)
        for series in all_series:
            axes[series.panel].add(series.axis)
        for series in all_series:
            panel = f"{series.panel}, by {series.axis}" if len(axes[series.panel]) > 1 else series.panel
            found += [mean._replace(panel=panel) for mean in series.means()]
        return sorted(found, key=lambda mean: (mean.panel, mean.x))

    def figure(self) -> Any:
        curves = defaultdict(list)
        for series in self._series():
            curves[series.panel, series.axis].append(series.curve())
        y_label = f"mean {self.value_label} ± standard error"
        return plots.line_chart(
            [plots.Panel(title, axis, y_label, drawn) for (title, axis), drawn in curves.items()]
        )

    def plot(self, path: PathLike) -> None:
        plots.save(self.figure(), path)

    def headline(self) -> str:
        return f"{len(self.observations):,} measurements of {self.value_label}; each method's last mean:"

    def table(self) -> Iterator[Row]:
        # There is a column named k already.
        renamed = {"x": self.x_label if self.x_label != "k" else "x", "value": self.value_label}
        yield [renamed.get(entry.name, entry.name) for entry in fields(Observation)]
        yield from map(astuple, self.observations)

    def _shown(self) -> Iterable[Row]:
        yield "panel", "at", "method", self.value_label, "stderr", "seeds"
        for series in self._series():
            last = series.means()[-1]
            place, mean = f"{series.axis} = {last.x:,.0f}", bounds.phrase(last.mean, series.kind)
            yield series.panel, place, series.method, mean, last.stderr, last.seeds
