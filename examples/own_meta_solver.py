"""A meta-solver of your own, in embedded mode: Nash, with a little weight on every member."""

import counterplay
from counterplay_engine.training.meta_solvers import META_SOLVERS, nash


def smoothed_nash(payoffs):
    """From the payoff table to each seat's mixture of the members."""
    return tuple(0.9 * mixture + 0.1 / len(mixture) for mixture in nash(payoffs))


META_SOLVERS["smoothed"] = smoothed_nash

with counterplay.connect() as client:
    for name in ("nash", "smoothed"):
        population = client.train("leduc_poker", algorithm="psro", meta_solver=name, members=31).result()
        print(name, population.exploitability)
