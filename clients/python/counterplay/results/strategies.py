"""What the results that list probabilities share."""

import contextlib
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np

from counterplay.games import Game
from counterplay.presentation.output import Presentable, Row
from counterplay.sources import Floats
from counterplay_api.errors import Error

_NEGLIGIBLE = 5e-7  # not worth printing


def as_policy(game: Game, vectors: dict[int, Floats]) -> Any:
    from counterplay.policies.openspiel import NativePolicy, VectorPolicy

    return NativePolicy(game, vectors) if game.kind == "native" else VectorPolicy(game, vectors)


class Strategy(NamedTuple):
    owner: str | int  # what the table calls it
    seat: int
    vector: Floats


class StrategyResult(Presentable):
    """A result whose table lists probabilities, and which prints only those that count."""

    game: Game
    _owners: ClassVar[str]  # the heading of the table's first column

    def _strategies(self) -> list[Strategy]:
        raise NotImplementedError

    def table(self) -> Iterator[Row]:
        return self._probabilities()

    def _probabilities(self) -> Iterator[Row]:
        yield self._owners, "action", "probability"
        for owner, seat, vector in self._strategies():
            for label, probability in zip(self.game.labels[seat], vector.tolist(), strict=True):
                yield owner, label, probability

    def _shown(self) -> Iterator[Row]:
        if self.game.kind != "native":
            yield from (
                row for row in self._probabilities() if isinstance(row[-1], str) or row[-1] > _NEGLIGIBLE
            )
            return
        yield self._owners, "action", "probability"
        with contextlib.suppress(Error):  # without services to name the sets, the figures still print
            for owner, seat, vector in self._strategies():
                for position in map(int, np.flatnonzero(vector > _NEGLIGIBLE)):
                    infoset = self.game.infoset(seat, position)
                    yield owner, infoset.label(position - infoset.start), float(vector[position])

    def to_dict(self) -> dict[str, Any]:
        labels = [] if self.game.kind == "native" else self.labels
        return {"game": self.game.name, **super().to_dict(), "labels": labels}

    @property
    def labels(self) -> Any:
        """A name for each entry of each player's policy vector."""
        return self.game.labels
