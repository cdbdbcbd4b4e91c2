"""A population of tabular policies, with its exact payoff table and exploitability."""

from collections.abc import Iterable

import numpy as np

from counterplay_engine.evaluation.cutting_planes import GAP
from counterplay_engine.evaluation.hull import Hull, Optimum, least_exploitable
from counterplay_engine.evaluation.measurement import Measurement
from counterplay_engine.games.sequence_form.form import SEATS, Profile, SequenceForm
from counterplay_engine.games.sequence_form.rows import Rows, RowStack
from counterplay_engine.kernel import Floats
from counterplay_engine.named_arrays import Arrays, nest, unnest

_TIE = 10 * GAP


def bordered(payoffs: Floats, row: Floats, column: Floats) -> Floats:
    """The table with one more member."""
    grown = np.pad(payoffs, (0, 1))
    grown[-1], grown[:, -1] = row, column
    return grown


class Population:
    def __init__(self, form: SequenceForm) -> None:
        self.form = form
        self.plans = [RowStack(treeplex.sequences) for treeplex in form.treeplexes]
        self.hulls = [Hull(form.treeplexes[1 - seat]) for seat in SEATS]
        self.payoffs = np.empty((0, 0))

    def add(self, plans: Profile) -> None:
        for seat, plan in enumerate(plans):
            self.plans[seat].push(plan)
            self.hulls[seat].extend([self.form.gradient(1 - seat, plan)])
        row, column = self.hulls[1].gradients.times(plans[0]), -self.hulls[0].gradients.times(plans[1])
        self.payoffs = bordered(self.payoffs, row, column)

    def best_addition(self, seat: int, plans: Iterable[Floats]) -> tuple[int, Optimum]:
        """Which of the seat's plans would raise its guarantee most, the earliest on a tie, and to what."""
        hull, gradients = self.hulls[seat], (self.form.gradient(1 - seat, plan) for plan in plans)
        winner, best = 0, hull.optimum_with(next(gradients), -np.inf)
        for index, gradient in enumerate(gradients, 1):
            optimum = hull.optimum_with(gradient, best.guarantee + _TIE)
            if optimum.guarantee > best.guarantee + _TIE:
                winner, best = index, optimum
        return winner, best

    def measure(self) -> Measurement:
        return least_exploitable(self.hulls)

    def mix(self, mixtures: Profile) -> Profile:
        """The policies that play like drawing a member once for each episode."""
        return self.form.policies((self.plans[0].mix(mixtures[0]), self.plans[1].mix(mixtures[1])))

    def policies(self, seat: int) -> Rows:
        """The members' policies, with no entries at the information sets that they never reach."""
        treeplex, plans = self.form.treeplexes[seat], self.plans[seat]
        stack = RowStack(treeplex.sequences - 1)
        for member in range(len(plans)):
            plan = plans[member]
            stack.push(treeplex.policy(plan) * (plan[1:] > 0))
        return stack.rows

    def save(self, plans: bool = True) -> Arrays:
        arrays: Arrays = {"payoffs": self.payoffs}
        for seat in SEATS:
            arrays |= nest(f"plans{seat}", self.plans[seat].rows._asdict()) if plans else {}
            arrays |= nest(f"hull{seat}", self.hulls[seat].save())
        return arrays

    def restore(self, arrays: Arrays, members: Iterable[Profile] = ()) -> None:
        """`members` are the plans, if they were not saved."""
        self.payoffs = arrays["payoffs"]
        for member in members:
            for seat in SEATS:
                self.plans[seat].push(member[seat])
        for seat, plans in enumerate(self.plans):
            if saved := unnest(f"plans{seat}", arrays):
                plans.replace(**saved)
            gradients = (self.form.gradient(1 - seat, plans[member]) for member in range(len(plans)))
            self.hulls[seat].restore(gradients, unnest(f"hull{seat}", arrays))
