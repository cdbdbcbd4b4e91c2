"""The services by their short names. Each but the Jobs service has a queue of the same name."""

from typing import Any

from counterplay_api.v1 import games_pb2, jobs_pb2, portfolios_pb2, solver_pb2, training_pb2

DESCRIPTORS: dict[str, Any] = {
    "games": games_pb2.DESCRIPTOR.services_by_name["GamesService"],
    "solver": solver_pb2.DESCRIPTOR.services_by_name["SolverService"],
    "portfolios": portfolios_pb2.DESCRIPTOR.services_by_name["PortfoliosService"],
    "training": training_pb2.DESCRIPTOR.services_by_name["TrainingService"],
    "jobs": jobs_pb2.DESCRIPTOR.services_by_name["JobsService"],
}
NAMES = tuple(DESCRIPTORS)
QUEUES = tuple(name for name in NAMES if name != "jobs")
