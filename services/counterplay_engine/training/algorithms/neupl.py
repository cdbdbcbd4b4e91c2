"""NeuPL (Liu et al., 2022): one network holds every member, each a response to the members before it."""

from collections.abc import Sequence
from typing import Any

from counterplay_engine.training.algorithms.base import Algorithm, Round
from counterplay_engine.training.oracles.base import LearningOracle


class NeuPl(Algorithm[LearningOracle[Any]]):
    @property
    def options(self) -> set[str]:
        return {"meta_solver", "diversity"}

    def expand(self, this: Round[LearningOracle[Any]]) -> Sequence[Any]:
        """Every member but those that the run started with is trained again, along with one more."""
        oracle, fixed = this.oracle, len(this.oracle.first_members())
        pool = [this.meta_solver(oracle.payoffs[:n, :n]) for n in range(fixed, len(oracle.payoffs) + 1)]
        members = oracle.respond_jointly(pool, this.rng)
        oracle.keep(fixed, this.rng)
        return members
