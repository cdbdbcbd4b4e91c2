"""Putting a servicer on the wire: the token, status codes, chunked responses and call metrics."""

import contextlib
import hmac
import logging
import time
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import grpc

from counterplay_api import services, streams
from counterplay_api.bindings import BINDINGS
from counterplay_api.errors import ComputationFailed, Error, Unauthenticated
from counterplay_services.errors import translated
from counterplay_services.monitoring.metrics import RPC_SECONDS, RPCS

_MAX_STATUS_BYTES = 2000  # the text travels in a header, which gRPC caps at 8 KiB after escaping
log = logging.getLogger(__name__)


def _check_token(token: str, context: grpc.ServicerContext) -> None:
    given = str(dict(context.invocation_metadata()).get("authorization", ""))
    if not hmac.compare_digest(given.encode(), f"Bearer {token}".encode()):
        raise Unauthenticated("the token is missing or wrong; set COUNTERPLAY_TOKEN to the server's")


def _handler(service: str, method: Any, function: Callable[[Any], Any], token: str) -> Callable[..., Any]:
    seconds, successes = RPC_SECONDS.labels(service, method.name), RPCS.labels(service, method.name, "OK")

    @contextlib.contextmanager
    def answering(context: grpc.ServicerContext) -> Iterator[None]:
        began = time.perf_counter()
        try:
            if token:
                _check_token(token, context)
            with translated():
                yield
            successes.inc()
        except grpc.RpcError:
            raise  # the caller went away in mid-upload
        except Exception as error:
            if not isinstance(error, Error):
                log.exception("%s failed", method.name)
            known = error if isinstance(error, Error) else ComputationFailed("the server failed; see its log")
            RPCS.labels(service, method.name, known.code).inc()
            text = str(known).encode()[:_MAX_STATUS_BYTES].decode(errors="ignore")
            context.abort(grpc.StatusCode[known.code], text)
        finally:
            seconds.observe(time.perf_counter() - began)

    def unary(request: Any, context: grpc.ServicerContext) -> Any:
        with answering(context):
            return function(request)

    def streaming(request: Any, context: grpc.ServicerContext) -> Iterator[Any]:
        with answering(context):
            for response in function(request):
                yield from streams.split(response)

    return streaming if method.server_streaming else unary


def add(server: grpc.Server, name: str, servicer: Any, token: str) -> None:
    methods = services.DESCRIPTORS[name].methods
    handlers = {
        method.name: _handler(name, method, getattr(servicer, method.name), token) for method in methods
    }
    BINDINGS[name].add_to_server(SimpleNamespace(**handlers), server)
