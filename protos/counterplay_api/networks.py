"""Networks' named parameters in messages. They travel as one array, which a stream can cut anywhere."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay_api import arrays
from counterplay_api.errors import InvalidInput
from counterplay_api.v1.common_pb2 import Networks

MLP = "mlp"


def put(message: Networks, architecture: str, parameters: Mapping[str, NDArray[Any]]) -> None:
    """Each parameter is (members, seats, ...)."""
    leading = {array.shape[:2] for array in parameters.values()}
    if len(leading) != 1 or (shape := leading.pop())[1:] != (2,):
        raise InvalidInput("a network needs weights that each have a first dimension of 2, for the seat")
    message.architecture = architecture
    for name, array in parameters.items():
        message.parameters.add(name=name, shape=array.shape[2:])
    flat = [array.reshape(*shape, math.prod(array.shape[2:])) for array in parameters.values()]
    arrays.put(message.values, np.concatenate(flat, axis=2, dtype=np.float32))


def count(message: Networks) -> int:
    return int(message.values.shape[0]) if message.values.shape else 0


def get(message: Networks) -> dict[str, NDArray[Any]]:
    """Read-only parameters, each (members, seats, ...)."""
    values, sizes = arrays.get(message.values), [math.prod(entry.shape) for entry in message.parameters]
    well_formed = all(
        len(entry.shape) <= 8 and min(entry.shape, default=1) > 0 for entry in message.parameters
    )
    distinct = len({entry.name for entry in message.parameters}) == len(sizes)
    if not (sizes and well_formed and distinct) or values.shape[1:] != (2, sum(sizes)):
        raise InvalidInput(
            f"the networks' values have shape {values.shape}, which does not fit their parameters; each needs "
            f"its own name, and a shape with no 0"
        )
    parts = np.split(values, np.cumsum(sizes)[:-1], axis=2)
    return {
        entry.name: part.reshape(len(values), 2, *entry.shape)
        for entry, part in zip(message.parameters, parts, strict=True)
    }
