"""The populations that portfolios in trees are made from."""

import numpy as np

from counterplay_api import arrays
from counterplay_api.v1 import results_pb2
from counterplay_api.v1.common_pb2 import Members
from counterplay_api.v1.training_pb2 import TrainRequest
from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.hull import Hull
from counterplay_engine.games.sequence_form.rows import Rows
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.kernel import Floats
from counterplay_engine.portfolios.trees.problem import Trained
from counterplay_engine.training import loop
from counterplay_engine.training.exact import ExactOracle
from counterplay_services.solver import members
from counterplay_services.training import options as training_options


def policies_of(population: results_pb2.Population, game: TreeGame, seat: int) -> Floats:
    if not population.HasField("first_members"):
        return np.array(
            [pair[seat] for pair in members.as_vectors(Members(networks=population.networks), game)]
        )
    stored = (population.first_members, population.second_members)[seat]
    rows = Rows(*map(arrays.get, (stored.start, stored.column, stored.value)))
    return np.asarray(rows.to_scipy(game.form.treeplexes[seat].sequences - 1).toarray())


def trained(game: TreeGame, seat: int, given: Floats | None, seed: int, clock: Clock) -> Trained:
    """The given policies or, without any, those of a default training run."""
    form = game.form
    if given is None:
        request, oracle = TrainRequest(seed=seed), ExactOracle(form, [form.uniform()])
        training_options.complete(request, game)
        for _ in loop.Run(oracle, training_options.settings(request), game.units).rounds():
            if clock.expired(note="training a population"):
                break
        stack, hull = oracle.population.plans[seat], oracle.population.hulls[seat]
        plans = np.array([stack[member] for member in range(len(stack))])
    else:
        plans, hull = (
            np.array([form.treeplexes[seat].plan(p) for p in given]),
            Hull(form.treeplexes[1 - seat]),
        )
        hull.extend(form.gradient(1 - seat, plan) for plan in plans)
    return Trained(plans, hull.optimum.mixture)
