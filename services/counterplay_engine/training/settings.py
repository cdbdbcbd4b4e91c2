"""The choices that define a training run. Their defaults and limits belong to the API."""

import re
from dataclasses import dataclass

from counterplay_engine.errors import InputError


@dataclass(frozen=True)
class Settings:
    algorithm: str
    meta_solver: str
    members: int
    candidates: int
    seed: int
    target: float | None  # stop at this PE, in the game's units
    ablation: str


@dataclass(frozen=True)
class NeuralSettings:
    steps: int | None  # the whole budget, unless the run ends by its size alone
    phase_steps: int
    diversity: float
    ablation: str
    table_episodes: int
    judge: str
    judge_steps: int | None


def check_device(name: str) -> None:
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9][0-9]?))?", name):
        raise InputError(f"unknown device {name!r}; choose auto, cpu, cuda or cuda:N")
