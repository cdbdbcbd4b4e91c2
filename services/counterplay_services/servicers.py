"""The registry of the servicers. Each loads its module on first use, as the kinds of work do."""

from collections.abc import Callable

from counterplay_services.scheduler import Scheduler


def _games(scheduler: Scheduler) -> object:
    from counterplay_services.games.servicer import GamesServicer

    return GamesServicer(scheduler)


def _solver(scheduler: Scheduler) -> object:
    from counterplay_services.solver.servicer import SolverServicer

    return SolverServicer(scheduler)


def _portfolios(scheduler: Scheduler) -> object:
    from counterplay_services.portfolios.servicer import PortfoliosServicer

    return PortfoliosServicer(scheduler)


def _training(scheduler: Scheduler) -> object:
    from counterplay_services.training.servicer import TrainingServicer

    return TrainingServicer(scheduler)


def _jobs(scheduler: Scheduler) -> object:
    from counterplay_services.jobs.servicer import JobsServicer

    return JobsServicer(scheduler.jobs, scheduler.prepare)


SERVICERS: dict[str, Callable[[Scheduler], object]] = {
    "games": _games,
    "solver": _solver,
    "portfolios": _portfolios,
    "training": _training,
    "jobs": _jobs,
}
