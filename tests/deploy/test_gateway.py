"""The gateway's own start script, with a real nginx in front of five separate services."""

import contextlib
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import counterplay
from counterplay_api.services import NAMES
from tests.processes import Process, Redis, certificate, free_port, role

START = Path(__file__).parents[2] / "deploy/gateway/start.sh"
TOKEN = "a-token-for-this-test"


@pytest.mark.parametrize(("token", "tls"), [("", False), (TOKEN, False), ("", True), ("short", True)])
def test_exposure_is_refused_without_a_token_and_tls(tmp_path, token, tls):
    if tls:
        certificate(tmp_path)
    settings = {
        "COUNTERPLAY_BIND": "0.0.0.0",
        "COUNTERPLAY_TOKEN": token,
        "GATEWAY_TLS_FOLDER": str(tmp_path),
    }
    settings |= {"GATEWAY_WORK_FOLDER": str(tmp_path), "GATEWAY_LISTEN": f"127.0.0.1:{free_port()}"}
    done = subprocess.run(
        ["sh", START], env=os.environ | settings, capture_output=True, text=True, timeout=10
    )
    assert (done.returncode, "exposes" in done.stderr) == (2, True)


def test_calls_reach_each_service(tmp_path):
    with contextlib.ExitStack() as running:
        stores = {
            "redis_url": running.enter_context(Redis(tmp_path)).url,
            "artifacts": tmp_path / "artifacts",
        }
        services = {
            name: running.enter_context(
                role("service", name, "--port", free_port(), **stores, COUNTERPLAY_TOKEN=TOKEN)
            )
            for name in NAMES
        }
        running.enter_context(role("worker", "training", **stores))
        settings = {f"GATEWAY_{name.upper()}": service.ready() for name, service in services.items()}
        settings |= {"GATEWAY_TLS_FOLDER": str(tmp_path), "GATEWAY_WORK_FOLDER": str(tmp_path)}
        for secure in (False, True):
            address, tls = f"127.0.0.1:{free_port()}", secure and certificate(tmp_path)[0]
            with Process("sh", START, **settings, GATEWAY_LISTEN=address):
                client = counterplay.connect(address, token=TOKEN, tls=tls)
                large = np.random.default_rng(0).uniform(size=(1000, 1000))
                assert np.array_equal(client.game(large).payoffs, large)
                assert client.solve(np.eye(2)).value == pytest.approx(0.5)
                assert client.evaluate(np.eye(2), [[1, 0]]).cost == pytest.approx(0.5)
                with pytest.raises(counterplay.Unauthenticated):
                    counterplay.connect(address, tls=tls).jobs()
                job = client.train(np.eye(9), algorithm="psro", members=200)
                points = job.watch()
                if secure:
                    next(points)
                    services["jobs"].kill()
                    services["jobs"].start()
                assert [point.members for point in points] == list(range(1 + secure, 201))
