"""A test of learning must hold on any seed. It runs on one, and TEST_SEEDS=10 tries it on ten."""

import os

import pytest

any_seed = pytest.mark.parametrize("seed", range(int(os.environ.get("TEST_SEEDS", "1"))), ids="seed{}".format)
