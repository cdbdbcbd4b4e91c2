"""Named arrays as the bytes of a safetensors file."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray


def save(arrays: Mapping[str, NDArray[Any]], metadata: dict[str, str] | None = None) -> bytes:
    # safetensors copies an array's memory and ignores its strides, which would scramble a transpose or a slice.
    row_major = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    return safetensors.numpy.save(row_major, metadata)


def load(content: bytes) -> dict[str, NDArray[Any]]:
    return safetensors.numpy.load(content)
