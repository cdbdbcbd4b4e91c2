"""What the results that list probabilities share."""

from collections.abc import Iterable, Iterator
from typing import Any

from counterplay.games import Game
from counterplay.presentation.output import Presentable, Row
from counterplay.sources import Floats

_NEGLIGIBLE = 5e-7  # not worth printing


def as_policy(game: Game, vectors: dict[int, Floats]) -> Any:
    from counterplay.policies.openspiel import VectorPolicy

    return VectorPolicy(game, vectors)


def probability_rows(who: Any, labels: list[str], vector: Floats) -> Iterator[Row]:
    return ((who, label, p) for label, p in zip(labels, vector.tolist(), strict=True))


class StrategyResult(Presentable):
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
