"""The result of a study."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, field, fields
from typing import NamedTuple

from counterplay.games import Game
from counterplay.presentation import plots
from counterplay.presentation.output import PathLike, Presentable, Row
from counterplay_api.v1 import results_pb2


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


class Mean(NamedTuple):
    panel: str
    x: float
    method: str
    mean: float
    stderr: float  # NaN with one seed
    seeds: int


@dataclass(frozen=True, eq=False, repr=False)
class Study(Presentable):
    observations: tuple[Observation, ...]
    x_label: str
    value_label: str
    seconds: float  # summed over the chunks
    message: results_pb2.Result = field(repr=False)

    @classmethod
    def of(cls, result: results_pb2.Result, game: Game) -> "Study":
        names, m = [entry.name for entry in fields(Observation)], result.study
        rows = tuple(Observation(*(getattr(row, name) for name in names)) for row in m.observations)
        return cls(rows, m.x_label, m.value_label, result.seconds, result)

    def means(self) -> list[Mean]:
        """The mean over seeds, with its standard error, for each panel, x and method."""
        groups = defaultdict(list)
        for row in self.observations:
            groups[row.panel, row.x, row.method].append(row.value)
        return [
            Mean(
                *key,
                statistics.fmean(v),
                statistics.stdev(v) / len(v) ** 0.5 if len(v) > 1 else math.nan,
                len(v),
            )
            for key, v in groups.items()
        ]

    def plot(self, path: PathLike) -> None:
        plots.save(plots.study_panels(self), path)

    def headline(self) -> str:
        count = f"{len(self.observations):,} measurements of {self.value_label}"
        return f"{count}; the means at each panel's last {self.x_label}:"

    def table(self) -> Iterator[Row]:
        renamed = {"x": self.x_label if self.x_label != "k" else "x", "value": self.value_label}
        yield [renamed.get(entry.name, entry.name) for entry in fields(Observation)]
        yield from map(astuple, self.observations)

    def _shown(self) -> Iterable[Row]:
        last = {(mean.panel, mean.method): mean for mean in self.means()}
        return [("panel", self.x_label, "method", self.value_label, "stderr", "seeds"), *last.values()]
