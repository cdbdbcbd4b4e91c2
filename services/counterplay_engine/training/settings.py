"""The choices that define a training run. Their defaults and limits belong to the API."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    algorithm: str
    meta_solver: str
    members: int
    candidates: int
    seed: int
    target: float | None  # stop at this PE, in the game's units
