"""Setting up a training run with each oracle."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.errors import choose
from counterplay_engine.games.game import Game
from counterplay_engine.named_arrays import Arrays
from counterplay_engine.policies.base import Policy
from counterplay_engine.training import algorithms
from counterplay_engine.training.loop import Run
from counterplay_engine.training.oracles.exact import FIRST_MEMBERS, ExactOracle
from counterplay_engine.training.settings import PpoSettings, Settings

if TYPE_CHECKING:
    import torch

    from counterplay_engine.training.oracles.ppo import PpoOracle


class ExactRun(Run[ExactOracle]):
    def __init__(self, game: Game, settings: Settings, first: Sequence[Policy] | str = "uniform") -> None:
        """`first` are the members to start from, or the name of one."""
        if isinstance(first, str):
            policies = [choose("initial member", first, FIRST_MEMBERS)(game.form)]
        else:
            policies = [member.tabulate(game).policies for member in first]
        algorithm = algorithms.find_general(settings.algorithm, settings.ablation)
        super().__init__(ExactOracle(game.form, policies), algorithm, settings, game.units)

    def restore(self, arrays: Arrays) -> None:
        """A checkpoint in other units keeps its members, which are measured afresh."""
        super().restore(arrays)
        if np.isnan(arrays["units"]).any():  # not recorded; units used to span the outliers too
            stale = self.oracle.plans.form.payoffs.has_outliers
        else:
            stale = arrays["units"].tolist() != [self.units.centre, self.units.scale]
        if stale:
            measurements = self.oracle.measure_afresh()
            self.measurement = measurements[-1]
            self.curve = [
                point._replace(exploitability=measurements[point.members - 1].value * self.units.scale)
                for point in self.curve
            ]


def ppo_run(
    game: Game,
    settings: Settings,
    ppo: PpoSettings,
    first: Sequence[Policy],
    device: "torch.device",
    clock: Clock,
) -> "Run[PpoOracle]":
    """With no `first` members, it starts from uniform play."""
    from counterplay_engine.training.oracles.ppo import PpoOracle

    algorithm = algorithms.find(settings.algorithm, settings.ablation)
    oracle = PpoOracle(game, ppo, algorithm.self_play, first, settings.seed, device, clock)
    return Run(oracle, algorithm, settings, game.units)
