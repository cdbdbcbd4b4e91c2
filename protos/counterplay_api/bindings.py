"""Each service's generated gRPC code. It is apart from `services` because embedded mode does not load gRPC."""

from collections.abc import Callable
from typing import Any, NamedTuple

import grpc

from counterplay_api.v1 import (
    games_pb2_grpc,
    jobs_pb2_grpc,
    portfolios_pb2_grpc,
    solver_pb2_grpc,
    training_pb2_grpc,
)


class Binding(NamedTuple):
    stub: Callable[[grpc.Channel], Any]
    add_to_server: Callable[[Any, grpc.Server], None]


BINDINGS = {
    "games": Binding(games_pb2_grpc.GamesServiceStub, games_pb2_grpc.add_GamesServiceServicer_to_server),
    "solver": Binding(solver_pb2_grpc.SolverServiceStub, solver_pb2_grpc.add_SolverServiceServicer_to_server),
    "portfolios": Binding(
        portfolios_pb2_grpc.PortfoliosServiceStub, portfolios_pb2_grpc.add_PortfoliosServiceServicer_to_server
    ),
    "training": Binding(
        training_pb2_grpc.TrainingServiceStub, training_pb2_grpc.add_TrainingServiceServicer_to_server
    ),
    "jobs": Binding(jobs_pb2_grpc.JobsServiceStub, jobs_pb2_grpc.add_JobsServiceServicer_to_server),
}
