import os

import pytest


@pytest.fixture(params=range(int(os.environ.get("TEST_SEEDS", "1"))), ids="seed{}".format)
def seed(request):
    """For tests of learning, which must hold on any seed. TEST_SEEDS=10 tries each on ten."""
    return request.param
