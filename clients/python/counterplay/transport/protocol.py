"""What the client needs of a transport."""

from collections.abc import Iterator
from typing import Any, Protocol

from counterplay_api.vectors import Vector


class Transport(Protocol):
    max_inline_bytes: int  # a larger matrix is loaded first, and then named by its id

    def call(self, service: str, method: str, request: Any, streamed: bool = False) -> Any:
        """A call with one response. `streamed` says that the method takes its request as a stream."""

    def stream(self, service: str, method: str, request: Any) -> Iterator[Any]: ...

    def refer(self, vector: Vector, lasting: bool) -> str:
        """An id by which a request can name the vector. Unless `lasting`, it may hold only while that lives."""

    def measure_here(self, request: Any, function: Any, batched: bool) -> Any:
        """The result of a MeasureRequest whose one member is a function of a batch, or else of a state."""

    def close(self) -> None: ...
