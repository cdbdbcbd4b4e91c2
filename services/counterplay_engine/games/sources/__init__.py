"""Games by name: generators, and OpenSpiel's games."""
