"""With a rediss:// URL, the password goes only to a Redis whose certificate is trusted and bears its name."""

from types import SimpleNamespace

import pytest
import redis

from counterplay_api.errors import InvalidInput, WrongState
from counterplay_api.v1.games_pb2 import LoadGameRequest
from counterplay_api.v1.jobs_pb2 import Job
from counterplay_api.v1.stored_pb2 import JobRecord
from counterplay_services.config import Config
from counterplay_services.jobs.broker import Broker
from counterplay_services.scheduler import Scheduler
from counterplay_services.storage.games import GameStore
from counterplay_services.tasks import KINDS
from tests.processes import Process, certificate, eventually, free_port, role

PASSWORD = "a-password-for-this-test"
RECORD = JobRecord(job=Job(id="job"), queue="solver")


@pytest.fixture
def server(tmp_path):
    cert, key = certificate(tmp_path)
    port = free_port()
    tls = "--tls-port", port, "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no"
    common = "--bind", "127.0.0.1", "--port", 0, "--dir", tmp_path, "--logfile", "redis.log"
    with (
        Process("redis-server", *common, *tls, "--requirepass", PASSWORD),
        redis.Redis("127.0.0.1", port, password=PASSWORD, ssl=True, ssl_ca_certs=str(cert)) as observer,
    ):
        eventually(observer.ping, errors=[redis.RedisError])
        observer.config_resetstat()
        yield SimpleNamespace(port=port, cert=str(cert), observer=observer)


def logins(server):
    counts = server.observer.info("commandstats")
    return sum(counts.get(f"cmdstat_{command}", {"calls": 0})["calls"] for command in ("auth", "hello"))


def broker_for(server, tmp_path, host="127.0.0.1", query="", authority=""):
    url = f"rediss://:{PASSWORD}@{host}:{server.port}{query}"
    return Broker(Config(url, str(tmp_path), redis_ca=authority))


@pytest.mark.parametrize(
    ("host", "trusted"), [("127.0.0.1", False), ("localhost", True)], ids=["unknown authority", "wrong name"]
)
def test_no_client_logs_in_to_a_redis_that_it_cannot_verify(server, tmp_path, host, trusted):
    broker = broker_for(server, tmp_path, host, authority=server.cert if trusted else "")
    for connection in (broker.celery.connection_for_write(), broker.celery.connection_for_read()):
        with connection, pytest.raises(Exception, match="CERTIFICATE_VERIFY_FAILED"):
            connection.connect()
    with pytest.raises(redis.ConnectionError, match="CERTIFICATE_VERIFY_FAILED"):
        broker.redis.ping()
    assert logins(server) == 0


@pytest.mark.parametrize("where", ["setting", "url"])
def test_a_private_authority_is_trusted(server, tmp_path, where):
    given = {"authority": server.cert} if where == "setting" else {"query": f"/0?ssl_ca_certs={server.cert}"}
    broker = broker_for(server, tmp_path, **given)
    broker.send(RECORD)
    assert broker.in_flight("solver") == {"job"}
    assert logins(server) > 0


def test_a_worker_takes_messages_over_tls(server, tmp_path):
    broker = broker_for(server, tmp_path, authority=server.cert)
    scheduler = Scheduler(KINDS, GameStore(broker.jobs.artifacts), lambda: broker.jobs, embedded=False)
    job = scheduler.accept("game", LoadGameRequest(name="rps", submission={"background": True})).job
    url = f"rediss://:{PASSWORD}@127.0.0.1:{server.port}"
    with role("worker", "games", redis_url=url, artifacts=tmp_path, COUNTERPLAY_REDIS_CA=server.cert):
        result = eventually(lambda: broker.jobs.result(job.id), errors=[WrongState])
    assert result.game.actions == [3, 3]


@pytest.mark.parametrize(
    ("url", "authority", "cause"),
    [
        ("rediss://127.0.0.1?ssl_cert_reqs=requierd", "", "must be required"),
        ("rediss://127.0.0.1", "missing.pem", "cannot read"),
        ("redis://127.0.0.1", "ca.pem", "only a rediss:// URL"),
    ],
)
def test_settings_that_would_not_verify_are_refused(url, authority, cause):
    with pytest.raises(InvalidInput, match=cause):
        Config(url, redis_ca=authority).verified_redis_url()
