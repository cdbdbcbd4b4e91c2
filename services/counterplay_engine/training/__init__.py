"""The PSRO loop, with its meta-solvers, oracles and expansion rules."""
