"""Best responses, exploitability and equilibrium solvers."""
