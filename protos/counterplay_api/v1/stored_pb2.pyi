from counterplay_api.v1 import games_pb2 as _games_pb2
from counterplay_api.v1 import jobs_pb2 as _jobs_pb2
from counterplay_api.v1 import portfolios_pb2 as _portfolios_pb2
from counterplay_api.v1 import results_pb2 as _results_pb2
from counterplay_api.v1 import solver_pb2 as _solver_pb2
from counterplay_api.v1 import training_pb2 as _training_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Trial(_message.Message):
    __slots__ = ("panel", "game", "seed", "size", "k", "rate")
    PANEL_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    RATE_FIELD_NUMBER: _ClassVar[int]
    panel: str
    game: str
    seed: int
    size: int
    k: int
    rate: float
    def __init__(self, panel: _Optional[str] = ..., game: _Optional[str] = ..., seed: _Optional[int] = ..., size: _Optional[int] = ..., k: _Optional[int] = ..., rate: _Optional[float] = ...) -> None: ...

class StudyChunk(_message.Message):
    __slots__ = ("trials", "methods")
    TRIALS_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    trials: _containers.RepeatedCompositeFieldContainer[Trial]
    methods: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, trials: _Optional[_Iterable[_Union[Trial, _Mapping]]] = ..., methods: _Optional[_Iterable[str]] = ...) -> None: ...

class StudyRun(_message.Message):
    __slots__ = ("trial", "method", "train")
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    TRAIN_FIELD_NUMBER: _ClassVar[int]
    trial: Trial
    method: str
    train: _training_pb2.TrainRequest
    def __init__(self, trial: _Optional[_Union[Trial, _Mapping]] = ..., method: _Optional[str] = ..., train: _Optional[_Union[_training_pb2.TrainRequest, _Mapping]] = ...) -> None: ...

class Task(_message.Message):
    __slots__ = ("game", "solve", "measure", "portfolio", "evaluate", "train", "study", "study_chunk", "compress", "study_run")
    GAME_FIELD_NUMBER: _ClassVar[int]
    SOLVE_FIELD_NUMBER: _ClassVar[int]
    MEASURE_FIELD_NUMBER: _ClassVar[int]
    PORTFOLIO_FIELD_NUMBER: _ClassVar[int]
    EVALUATE_FIELD_NUMBER: _ClassVar[int]
    TRAIN_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    STUDY_CHUNK_FIELD_NUMBER: _ClassVar[int]
    COMPRESS_FIELD_NUMBER: _ClassVar[int]
    STUDY_RUN_FIELD_NUMBER: _ClassVar[int]
    game: _games_pb2.LoadGameRequest
    solve: _solver_pb2.SolveRequest
    measure: _solver_pb2.MeasureRequest
    portfolio: _portfolios_pb2.ConstructRequest
    evaluate: _portfolios_pb2.EvaluateRequest
    train: _training_pb2.TrainRequest
    study: _portfolios_pb2.RunStudyRequest
    study_chunk: StudyChunk
    compress: _portfolios_pb2.PortfolioOptions
    study_run: StudyRun
    def __init__(self, game: _Optional[_Union[_games_pb2.LoadGameRequest, _Mapping]] = ..., solve: _Optional[_Union[_solver_pb2.SolveRequest, _Mapping]] = ..., measure: _Optional[_Union[_solver_pb2.MeasureRequest, _Mapping]] = ..., portfolio: _Optional[_Union[_portfolios_pb2.ConstructRequest, _Mapping]] = ..., evaluate: _Optional[_Union[_portfolios_pb2.EvaluateRequest, _Mapping]] = ..., train: _Optional[_Union[_training_pb2.TrainRequest, _Mapping]] = ..., study: _Optional[_Union[_portfolios_pb2.RunStudyRequest, _Mapping]] = ..., study_chunk: _Optional[_Union[StudyChunk, _Mapping]] = ..., compress: _Optional[_Union[_portfolios_pb2.PortfolioOptions, _Mapping]] = ..., study_run: _Optional[_Union[StudyRun, _Mapping]] = ...) -> None: ...

class JobRecord(_message.Message):
    __slots__ = ("format", "job", "queue", "revision", "after", "next", "part", "task", "checkpoint", "result", "due", "started", "losses", "owner", "checkpointed", "first_task", "generation", "leader_generation")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    JOB_FIELD_NUMBER: _ClassVar[int]
    QUEUE_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    NEXT_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    DUE_FIELD_NUMBER: _ClassVar[int]
    STARTED_FIELD_NUMBER: _ClassVar[int]
    LOSSES_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINTED_FIELD_NUMBER: _ClassVar[int]
    FIRST_TASK_FIELD_NUMBER: _ClassVar[int]
    GENERATION_FIELD_NUMBER: _ClassVar[int]
    LEADER_GENERATION_FIELD_NUMBER: _ClassVar[int]
    format: int
    job: _jobs_pb2.Job
    queue: str
    revision: int
    after: _containers.RepeatedScalarFieldContainer[str]
    next: str
    part: bool
    task: str
    checkpoint: str
    result: str
    due: float
    started: float
    losses: int
    owner: str
    checkpointed: float
    first_task: str
    generation: int
    leader_generation: int
    def __init__(self, format: _Optional[int] = ..., job: _Optional[_Union[_jobs_pb2.Job, _Mapping]] = ..., queue: _Optional[str] = ..., revision: _Optional[int] = ..., after: _Optional[_Iterable[str]] = ..., next: _Optional[str] = ..., part: _Optional[bool] = ..., task: _Optional[str] = ..., checkpoint: _Optional[str] = ..., result: _Optional[str] = ..., due: _Optional[float] = ..., started: _Optional[float] = ..., losses: _Optional[int] = ..., owner: _Optional[str] = ..., checkpointed: _Optional[float] = ..., first_task: _Optional[str] = ..., generation: _Optional[int] = ..., leader_generation: _Optional[int] = ...) -> None: ...

class SavedResult(_message.Message):
    __slots__ = ("result", "details")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    result: _results_pb2.Result
    details: _games_pb2.GameDetails
    def __init__(self, result: _Optional[_Union[_results_pb2.Result, _Mapping]] = ..., details: _Optional[_Union[_games_pb2.GameDetails, _Mapping]] = ...) -> None: ...
