import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from counterplay_engine.learning.soap import Soap


@given(seed=st.integers(0, 1000), momentum=st.sampled_from([0.0, 0.9]), rows=st.integers(1, 6))
def test_without_turning_it_is_torchs_adam(seed, momentum, rows):
    generator = torch.Generator().manual_seed(seed)
    ours = {"w": torch.zeros(rows, 3), "b": torch.zeros(1, 3)}
    theirs = {name: part.clone() for name, part in ours.items()}
    soap = Soap(ours, momentum, False, torch.float32)
    adam = torch.optim.Adam(theirs.values(), 0.01, (momentum, 0.99), 1e-7)
    for _ in range(25):
        for part in theirs.values():
            part.grad = torch.randn(part.shape, generator=generator)
        soap.step({name: part.grad for name, part in theirs.items()}, 0.01)
        adam.step()
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)


def _excess_loss(turns, precision, features=20):
    """Of a regression on overlapping features, over that of least squares, as a share of the loss at the start."""
    generator = torch.Generator().manual_seed(0)
    x = torch.randn(200, features, generator=generator) + 5 * torch.randn(200, 1, generator=generator)
    x[:, 0] = 0  # a feature that never fires
    truth = torch.randn(features, 4, generator=generator)
    y, w = x @ (truth - truth[1:].mean(0)), torch.zeros(features, 4)
    soap = Soap({"w": w}, 0.9, turns, precision)
    for update in range(200):
        soap.step({"w": x.T @ (x @ w - y) / 200}, 0.05 * (1 - update / 200))
    assert w[0].abs().max() < 0.1
    return float((x @ w - y).square().mean() / y.square().mean())


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
def test_turning_solves_a_regression_on_overlapping_features_sooner(precision):
    assert _excess_loss(True, precision) < min(_excess_loss(False, precision) / 10, 0.01)
