"""The learners' settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PpoConfig:
    hidden: tuple[int, ...] = (64, 64)  # the widths of the hidden layers
    learning_rate: float = 1e-2
    entropy: float = 0.02  # against advantages that are measured in standard deviations of the return
    momentum: float = 0.9
    soap: bool = True  # or else Adam
    clip: float = 0.3
    gae_lambda: float = 0.6
    value_weight: float = 0.5
    minibatch: int = 2048
    least_updates: int = 6  # a batch that makes fewer minibatches is passed over again


@dataclass(frozen=True)
class SelfPlayConfig:
    exploration: float = 0.25  # the learning side's share of uniform play
    magnet: float = 0.05  # the weight of the KL divergence from the moving average
    averaging: bool = True  # whether a snapshot is that average, or the latest weights
    soap: bool = True  # or else Adam
