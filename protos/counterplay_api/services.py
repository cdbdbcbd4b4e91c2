"""The services by their short names, which are also the names of their modules and queues."""

import importlib
from typing import Any

NAMES = ("games", "solver", "portfolios", "training", "jobs")
QUEUES = NAMES[:-1]


def descriptor(name: str) -> Any:
    module = importlib.import_module(f"counterplay_api.v1.{name}_pb2")
    return module.DESCRIPTOR.services_by_name[f"{name.title()}Service"]


def generated(name: str, pattern: str) -> Any:
    """A name from the service's gRPC stubs; {} in `pattern` stands for the service's own name."""
    module = importlib.import_module(f"counterplay_api.v1.{name}_pb2_grpc")
    return getattr(module, pattern.format(descriptor(name).name))
