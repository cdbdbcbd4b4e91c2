import subprocess
import sys

from counterplay_api import services
from counterplay_api.bindings import BINDINGS
from counterplay_api.v1.stored_pb2 import Task
from counterplay_services.servicers import SERVICERS
from counterplay_services.tasks import KINDS


def test_every_task_and_service_is_registered():
    assert set(KINDS) == set(Task.DESCRIPTOR.fields_by_name)
    assert {kind.queue for kind in KINDS.values()} == set(services.QUEUES)
    assert set(SERVICERS) == set(BINDINGS) == set(services.NAMES)


def test_connecting_loads_no_work_and_no_heavy_library(tmp_path):
    program = "import sys, counterplay; counterplay.connect(home=sys.argv[1]); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True).split())
    assert "counterplay_services.tasks" in loaded
    assert not loaded & {"celery", "grpc", "numba", "ortools", "torch", "counterplay_services.solver"}
