"""A problem without its outliers, in which the methods build their portfolios.

Its forbidden moves are dropped where that is safe, and the outliers that remain are cut off. A portfolio's cost
is still measured on the true payoffs.
"""

import itertools
from dataclasses import replace

import numpy as np

from counterplay_engine.games.sequence_form import forbidden
from counterplay_engine.games.sequence_form.form import SEATS
from counterplay_engine.kernel import Bools, Floats
from counterplay_engine.portfolios.methods.base import Construction
from counterplay_engine.portfolios.problem import Problem

_CLIP = 32.0  # times the equilibrium's stake: large enough to be avoided, and small enough to keep precision


def _undominated(own_payoffs: Floats, safe: Bools, opponent_safe: Bools) -> Bools:
    """A flag for each action: false if it is forbidden and a safe one beats it against all safe replies."""
    table = own_payoffs[:, opponent_safe]
    kept = safe.copy()
    for action in np.flatnonzero(~safe):
        kept[action] = not (table[safe] > table[action]).all(axis=1).any()
    return kept


def _kept_sequences(problem: Problem) -> forbidden.Allowed:
    form = problem.form
    safe = [forbidden.safe_sequences(form, seat) for seat in SEATS]
    plans = form.plans(problem.equilibrium.policies)
    kept = [safe[seat] | (plans[seat] > 0) for seat in SEATS]
    if problem.is_matrix:
        rows = _undominated(problem.payoffs, kept[0][1:], kept[1][1:])
        columns = _undominated(-problem.payoffs.T, kept[1][1:], rows)
        kept = [np.append(True, rows), np.append(True, columns)]
    return kept[0], kept[1]


class OrdinaryProblem:
    def __init__(self, original: Problem, keep_moves: bool = False) -> None:
        """With `keep_moves`, the restricted player loses none, as the members of a population may play any."""
        self.problem, self._factor, self._bounds_hold = original, 1.0, True
        self._subgame: forbidden.Subgame | None = None
        if not original.form.payoffs.has_outliers:
            return
        free, restricted = _kept_sequences(original)
        self._subgame = forbidden.Subgame.of(original.form, (free, restricted | keep_moves))
        form = self._subgame.form
        if form.payoffs.has_outliers:
            largest = float(np.abs(form.explicit_rows()[0].value).max())
            self._factor = min(largest, _CLIP * original.stake)
            self._bounds_hold = self._factor == largest
            form = forbidden.clipped(form, self._factor, self._factor)
        flags = self._subgame.allowed[1][1:]
        self.problem = replace(
            original,
            form=form,
            scale=original.scale * self._factor,
            action_labels=lambda: list(itertools.compress(original.action_labels(), flags)),
        )

    @property
    def precision(self) -> float:
        """How many times coarser its tolerances are than the original's."""
        return self._factor

    def in_original(self, built: Construction) -> Construction:
        if self._subgame is None:
            return built
        portfolio = np.array([self._subgame.whole_policy(1, policy) for policy in built.portfolio])
        bound = built.lower_bound * self._factor if self._bounds_hold else 0.0
        return Construction(portfolio, bound, built.margin * self._factor)
