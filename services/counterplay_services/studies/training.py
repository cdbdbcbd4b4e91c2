"""Studies that compare training algorithms over games and seeds. Each run is a job of its own."""

from counterplay_api import options
from counterplay_api.v1.portfolios_pb2 import RunStudyRequest
from counterplay_api.v1.results_pb2 import Result, Study
from counterplay_api.v1.stored_pb2 import StudyRun, Trial
from counterplay_api.v1.training_pb2 import TrainRequest
from counterplay_engine.games.sources import spec as specs
from counterplay_services.games.tasks import load_named
from counterplay_services.storage.games import GameStore
from counterplay_services.training import options as training_options
from counterplay_services.training import tasks as training
from counterplay_services.work import Context, Work

_MARKS = 8


def run_of(trial: Trial, algorithm: str, study: RunStudyRequest) -> StudyRun:
    name, arguments = specs.parse(algorithm)
    request = TrainRequest(algorithm=name, seed=trial.seed)
    options.fill(request, {key: options.given(study, key) for key in ("steps", "members")})
    run = StudyRun(trial=trial, method=algorithm, train=options.fill_from_text(request, arguments))
    training_options.check_names(request)
    return run


def prepare_study_run(run: StudyRun, game_store: GameStore) -> Work:
    def train(context: Context) -> Result:
        game, request, trial = load_named(run.trial.game, game_store, context)[0], run.train, run.trial
        curve = training.prepare_on(game, request).run(context).population.curve
        study = Study(x_label=(axis := "steps" if request.steps else "members"))
        budget = getattr(request, axis)
        # Algorithms' rounds differ in length, so each is read at the same marks, by its last round before them.
        for mark in sorted({-(-budget * part // _MARKS) for part in range(1, _MARKS + 1)}):
            point = ([point for point in curve if getattr(point, axis) <= mark] or curve[:1])[-1]
            study.observations.add(
                panel=trial.panel,
                game=trial.game,
                method=run.method,
                seed=trial.seed,
                x=mark,
                k=point.members,
                value=point.exploitability,
                stderr=point.stderr,
                seconds=point.seconds,
            )
        return Result(study=study)

    return Work(run.method, train)
