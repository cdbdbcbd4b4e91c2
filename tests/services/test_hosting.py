import grpc
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

import counterplay
from counterplay_services.jobs import manager
from tests.processes import Stack, certificate, command_line, eventually

TOKEN = "a-token-for-this-test"


@pytest.mark.xdist_group("stack")
def test_health_and_reflection(stack):
    with grpc.insecure_channel(stack.address) as channel:
        names = [
            name
            for name in ProtoReflectionDescriptorDatabase(channel).get_services()
            if "counterplay" in name
        ]
        checks = health_pb2_grpc.HealthStub(channel)
        answers = [checks.Check(health_pb2.HealthCheckRequest(service=name)).status for name in names]
    assert answers == [health_pb2.HealthCheckResponse.SERVING] * 5


@pytest.mark.xdist_group("stack")
def test_the_command_line_calls_the_services(stack, remote, tmp_path):
    job_id = command_line(
        "--server", stack.address, "train", "kuhn_poker", "--detach", home=tmp_path
    ).stdout.strip()
    assert remote.job(job_id).result().exploitability.value < 1e-7


@pytest.mark.xdist_group("stack")
def test_a_second_server_is_refused_the_same_folder(stack):
    done = command_line("serve", "--port", 0, home=stack.home)
    assert (done.returncode, "another server" in done.stderr) == (2, True)


def test_exposure_takes_a_token_and_tls(tmp_path):
    done = command_line("serve", "--host", "0.0.0.0", home=tmp_path)
    assert (done.returncode, "COUNTERPLAY_TOKEN" in done.stderr) == (2, True)


def test_a_guarded_stack_keeps_its_jobs_and_stops_cleanly(tmp_path):
    cert, key = certificate(tmp_path)
    guards = {"COUNTERPLAY_TOKEN": TOKEN, "COUNTERPLAY_TLS_CERT": str(cert), "COUNTERPLAY_TLS_KEY": str(key)}
    with Stack(tmp_path, "--workers", 0, **guards) as stack:
        for token in (None, "wrong"):
            with pytest.raises(counterplay.Unauthenticated):
                counterplay.connect(stack.address, token=token, tls=cert).jobs()
        job = counterplay.connect(stack.address, token=TOKEN, tls=cert).train([[1, 0], [0, 1]])
        for stop in (stack.kill, stack.stop):
            children = stack.descendants()
            stop()
            eventually(
                lambda children=children: (
                    not any(c.is_running() and c.status() != psutil.STATUS_ZOMBIE for c in children)
                )
            )
            if stop == stack.kill:
                stack.start()
                stack.ready()
                assert job.state == "queued"
        assert stack.popen.returncode == 0


def test_a_full_queue_refuses_more(tmp_path, monkeypatch):
    monkeypatch.setattr(manager, "MAX_UNFINISHED", 1)
    with counterplay.connect(home=tmp_path) as client:
        client.train("leduc_poker", members=999)
        with pytest.raises(counterplay.QueueFull):
            client.train("rps")
