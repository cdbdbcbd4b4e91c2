"""The methods by name, with the games that each suits."""

from functools import partial
from typing import NamedTuple

from counterplay_engine.portfolios.methods.action_bias import action_bias
from counterplay_engine.portfolios.methods.base import Build
from counterplay_engine.portfolios.methods.double_oracle import double_oracle
from counterplay_engine.portfolios.methods.epsilon_dominance import epsilon_dominance
from counterplay_engine.portfolios.methods.gct import gct, gct_clip, random_gradient
from counterplay_engine.portfolios.methods.optimal import optimal
from counterplay_engine.portfolios.methods.pure import greedy, pure
from counterplay_engine.portfolios.methods.random_mixed import random_mixed
from counterplay_engine.portfolios.methods.search import population, population_mixtures, search


class Method(NamedTuple):
    build: Build
    matrices: bool = False
    trees: bool = False
    takes_population: bool = False
    clusters: bool = False  # whether it is GCT, which keeps many vectors of a policy's length


# The two defaults also try the other methods, the quickest first, for as long as they have time.
_OPTIMAL_RIVALS = double_oracle, random_mixed, random_gradient, greedy, gct, gct_clip, pure, epsilon_dominance
_SEARCH_RIVALS = action_bias, gct, gct_clip, double_oracle, population, population_mixtures

METHODS = {
    "optimal": Method(partial(optimal, rivals=_OPTIMAL_RIVALS), matrices=True),
    "pure": Method(pure, matrices=True),
    "greedy": Method(greedy, matrices=True),
    "random_mixed": Method(random_mixed, matrices=True),
    "random_gradient": Method(random_gradient, matrices=True),
    "epsilon_dominance": Method(epsilon_dominance, matrices=True),
    "search": Method(partial(search, rivals=_SEARCH_RIVALS), trees=True, takes_population=True),
    "action_bias": Method(action_bias, trees=True),
    "population": Method(population, trees=True, takes_population=True),
    "population_mixtures": Method(population_mixtures, trees=True, takes_population=True),
    "double_oracle": Method(double_oracle, matrices=True, trees=True),
    "gct": Method(gct, matrices=True, trees=True, clusters=True),
    "gct_clip": Method(gct_clip, matrices=True, trees=True, clusters=True),
}
MATRIX_METHODS = {name: method for name, method in METHODS.items() if method.matrices}
TREE_METHODS = {name: method for name, method in METHODS.items() if method.trees}
