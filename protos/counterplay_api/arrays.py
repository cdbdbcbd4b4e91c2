"""NumPy arrays in messages."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay_api.errors import InvalidInput
from counterplay_api.v1.common_pb2 import Array, Pair

_DTYPES = {
    name: np.dtype(name).newbyteorder("<") for name in ("float64", "float32", "int64", "uint32", "uint8")
}
_MAX_DIMENSIONS = 8  # more than any array here has, and fewer than NumPy allows
_NAMES = {np.dtype(name): name for name in _DTYPES}


def put(message: Array, array: NDArray[Any]) -> None:
    """Fill a message in place, which spares a large array the copy that assigning a message makes."""
    message.dtype = name = _NAMES[array.dtype]
    message.shape.extend(array.shape)
    message.chunks.append(array.astype(_DTYPES[name], copy=False).tobytes())


def put_pair(message: Pair, arrays: tuple[NDArray[Any], NDArray[Any]]) -> None:
    put(message.first, arrays[0])
    put(message.second, arrays[1])


def get(message: Array) -> NDArray[Any]:
    """A read-only array."""
    # Slicing a repeated field is several times quicker than iterating over it.
    data, dtype, shape = b"".join(message.chunks[:]), _DTYPES.get(message.dtype), tuple(message.shape[:])
    if (
        dtype is None
        or len(shape) > _MAX_DIMENSIONS
        or min(shape, default=0) < 0
        or math.prod(shape) * dtype.itemsize != len(data)
    ):
        raise InvalidInput(
            f"an array's {len(data)} bytes do not fit its shape {shape} and type {message.dtype!r}"
        )
    return np.frombuffer(data, dtype).reshape(shape)


def get_pair(message: Pair) -> tuple[NDArray[Any], NDArray[Any]]:
    return get(message.first), get(message.second)
