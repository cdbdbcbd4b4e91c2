"""The Portfolios service."""
