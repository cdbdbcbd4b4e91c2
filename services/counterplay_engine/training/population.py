"""A population of tabular policies, with its exact payoff table and exploitability."""

import numpy as np

from counterplay_engine.games.archive import Arrays, nest, unnest
from counterplay_engine.games.form import SEATS, Profile, SequenceForm
from counterplay_engine.games.rows import Rows, RowStack
from counterplay_engine.training.hull import Hull, least_exploitable
from counterplay_engine.training.oracle import Measurement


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
        size = len(self.payoffs)
        grown = np.empty((size + 1, size + 1))
        grown[:size, :size] = self.payoffs
        grown[size] = self.hulls[1].gradients.times(plans[0])
        grown[:, size] = -self.hulls[0].gradients.times(plans[1])
        self.payoffs = grown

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

    def save(self) -> Arrays:
        arrays: Arrays = {"payoffs": self.payoffs}
        for seat in SEATS:
            arrays |= nest(f"plans{seat}", self.plans[seat].rows._asdict())
            arrays |= nest(f"hull{seat}", self.hulls[seat].save())
        return arrays

    def restore(self, arrays: Arrays) -> None:
        self.payoffs = arrays["payoffs"]
        for seat, plans in enumerate(self.plans):
            plans.replace(**unnest(f"plans{seat}", arrays))
            gradients = (self.form.gradient(1 - seat, plans[member]) for member in range(len(plans)))
            self.hulls[seat].restore(gradients, unnest(f"hull{seat}", arrays))
