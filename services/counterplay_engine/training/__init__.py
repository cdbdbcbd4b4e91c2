"""The PSRO loop, with its oracles, algorithms and meta-solvers."""
