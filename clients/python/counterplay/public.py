"""The names that `import counterplay` offers."""

from counterplay.client import Client, connect
from counterplay.games import Game, Infoset
from counterplay.jobs import Job, Progress
from counterplay.policies.batched import BatchedPolicy
from counterplay.policies.networks import Network
from counterplay.policies.responders import Responder
from counterplay.reports import report
from counterplay.results.decoding import load
from counterplay.results.equilibrium import Equilibrium
from counterplay.results.exploitability import Exploitability
from counterplay.results.population import Point, Population
from counterplay.results.portfolio import CostPoint, Evaluation, Portfolio
from counterplay.results.study import Observation, Study
from counterplay_api.errors import (
    ComputationFailed,
    DamagedData,
    Error,
    InvalidInput,
    JobStopped,
    LimitExceeded,
    NotFound,
    QueueFull,
    Timeout,
    Unauthenticated,
    Unavailable,
    WrongState,
)

__all__ = [
    "BatchedPolicy",
    "Client",
    "ComputationFailed",
    "CostPoint",
    "DamagedData",
    "Equilibrium",
    "Error",
    "Evaluation",
    "Exploitability",
    "Game",
    "Infoset",
    "InvalidInput",
    "Job",
    "JobStopped",
    "LimitExceeded",
    "Network",
    "NotFound",
    "Observation",
    "Point",
    "Population",
    "Portfolio",
    "Progress",
    "QueueFull",
    "Responder",
    "Study",
    "Timeout",
    "Unauthenticated",
    "Unavailable",
    "WrongState",
    "connect",
    "load",
    "report",
]
