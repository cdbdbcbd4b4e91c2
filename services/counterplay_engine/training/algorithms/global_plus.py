"""PSRO whose population is fed by a regularised self-play learner that lives across rounds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from counterplay_engine.learning.config import SelfPlayConfig
from counterplay_engine.training.algorithms.base import Algorithm, Round
from counterplay_engine.training.oracles.base import LearningOracle


@dataclass(frozen=True)
class GlobalPlus(Algorithm[LearningOracle[Any]]):
    self_play: SelfPlayConfig = field(default_factory=SelfPlayConfig)
    response_share: float = 0.05  # of the steps, for the response to the meta-strategy
    plays_self = True

    @property
    def options(self) -> set[str]:
        return {"meta_solver", "diversity"} if self.response_share else set()

    def expand(self, this: Round[LearningOracle[Any]]) -> Sequence[Any]:
        """The response to the meta-strategy always joins, so PSRO's convergence guarantee carries over."""
        oracle = this.oracle
        steps = oracle.take_phase() + oracle.take_phase()  # one for each member, as in Global PSRO
        if not self.response_share:
            return [oracle.play_self(steps, this.rng)]
        responding = max(int(self.response_share * steps), 1)
        snapshot = oracle.play_self(steps - responding, this.rng)
        return [snapshot, oracle.respond_within(responding, this.meta_strategy, this.rng)]


ABLATIONS = {
    "no_averaging": GlobalPlus(SelfPlayConfig(averaging=False)),
    "no_exploration": GlobalPlus(SelfPlayConfig(exploration=0.0)),
    "no_magnet": GlobalPlus(SelfPlayConfig(magnet=0.0)),
    "no_soap": GlobalPlus(SelfPlayConfig(soap=False)),
    "no_response": GlobalPlus(response_share=0.0),
}
