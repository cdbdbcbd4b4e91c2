"""The choices that define a training run. Their limits and help belong to the API."""

from dataclasses import dataclass

from counterplay_engine.evaluation.judges import Judge


@dataclass(frozen=True)
class Settings:
    """The defaults are those of a run with the exact oracle."""

    algorithm: str = "global"
    ablation: str = "none"
    meta_solver: str = "nash"
    members: int = 51
    candidates: int = 16
    seed: int = 0
    target: float | None = None  # stop at this PE, in the game's units


@dataclass(frozen=True)
class PpoSettings:
    steps: int | None  # the whole budget, unless the run ends by its size alone
    phase_steps: int
    diversity: float
    table_episodes: int
    judge: Judge
    exact: bool = False  # whether to measure without a judge, however long that takes
