"""Ways to construct a portfolio in a tree."""

from functools import partial

from counterplay_engine.portfolios.methods.gct import gct, gct_clip
from counterplay_engine.portfolios.trees.baselines import action_bias, double_oracle
from counterplay_engine.portfolios.trees.problem import TreeMethod
from counterplay_engine.portfolios.trees.search import population, population_mixtures, search

# The quickest come first, as `search` tries them in this order for as long as it has time.
_RIVALS: dict[str, TreeMethod] = {
    "action_bias": action_bias,
    "gct": gct,
    "gct_clip": gct_clip,
    "double_oracle": double_oracle,
    "population": population,
    "population_mixtures": population_mixtures,
}
METHODS: dict[str, TreeMethod] = {"search": partial(search, rivals=_RIVALS.values()), **_RIVALS}
