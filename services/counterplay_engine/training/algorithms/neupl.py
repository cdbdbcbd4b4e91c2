"""NeuPL (Liu et al., 2022): one network holds every member, each a response to the members before it."""

from collections.abc import Sequence
from typing import Any

from counterplay_engine.training.algorithms.round import Round


def neupl(this: Round) -> Sequence[Any]:
    oracle = this.neural
    sizes = range(oracle.fixed, len(oracle.payoffs) + 1)
    members = oracle.respond([this.meta_solver(oracle.payoffs[:n, :n]) for n in sizes], this.rng, whole=True)
    oracle.keep(oracle.fixed, this.rng)
    return members
