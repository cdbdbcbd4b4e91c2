"""Real servers for tests and benchmarks, each on a free loopback port."""

import contextlib
import os
import socket
import subprocess
import sys
import time

import psutil
import redis


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=60, errors=()):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(*errors):
            if outcome := condition():
                return outcome
        time.sleep(0.05)
    raise AssertionError(f"still false after {seconds} s: {condition()!r}")


def command_line(*arguments, home, memory=None, **keywords):
    """`memory` caps the bytes of the command's data."""
    program = ["-m", "counterplay"]
    if memory:
        # The child sets its own limit. A `preexec_fn` would run gRPC's fork handlers, which abort now and then.
        cap = f"import resource; resource.setrlimit(resource.RLIMIT_DATA, ({memory}, {memory}))"
        program = ["-c", f"{cap}; from counterplay.cli import main; main()"]
    command = [sys.executable, *program, *map(str, arguments)]
    environment = os.environ | {"COUNTERPLAY_HOME": str(home)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=200, **keywords)


class Process:
    def __init__(self, *command, **environment):
        self.command, self.environment = list(map(str, command)), os.environ | environment
        self.start()

    def start(self):
        self.popen = subprocess.Popen(self.command, env=self.environment, stdout=subprocess.PIPE, text=True)

    def ready(self):
        line = self.popen.stdout.readline()
        assert line.startswith("ready on "), line
        return line.split()[-1]

    def descendants(self):
        return psutil.Process(self.popen.pid).children(recursive=True)

    def kill(self):
        self.popen.kill()
        self.popen.communicate()

    def stop(self):
        if self.popen.poll() is None:
            self.popen.terminate()
            self.popen.communicate(timeout=60)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()


class Stack(Process):
    """`counterplay serve`."""

    def __init__(self, home, *flags, **environment):
        self.home, self.metrics_port = home, free_port()
        ports = "--port", free_port(), "--metrics-port", self.metrics_port
        super().__init__(
            sys.executable,
            "-m",
            "counterplay",
            "serve",
            *ports,
            *flags,
            COUNTERPLAY_HOME=str(home),
            **environment,
        )
        self.address = self.ready()


class Redis(Process):
    def __init__(self, folder):
        self.url = f"redis://127.0.0.1:{(port := free_port())}"
        durable = "--appendonly", "yes", "--appendfsync", "always", "--logfile", "redis.log"
        super().__init__("redis-server", "--bind", "127.0.0.1", "--port", port, "--dir", folder, *durable)

    def start(self):
        super().start()
        with redis.Redis.from_url(self.url) as client:
            eventually(client.ping, errors=[redis.RedisError])


def role(*arguments, redis_url, artifacts, **environment):
    """One process of a deployment, as Compose starts it."""
    stores = {"COUNTERPLAY_REDIS_URL": redis_url, "COUNTERPLAY_ARTIFACTS_URL": str(artifacts)}
    return Process(sys.executable, "-m", "counterplay_services.hosting", *arguments, **stores, **environment)


def certificate(folder):
    """A self-signed certificate for 127.0.0.1, and its key."""
    cert, key = folder / "cert.pem", folder / "key.pem"
    names = "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        *names,
        "-out",
        cert,
        "-keyout",
        key,
    ]
    subprocess.run(command, check=True, capture_output=True)
    return cert, key
