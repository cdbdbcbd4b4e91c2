"""The gRPC transport. Every call is safe to repeat, so one that cannot get through is tried again."""

import ipaddress
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import grpc

from counterplay_api import errors, streams
from counterplay_api.bindings import BINDINGS
from counterplay_api.v1.solver_pb2 import FindVectorRequest, PutVectorRequest
from counterplay_api.vectors import Vector

T = TypeVar("T")

_FIRST_CONTACT_SECONDS = 3.0  # short, so that a wrong address is soon reported
_OUTAGE_SECONDS = 120.0  # services that have answered once are taken to be restarting
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.1, 1.0
_STREAM_SECONDS = 180.0  # a watch ends sooner by itself, so one that lasts this long has a dead connection
_OPTIONS = [
    *streams.CHANNEL_OPTIONS,
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
]
# A server that shuts down cancels its streams.
_TRANSIENT = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED, grpc.StatusCode.DEADLINE_EXCEEDED)
# A gateway whose service dies resets the stream, or ends it with no status. Only gRPC's message tells of it.
_UNEXPLAINED = (grpc.StatusCode.INTERNAL, grpc.StatusCode.UNKNOWN)
_SIGNS_OF_A_CUT = ("RST_STREAM", "Stream removed")


def _is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Remote:
    max_inline_bytes = 1 << 20

    def __init__(self, address: str, token: str | None, tls: bool | str | os.PathLike[str] | None) -> None:
        token = token or os.environ.get("COUNTERPLAY_TOKEN")
        if tls is None:
            tls = os.environ.get("COUNTERPLAY_TLS_CA") or bool(token and not _is_loopback(address))
        if token and not tls and not _is_loopback(address):
            raise errors.InvalidInput(f"a token is not sent to {address} without TLS")
        try:
            authority = Path(tls).read_bytes() if not isinstance(tls, bool) else None
        except OSError as error:
            raise errors.InvalidInput(f"cannot read the TLS certificate {tls}: {error.strerror}") from None
        self._channel = (
            grpc.secure_channel(address, grpc.ssl_channel_credentials(authority), _OPTIONS)
            if tls
            else grpc.insecure_channel(address, _OPTIONS)
        )
        self._address, self._patience = address, _FIRST_CONTACT_SECONDS
        self._metadata = [("authorization", f"Bearer {token}")] if token else None
        self._stubs = {name: binding.stub(self._channel) for name, binding in BINDINGS.items()}

    def _error(self, error: Any) -> errors.Error:
        cut = error.code() in _UNEXPLAINED and any(
            sign in (error.details() or "") for sign in _SIGNS_OF_A_CUT
        )
        if error.code() in _TRANSIENT or cut:
            return errors.Unavailable(f"cannot reach the services at {self._address}: {error.details()}")
        return errors.from_code(error.code().name, error.details())

    def _retrying(self, attempt: Callable[[], T]) -> T:
        give_up, pause = None, _FIRST_PAUSE_SECONDS
        while True:
            try:
                answer = attempt()
            except grpc.RpcError as failure:
                error = self._error(failure)
                give_up = give_up or time.monotonic() + self._patience
                if not isinstance(error, errors.Unavailable) or time.monotonic() > give_up:
                    raise error from None
                time.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
            else:
                self._patience = _OUTAGE_SECONDS
                return answer

    def call(self, service: str, method: str, request: Any, streamed: bool = False) -> Any:
        send = getattr(self._stubs[service], method)
        return self._retrying(
            lambda: send(streams.split(request) if streamed else request, metadata=self._metadata)
        )

    def stream(self, service: str, method: str, request: Any) -> Iterator[Any]:
        send = getattr(self._stubs[service], method)
        if method != "WatchJob":  # pieces of one message, which is of no use in part
            yield self._retrying(lambda: streams.merge(send(request, metadata=self._metadata)))
            return

        def begin() -> tuple[Any, Any]:
            responses = send(request, metadata=self._metadata, timeout=_STREAM_SECONDS)
            return next(responses), responses

        first, rest = self._retrying(begin)
        try:
            yield first
            yield from rest
        except grpc.RpcError as failure:
            # After a transient failure the stream just ends, and the watcher asks again from where it was.
            if not isinstance(error := self._error(failure), errors.Unavailable):
                raise error from None
        finally:
            rest.cancel()

    def refer(self, vector: Vector, lasting: bool) -> str:
        held = self.call("solver", "FindVector", FindVectorRequest(id=vector.identify()))
        if not held.id:
            request = PutVectorRequest()
            vector.put(request.vector)
            held = self.call("solver", "PutVector", request, streamed=True)
        return str(held.id)

    def measure_here(self, request: Any, function: Any, batched: bool) -> Any:
        raise errors.InvalidInput(
            "a Python policy cannot be sent to the services; measure it with an embedded client, "
            "from counterplay.connect(), or bring it as a counterplay.Network"
        )

    def close(self) -> None:
        self._channel.close()
