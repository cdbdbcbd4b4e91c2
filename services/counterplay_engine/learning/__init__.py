"""Learning from episodes: rollouts, PPO, self-play and optimisers. Only `config` and `devices` load no torch."""
