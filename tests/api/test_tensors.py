import numpy as np
import pytest

from counterplay_api import tensors

TABLE = np.arange(12.0).reshape(3, 4)
VIEWS = {
    "transposed": TABLE.T,
    "strided": TABLE[:, ::2],
    "reversed": TABLE[::-1],
    "broadcast": np.broadcast_to(TABLE[0], (2, 4)),
    "scalar": np.array(7),
    "empty": TABLE[:0],
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_an_array_is_stored_as_it_is_whatever_its_strides(view):
    np.testing.assert_array_equal(tensors.load(tensors.save({"x": view}))["x"], view, strict=True)
