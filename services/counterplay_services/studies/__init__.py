"""Studies, which the Portfolios service runs."""
