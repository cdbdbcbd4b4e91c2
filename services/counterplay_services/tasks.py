"""The registry of the kinds of work. Each loads its module on first use, so a process pays only for what it does."""

from typing import Any

from counterplay_services.storage.games import GameStore
from counterplay_services.work import Kind, Prepare, Work


def _game(request: Any, game_store: GameStore) -> Work:
    from counterplay_services.games.tasks import prepare_game

    return prepare_game(request, game_store)


def _solve(request: Any, game_store: GameStore) -> Work:
    from counterplay_services.solver.tasks import prepare_solve

    return prepare_solve(request, game_store)


def _measure(request: Any, game_store: GameStore) -> Work:
    from counterplay_services.solver.measuring import prepare_measure

    return prepare_measure(request, game_store)


def _portfolio(request: Any, game_store: GameStore) -> Work:
    from counterplay_services.portfolios.tasks import prepare_portfolio

    return prepare_portfolio(request, game_store)


def _evaluate(request: Any, game_store: GameStore) -> Work:
    from counterplay_services.portfolios.tasks import prepare_evaluate

    return prepare_evaluate(request, game_store)


def _compress(request: Any, game_store: GameStore) -> Work:
    from counterplay_services.portfolios.tasks import prepare_compress

    return prepare_compress(request, game_store)


def _study(request: Any, game_store: GameStore) -> Work:
    from counterplay_services.studies.tasks import prepare_study

    return prepare_study(request, game_store)


def _study_chunk(request: Any, game_store: GameStore) -> Work:
    from counterplay_services.studies.portfolios import prepare_study_chunk

    return prepare_study_chunk(request, game_store)


def _study_run(request: Any, game_store: GameStore) -> Work:
    from counterplay_services.studies.training import prepare_study_run

    return prepare_study_run(request, game_store)


def _train(request: Any, game_store: GameStore) -> Work:
    from counterplay_services.training.tasks import prepare_train

    return prepare_train(request, game_store)


# Keyed by the fields of the Task message.
KINDS = {
    "game": Kind("games", _game),
    "solve": Kind("solver", _solve),
    "measure": Kind("solver", _measure),
    "portfolio": Kind("portfolios", _portfolio),
    "evaluate": Kind("portfolios", _evaluate),
    "compress": Kind("portfolios", _compress),
    "study": Kind("portfolios", _study),
    "study_chunk": Kind("portfolios", _study_chunk),
    "study_run": Kind("training", _study_run),
    "train": Kind("training", _train),
}


def preparer(game_store: GameStore) -> Prepare:
    """For a worker, whose callers are remote, and may bring a result's policy to a later call."""

    def prepare(kind: str, request: Any) -> Work:
        work = KINDS[kind].prepare(request, game_store)
        return work._replace(run=lambda context: game_store.vectors.keep_policy_of(work.run(context)))

    return prepare
