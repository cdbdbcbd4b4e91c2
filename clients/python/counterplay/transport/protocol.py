"""What the client needs of a transport."""

from collections.abc import Iterator
from typing import Any, Protocol


class Transport(Protocol):
    max_inline_bytes: int  # a larger matrix is loaded first, and then named by its id

    def call(self, service: str, method: str, request: Any, streamed: bool = False) -> Any:
        """A call with one response. `streamed` says that the method takes its request as a stream."""

    def stream(self, service: str, method: str, request: Any) -> Iterator[Any]: ...

    def judge_here(self, request: Any, ask: Any) -> Any:
        """The result of a MeasureRequest whose one member is the Python function `ask`."""

    def close(self) -> None: ...
