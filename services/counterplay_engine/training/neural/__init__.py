"""The PPO oracle: simulators, networks, learning and judging, in PyTorch on any device."""
