"""Global PSRO (arXiv 2605.28273): expand the population so as to lower its exploitability (PE) the most.

A round has two phases. Exploration trains a response to each of K mixtures. Selection evaluates the population
with each of these candidates added, and keeps the one that leaves the lowest PE, along with the response that
its evaluation found.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from counterplay_engine.games.sequence_form.form import SEATS, Profile
from counterplay_engine.kernel import Floats
from counterplay_engine.training.algorithms.base import Algorithm, Round
from counterplay_engine.training.oracles.base import Estimates, Expansions, Oracle


def regularised_scores(found: Estimates) -> Floats:
    """Estimated PE, with a penalty for a responder that is weak against the mixture from before.

    A weak responder makes its candidate look good. The less the mixture leans on the candidate, the more it is
    the old one, against which the best of all the responders shows what could have been earned.
    """
    shortfall = found.against_incumbent.max() - found.against_incumbent
    return np.asarray(found.exploitabilities + (1 - found.candidate_weights) * shortfall)


@dataclass(frozen=True)
class GlobalPsro(Algorithm[Oracle[Any]]):
    explores: bool = True  # whether there are mixtures besides the meta-strategy
    neighbourhood: float | None = None  # draws go only this share of the way from the meta-strategy
    selects: bool = True  # or else a random candidate joins
    regularised: bool = True  # whether estimates of PE are
    exact_pe: bool = False  # whether exact PE stands in for the estimates

    @property
    def options(self) -> set[str]:
        return {"meta_solver", "diversity", "candidates"} if self.explores else {"meta_solver", "diversity"}

    def expand(self, this: Round[Oracle[Any]]) -> Sequence[Any]:
        # Exploration.
        candidates = this.oracle.respond_to_each(self.mixtures(this), this.rng)

        # Selection. PE is a sum over the seats, so each seat takes its own best candidate.
        if not self.selects:
            candidates = [candidates[int(this.rng.integers(len(candidates)))]]
        expansions = this.oracle.evaluate(candidates, this.rng)
        first, second = (self.best_candidate(expansions, seat) for seat in SEATS)
        winner, response = expansions.choose(first, second)
        return [winner, response]

    def mixtures(self, this: Round[Oracle[Any]]) -> list[Profile]:
        """The meta-strategy, the least exploitable mixture, and K - 2 uniform draws from the simplex.

        The meta-strategy comes first, so that it wins ties and its convergence guarantee carries over.
        """
        base, count = this.meta_strategy, this.candidates if self.explores else 1
        draws = this.rng.dirichlet(np.ones(len(base[0])), (max(count - 2, 0), len(SEATS)))
        if self.neighbourhood is not None:
            draws = base + self.neighbourhood * (draws - base)
        return [base, this.oracle.least_exploitable(), *((first, second) for first, second in draws)][:count]

    def best_candidate(self, expansions: Expansions[Any], seat: int) -> int:
        found = expansions.estimates(seat)
        if found is None or self.exact_pe:
            return expansions.exactly_best(seat)
        return int((regularised_scores(found) if self.regularised else found.exploitabilities).argmin())


# The paper's ablations. The last two change how estimates are used, so they need an oracle that learns.
ABLATIONS = {
    "exploitation_only": GlobalPsro(explores=False),
    "random_selection": GlobalPsro(selects=False),
    "neighbour_search": GlobalPsro(neighbourhood=0.1),
}
ESTIMATION_ABLATIONS = {
    "no_regularisation": GlobalPsro(regularised=False),
    "exact_pe": GlobalPsro(exact_pe=True),
}
