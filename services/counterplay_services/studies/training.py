"""Studies that compare training algorithms over games and seeds. Each run is a job of its own."""

from counterplay_api import options
from counterplay_api.v1.portfolios_pb2 import RunStudyRequest
from counterplay_api.v1.results_pb2 import Result, Study
from counterplay_api.v1.stored_pb2 import StudyRun, Trial
from counterplay_api.v1.training_pb2 import TrainRequest
from counterplay_engine.games.sources import spec as specs
from counterplay_services.games.tasks import load_named
from counterplay_services.storage.games import GameStore
from counterplay_services.studies.instances import instances
from counterplay_services.training import options as training_options
from counterplay_services.training import tasks as training
from counterplay_services.work import Context, Step, Work


def _run_of(trial: Trial, algorithm: str, study: RunStudyRequest) -> StudyRun:
    name, arguments = specs.parse(algorithm)
    request = TrainRequest(algorithm=name, seed=trial.seed)
    options.fill(request, {key: options.given(study, key) for key in ("steps", "members")})
    run = StudyRun(trial=trial, method=algorithm, train=options.fill_from_text(request, arguments))
    training_options.check_names(request)
    return run


def runs(request: RunStudyRequest) -> list[Step]:
    trials = [
        Trial(panel=f"{family}, n = {size}" if size else family, game=game, seed=seed)
        for family in request.games
        for game, size, seed in instances(family, request)
    ]
    return [
        Step("study_run", _run_of(trial, name, request)) for trial in trials for name in request.algorithms
    ]


def prepare_study_run(run: StudyRun, game_store: GameStore) -> Work:
    def train(context: Context) -> Result:
        game, request, trial = load_named(run.trial.game, game_store, context)[0], run.train, run.trial
        curve = training.prepare_on(game, request).run(context).population.curve
        study = Study(x_label="steps" if request.steps else "members")
        for point in curve:
            study.observations.add(
                panel=trial.panel,
                game=trial.game,
                method=run.method,
                seed=trial.seed,
                axis=study.x_label,
                x=point.steps if request.steps else point.members,
                k=point.members,
                value=point.exploitability,
                kind="estimate" if point.judge_steps else point.bound or "exact",
                stderr=point.stderr,
                seconds=point.seconds,
            )
        return Result(study=study)

    return Work(run.method, train)
