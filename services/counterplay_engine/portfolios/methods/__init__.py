"""Ways to construct a portfolio in a matrix game."""

from functools import partial

from counterplay_engine.portfolios.methods.baselines import double_oracle, random_mixed
from counterplay_engine.portfolios.methods.epsilon_dominance import epsilon_dominance
from counterplay_engine.portfolios.methods.gct import gct, gct_clip, random_gradient
from counterplay_engine.portfolios.methods.optimal import optimal
from counterplay_engine.portfolios.methods.pure import greedy, pure
from counterplay_engine.portfolios.problem import Method

# The quickest come first: where `optimal` finds no certificate, it tries them in this order.
_RIVALS: dict[str, Method] = {
    "double_oracle": double_oracle,
    "random_mixed": random_mixed,
    "random_gradient": random_gradient,
    "greedy": greedy,
    "gct": gct,
    "gct_clip": gct_clip,
    "pure": pure,
    "epsilon_dominance": epsilon_dominance,
}
METHODS: dict[str, Method] = {"optimal": partial(optimal, rivals=_RIVALS.values()), **_RIVALS}
