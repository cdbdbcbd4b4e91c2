"""SOAP (Vyas et al., 2024): Adam, in the axes along which a layer's gradients are uncorrelated.

A game's features overlap a great deal, and plain Adam spends most of its step on what they have in common.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

from counterplay_engine.learning.graphs import Scalar

_MEMORY, _AXES_MEMORY = 0.99, 0.97  # the decay of the squared gradients, and of their covariances
_FIRST_TURNS, _TURN_EVERY = (2, 3, 5, 10), 20  # in updates
_LONGEST_SIDE = 512  # turning costs the cube of a side's length, so a longer one keeps its axes
_KEEP_AXIS, _TINY = (
    1e-5,
    1e-30,
)  # added to each axis's length, relative and absolute, so that QR has full rank
_RELATIVE_EPSILON, _EPSILON = 1e-6, 1e-14  # Adam's, under the square root


class Soap:
    """For one layer: its parameters, joined by rows, make one matrix. With `turns` off, it is Adam.

    An update is `observe`, `advance` and `apply`. The first and last are the same work every time, and all state
    changes in place, so those two can be replayed as graphs.
    """

    def __init__(
        self, parts: dict[str, Tensor], momentum: float, turns: bool, precision: torch.dtype
    ) -> None:
        self._parts, self._momentum, self._precision = parts, momentum, precision
        whole = torch.cat(list(parts.values())).detach()
        self._updates, self._mean, self._square = 0, torch.zeros_like(whole), torch.zeros_like(whole)
        sides = {side: n for side, n in enumerate(whole.shape) if turns and n <= _LONGEST_SIDE}
        self._covariances = {side: whole.new_zeros(n, n) for side, n in sides.items()}
        self._axes = {side: torch.eye(n, device=whole.device) for side, n in sides.items()}
        self._quick_axes = {side: axes.to(precision) for side, axes in self._axes.items()}
        self._gradient = torch.zeros_like(whole)
        self._quick_gradient = self._gradient.to(precision) if self._axes else self._gradient

    def _cast_axes(self) -> None:
        for side, axes in self._axes.items():
            self._quick_axes[side].copy_(axes)

    def _rotated(self, matrix: Tensor, back: bool = False) -> Tensor:
        for side, axes in self._quick_axes.items():
            matrix, turn = matrix.to(self._precision), axes.T if back else axes
            matrix = matrix @ turn if side else turn.T @ matrix
        return matrix.float()

    def _turn(self) -> None:
        """One step of orthogonal iteration, which unlike an eigendecomposition reads nothing back from a GPU."""
        for side, old in self._axes.items():
            image = self._covariances[side] @ old
            lengths = (old * image).sum(0)
            image += (_KEEP_AXIS * lengths.mean() + _TINY) * old  # an axis with no gradient stays as it is
            longest_first = image[:, lengths.argsort(descending=True)]
            new = torch.linalg.qr(longest_first).Q.contiguous()
            shares = (old.T @ new).square()
            self._square.copy_(self._square @ shares if side else shares.T @ self._square)
            old.copy_(new)
        self._cast_axes()

    def _split(self, matrix: Tensor) -> Iterator[tuple[str, Tensor]]:
        return zip(self._parts, matrix.split([len(part) for part in self._parts.values()]), strict=True)

    def observe(self, gradients: dict[str, Tensor]) -> None:
        torch.cat([gradients[name] for name in self._parts], out=self._gradient)
        quick = self._quick_gradient.copy_(self._gradient)
        for side, covariance in self._covariances.items():
            covariance.lerp_((quick.T @ quick if side else quick @ quick.T).float(), 1 - _AXES_MEMORY)

    def advance(self) -> tuple[float, float]:
        """Turn the axes if that is due. Returns the new gradient's weights in the mean and the mean square."""
        self._updates += 1
        if self._updates % _TURN_EVERY == 0 or self._updates in _FIRST_TURNS:
            self._turn()
        in_mean, in_square = ((1 - decay) / (1 - decay**self._updates) for decay in (self._momentum, _MEMORY))
        return in_mean, in_square

    @torch.no_grad()
    def apply(self, rate: Scalar, in_mean: Scalar, in_square: Scalar) -> None:
        direction = self._rotated(self._quick_gradient)
        self._square.lerp_(direction.square(), in_square)
        if self._momentum:
            self._mean.lerp_(self._gradient, in_mean)
            direction = self._rotated(self._mean)
        # Rounding leaks into the axes that have no gradient, and must not be scaled up to a full step.
        floor = _RELATIVE_EPSILON * self._square.mean() + _EPSILON if self._axes else _EPSILON
        change = self._rotated(direction * (self._square + floor).rsqrt_(), back=True)
        for name, rows in self._split(change):
            if isinstance(rate, Tensor):
                self._parts[name].addcmul_(rows, rate, value=-1)
            else:
                self._parts[name].sub_(rows, alpha=rate)

    def step(self, gradients: dict[str, Tensor], rate: float) -> None:
        self.observe(gradients)
        self.apply(rate, *self.advance())

    def save(self) -> dict[str, Tensor]:
        first = next(iter(self._parts))
        saved = {f"{first}.step": torch.tensor(self._updates)}
        for key, matrix in (("exp_avg", self._mean), ("exp_avg_sq", self._square)):
            saved |= {f"{name}.{key}": rows for name, rows in self._split(matrix)}
        for side, axes in self._axes.items():
            saved |= {f"{first}.axes{side}": axes, f"{first}.covariance{side}": self._covariances[side]}
        return saved

    def restore(self, saved: dict[str, Tensor]) -> None:
        """What is missing stays as it starts, so Adam's state will do."""
        for key, tensor in self.save().items():
            tensor.copy_(saved.get(key, tensor))
        self._updates = int(saved.get(f"{next(iter(self._parts))}.step", 0))
        self._cast_axes()
