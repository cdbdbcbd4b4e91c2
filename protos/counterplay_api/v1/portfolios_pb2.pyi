from counterplay_api.v1 import common_pb2 as _common_pb2
from counterplay_api.v1 import jobs_pb2 as _jobs_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PortfolioOptions(_message.Message):
    __slots__ = ("k", "max_cost", "curve", "method", "player", "time_limit", "seed", "normalisation", "gradients", "scale", "grounding", "grounding_epsilon")
    K_FIELD_NUMBER: _ClassVar[int]
    MAX_COST_FIELD_NUMBER: _ClassVar[int]
    CURVE_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    TIME_LIMIT_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    NORMALISATION_FIELD_NUMBER: _ClassVar[int]
    GRADIENTS_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    GROUNDING_FIELD_NUMBER: _ClassVar[int]
    GROUNDING_EPSILON_FIELD_NUMBER: _ClassVar[int]
    k: int
    max_cost: float
    curve: bool
    method: str
    player: int
    time_limit: float
    seed: int
    normalisation: str
    gradients: int
    scale: float
    grounding: str
    grounding_epsilon: float
    def __init__(self, k: _Optional[int] = ..., max_cost: _Optional[float] = ..., curve: _Optional[bool] = ..., method: _Optional[str] = ..., player: _Optional[int] = ..., time_limit: _Optional[float] = ..., seed: _Optional[int] = ..., normalisation: _Optional[str] = ..., gradients: _Optional[int] = ..., scale: _Optional[float] = ..., grounding: _Optional[str] = ..., grounding_epsilon: _Optional[float] = ...) -> None: ...

class ConstructRequest(_message.Message):
    __slots__ = ("submission", "game", "options", "population", "empirical", "population_payoffs")
    SUBMISSION_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    POPULATION_FIELD_NUMBER: _ClassVar[int]
    EMPIRICAL_FIELD_NUMBER: _ClassVar[int]
    POPULATION_PAYOFFS_FIELD_NUMBER: _ClassVar[int]
    submission: _common_pb2.Submission
    game: _common_pb2.GameRef
    options: PortfolioOptions
    population: _common_pb2.Array
    empirical: bool
    population_payoffs: _common_pb2.Array
    def __init__(self, submission: _Optional[_Union[_common_pb2.Submission, _Mapping]] = ..., game: _Optional[_Union[_common_pb2.GameRef, _Mapping]] = ..., options: _Optional[_Union[PortfolioOptions, _Mapping]] = ..., population: _Optional[_Union[_common_pb2.Array, _Mapping]] = ..., empirical: _Optional[bool] = ..., population_payoffs: _Optional[_Union[_common_pb2.Array, _Mapping]] = ...) -> None: ...

class EvaluateRequest(_message.Message):
    __slots__ = ("submission", "game", "strategies", "file", "utility", "player", "time_limit")
    SUBMISSION_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    STRATEGIES_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    UTILITY_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    TIME_LIMIT_FIELD_NUMBER: _ClassVar[int]
    submission: _common_pb2.Submission
    game: _common_pb2.GameRef
    strategies: _common_pb2.Array
    file: _common_pb2.File
    utility: str
    player: int
    time_limit: float
    def __init__(self, submission: _Optional[_Union[_common_pb2.Submission, _Mapping]] = ..., game: _Optional[_Union[_common_pb2.GameRef, _Mapping]] = ..., strategies: _Optional[_Union[_common_pb2.Array, _Mapping]] = ..., file: _Optional[_Union[_common_pb2.File, _Mapping]] = ..., utility: _Optional[str] = ..., player: _Optional[int] = ..., time_limit: _Optional[float] = ...) -> None: ...

class RunStudyRequest(_message.Message):
    __slots__ = ("submission", "preset", "games", "sizes", "k", "rates", "methods", "seeds", "algorithms", "steps", "members")
    SUBMISSION_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    SIZES_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    RATES_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    ALGORITHMS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    submission: _common_pb2.Submission
    preset: str
    games: _containers.RepeatedScalarFieldContainer[str]
    sizes: _containers.RepeatedScalarFieldContainer[int]
    k: _containers.RepeatedScalarFieldContainer[int]
    rates: _containers.RepeatedScalarFieldContainer[float]
    methods: _containers.RepeatedScalarFieldContainer[str]
    seeds: int
    algorithms: _containers.RepeatedScalarFieldContainer[str]
    steps: int
    members: int
    def __init__(self, submission: _Optional[_Union[_common_pb2.Submission, _Mapping]] = ..., preset: _Optional[str] = ..., games: _Optional[_Iterable[str]] = ..., sizes: _Optional[_Iterable[int]] = ..., k: _Optional[_Iterable[int]] = ..., rates: _Optional[_Iterable[float]] = ..., methods: _Optional[_Iterable[str]] = ..., seeds: _Optional[int] = ..., algorithms: _Optional[_Iterable[str]] = ..., steps: _Optional[int] = ..., members: _Optional[int] = ...) -> None: ...
