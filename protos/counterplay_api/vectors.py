"""Policy vectors that travel by reference. A vector's id is fixed by its content."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay_api import arrays
from counterplay_api.v1 import common_pb2

REFERENCE_BYTES = 1 << 20  # a smaller vector costs less to send than to ask about


@dataclass(frozen=True, eq=False)
class Vector:
    """One seat's policy. With `positions` it is sparse, and uniform at an information set with no entry."""

    values: NDArray[Any]
    positions: NDArray[Any] | None = None

    @classmethod
    def of(cls, message: common_pb2.Vector) -> "Vector":
        positions = arrays.get(message.positions) if message.HasField("positions") else None
        return cls(arrays.get(message.values), positions)

    def put(self, message: common_pb2.Vector) -> None:
        for name, array in self.parts().items():
            arrays.put(getattr(message, name), array)

    def parts(self) -> dict[str, NDArray[Any]]:
        return {"values": self.values} | ({} if self.positions is None else {"positions": self.positions})

    @property
    def is_large(self) -> bool:
        return self.values.nbytes >= REFERENCE_BYTES

    def identify(self) -> str:
        digest = hashlib.sha256()
        for name, array in self.parts().items():
            digest.update(f"{name} {array.dtype.name} {array.shape}".encode())
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:32]
