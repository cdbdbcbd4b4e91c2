"""One process that hosts some of the gRPC services, with health checks, reflection and metrics."""

import contextlib
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import prometheus_client
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from counterplay_api import services, streams
from counterplay_api.errors import InvalidInput
from counterplay_services import warm
from counterplay_services.config import Config
from counterplay_services.hosting import handlers
from counterplay_services.jobs.broker import Broker
from counterplay_services.jobs.reaper import keep_reaping
from counterplay_services.monitoring.metrics import JobMetrics
from counterplay_services.scheduler import Scheduler
from counterplay_services.servicers import SERVICERS
from counterplay_services.storage.games import GameStore
from counterplay_services.tasks import KINDS

_THREADS = 512  # each open watch holds one
_GRACE_SECONDS = 3


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def stop_signal() -> threading.Event:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    return stopping


def _bind(server: grpc.Server, config: Config, where: str) -> int:
    try:
        if not config.tls_cert:
            return server.add_insecure_port(where)
        pair = Path(config.tls_key).read_bytes(), Path(config.tls_cert).read_bytes()
        return server.add_secure_port(where, grpc.ssl_server_credentials([pair]))
    except RuntimeError:
        raise InvalidInput(
            f"cannot listen on {where}: the port is taken, or the TLS files are wrong"
        ) from None


@contextlib.contextmanager
def serving(
    config: Config, names: Sequence[str], host: str, port: int, metrics_port: int | None
) -> Iterator[int]:
    """Serve until the block ends, then let calls in progress finish. Yields the port."""
    options = [*streams.CHANNEL_OPTIONS, ("grpc.so_reuseport", 0)]
    server = grpc.server(ThreadPoolExecutor(_THREADS), options=options)
    port = _bind(server, config, address(host, port))
    broker, stopping = Broker(config), threading.Event()
    scheduler = Scheduler(KINDS, GameStore(broker.jobs.artifacts), lambda: broker.jobs, embedded=False)
    checks = health.HealthServicer()
    full_names = [services.DESCRIPTORS[name].full_name for name in names]
    for name, full_name in zip(names, full_names, strict=True):
        handlers.add(server, name, SERVICERS[name](scheduler), config.token)
        checks.set(full_name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    # Reflection lists every service, as the gateway offers them all.
    everything = [descriptor.full_name for descriptor in services.DESCRIPTORS.values()]
    reflection.enable_server_reflection([*everything, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    warm.warm(*{"solver", "portfolios"}.intersection(names))  # these answer small work themselves
    if "jobs" in names:
        prometheus_client.REGISTRY.register(JobMetrics(broker))
        threading.Thread(target=keep_reaping, args=(broker, stopping), daemon=True).start()
    if metrics_port is not None:
        # Metrics carry no token, so they leave this machine only inside a private network.
        metrics_host = "127.0.0.1" if config.tls_cert else host
        try:
            prometheus_client.start_http_server(metrics_port, metrics_host)
        except OSError as error:
            raise InvalidInput(f"cannot serve metrics on port {metrics_port}: {error.strerror}") from None
    server.start()
    try:
        yield port
    finally:
        stopping.set()
        checks.enter_graceful_shutdown()
        server.stop(_GRACE_SECONDS).wait()
