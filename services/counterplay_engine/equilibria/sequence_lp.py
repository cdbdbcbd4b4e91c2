"""The sequence-form linear program, whose solution and dual are the two players' equilibrium plans."""

from collections.abc import Callable
from typing import Any

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import lp
from counterplay_engine.games.sequence_form.form import Profile, SequenceForm
from counterplay_engine.games.sequence_form.treeplex import Treeplex


def flow_matrix(treeplex: Treeplex) -> Any:
    """(infosets + 1, sequences): a vector is a plan when it is nonnegative and this maps it to (1, 0, …)."""
    from scipy import sparse

    infosets = np.arange(1, treeplex.parent.size + 1)
    rows = np.concatenate([[0], np.repeat(infosets, treeplex.widths), infosets])
    columns = np.concatenate([np.arange(treeplex.sequences), treeplex.parent])
    signs = np.concatenate([np.ones(treeplex.sequences), -np.ones(infosets.size)])
    return sparse.csr_array((signs, (rows, columns)))


def program(own: Treeplex, other: Treeplex, other_payoffs: Any) -> lp.Program:
    """Maximise the guarantee. The variables are the plan, then the value of each of the opponent's sets.

    The first rows are the opponent's sequences, and their duals are the opponent's plan.
    """
    from scipy import sparse

    own_flow, other_flow = flow_matrix(own), flow_matrix(other)
    values = other_flow.shape[0]
    root = np.eye(1, own_flow.shape[0])[0]
    return lp.Program(
        objective=np.eye(1, own.sequences + values, own.sequences)[0],
        matrix=sparse.block_array([[other_payoffs, other_flow.T], [own_flow, None]], format="csr"),
        row_lower=np.concatenate([np.full(other.sequences, -np.inf), root]),
        row_upper=np.concatenate([np.zeros(other.sequences), root]),
        lower=np.concatenate([np.zeros(own.sequences), np.full(values, -np.inf)]),
        upper=np.full(own.sequences + values, np.inf),
    )


def solve(form: SequenceForm, clock: Clock, accept: Callable[[Profile], bool]) -> None:
    """Offer equilibria to `accept`, the caller's own check, until it takes one."""
    first, second = form.treeplexes

    def accept_solution(solution: lp.Solution) -> bool:
        return accept(form.policies((solution.primal[: first.sequences], solution.dual[: second.sequences])))

    lp.maximise(program(first, second, form.to_scipy(1)), clock, accept=accept_solution)
