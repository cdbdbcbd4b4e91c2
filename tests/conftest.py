import os

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run side by side
os.environ["PATH"] += ":/usr/sbin"
for name in [name for name in os.environ if name.startswith("COUNTERPLAY_")]:
    del os.environ[name]

import pytest  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402

import counterplay  # noqa: E402
from tests import processes  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def local(tmp_path_factory):
    with counterplay.connect(home=tmp_path_factory.mktemp("home")) as client:
        yield client


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    with processes.Stack(tmp_path_factory.mktemp("stack")) as running:
        yield running


@pytest.fixture(scope="session")
def remote(stack):
    with counterplay.connect(stack.address) as client:
        yield client


@pytest.fixture(
    scope="session", params=["local", pytest.param("remote", marks=pytest.mark.xdist_group("stack"))]
)
def client(request):
    return request.getfixturevalue(request.param)
