"""The entry points of a deployment's processes, which take their settings from the environment."""

import argparse
import socket
import sys

from counterplay_api import services
from counterplay_api.errors import Error
from counterplay_services.config import Config


def _service(config: Config, arguments: argparse.Namespace) -> None:
    from counterplay_services.hosting import server

    if not arguments.behind_gateway:
        config.check_exposure(arguments.host)
    stopping = server.stop_signal()
    with server.serving(
        config, arguments.names, arguments.host, arguments.port, arguments.metrics_port
    ) as port:
        print(f"ready on {server.address(arguments.host, port)}", flush=True)
        stopping.wait()


def _worker(config: Config, arguments: argparse.Namespace) -> None:
    from counterplay_services.hosting.worker import work

    work(config, arguments.queue)


def _check_service(config: Config, arguments: argparse.Namespace) -> None:
    import grpc
    from grpc_health.v1 import health_pb2, health_pb2_grpc

    checks = health_pb2_grpc.HealthStub(grpc.insecure_channel(f"127.0.0.1:{arguments.port}"))
    status = checks.Check(health_pb2.HealthCheckRequest(), timeout=3).status
    sys.exit(status != health_pb2.HealthCheckResponse.SERVING)


def _check_worker(config: Config, arguments: argparse.Namespace) -> None:
    from counterplay_services.jobs.statistics import JobStatistics
    from counterplay_services.storage.redis_records import connect

    workers = JobStatistics(connect(config.verified_redis_url())).workers()
    sys.exit(not any(alive and name.startswith(f"{socket.gethostname()}:") for _, name, alive in workers))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m counterplay_services.hosting")
    roles = parser.add_subparsers(required=True)
    service = roles.add_parser("service", help="host gRPC services")
    service.add_argument("names", nargs="+", choices=services.NAMES)
    service.add_argument("--host", default="127.0.0.1")
    service.add_argument("--metrics-port", type=int)
    service.add_argument(
        "--behind-gateway", action="store_true", help="a gateway guards this private network"
    )
    service.set_defaults(run=_service)
    worker = roles.add_parser("worker", help="run one queue's jobs")
    worker.add_argument("queue", choices=services.QUEUES)
    worker.set_defaults(run=_worker)
    check = roles.add_parser("check-service", help="exit with 0 if this host's service is healthy")
    check.set_defaults(run=_check_service)
    roles.add_parser("check-worker", help="exit with 0 if this host has a live worker").set_defaults(
        run=_check_worker
    )
    for listener in (service, check):
        listener.add_argument("--port", type=int, default=50051)
    arguments, config = parser.parse_args(), Config.from_environment()
    try:
        config.check_stores()
        arguments.run(config, arguments)
    except Error as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
