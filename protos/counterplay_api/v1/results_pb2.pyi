from counterplay_api.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Game(_message.Message):
    __slots__ = ("ref", "name", "kind", "actions", "row_labels", "column_labels", "openspiel")
    REF_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    ROW_LABELS_FIELD_NUMBER: _ClassVar[int]
    COLUMN_LABELS_FIELD_NUMBER: _ClassVar[int]
    OPENSPIEL_FIELD_NUMBER: _ClassVar[int]
    ref: _common_pb2.GameRef
    name: str
    kind: str
    actions: _containers.RepeatedScalarFieldContainer[int]
    row_labels: _containers.RepeatedScalarFieldContainer[str]
    column_labels: _containers.RepeatedScalarFieldContainer[str]
    openspiel: bool
    def __init__(self, ref: _Optional[_Union[_common_pb2.GameRef, _Mapping]] = ..., name: _Optional[str] = ..., kind: _Optional[str] = ..., actions: _Optional[_Iterable[int]] = ..., row_labels: _Optional[_Iterable[str]] = ..., column_labels: _Optional[_Iterable[str]] = ..., openspiel: _Optional[bool] = ...) -> None: ...

class Responder(_message.Message):
    __slots__ = ("values", "predictor", "trace_rate")
    VALUES_FIELD_NUMBER: _ClassVar[int]
    PREDICTOR_FIELD_NUMBER: _ClassVar[int]
    TRACE_RATE_FIELD_NUMBER: _ClassVar[int]
    values: _common_pb2.Networks
    predictor: _common_pb2.Networks
    trace_rate: float
    def __init__(self, values: _Optional[_Union[_common_pb2.Networks, _Mapping]] = ..., predictor: _Optional[_Union[_common_pb2.Networks, _Mapping]] = ..., trace_rate: _Optional[float] = ...) -> None: ...

class Exploitability(_message.Message):
    __slots__ = ("value", "kind", "stderr", "mixtures", "judge", "judge_steps", "error_bound", "seat_values", "still_gaining", "responder", "upper_bound", "lower_bound")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    STDERR_FIELD_NUMBER: _ClassVar[int]
    MIXTURES_FIELD_NUMBER: _ClassVar[int]
    JUDGE_FIELD_NUMBER: _ClassVar[int]
    JUDGE_STEPS_FIELD_NUMBER: _ClassVar[int]
    ERROR_BOUND_FIELD_NUMBER: _ClassVar[int]
    SEAT_VALUES_FIELD_NUMBER: _ClassVar[int]
    STILL_GAINING_FIELD_NUMBER: _ClassVar[int]
    RESPONDER_FIELD_NUMBER: _ClassVar[int]
    UPPER_BOUND_FIELD_NUMBER: _ClassVar[int]
    LOWER_BOUND_FIELD_NUMBER: _ClassVar[int]
    value: float
    kind: str
    stderr: float
    mixtures: _common_pb2.Pair
    judge: str
    judge_steps: int
    error_bound: float
    seat_values: _containers.RepeatedScalarFieldContainer[float]
    still_gaining: bool
    responder: Responder
    upper_bound: float
    lower_bound: float
    def __init__(self, value: _Optional[float] = ..., kind: _Optional[str] = ..., stderr: _Optional[float] = ..., mixtures: _Optional[_Union[_common_pb2.Pair, _Mapping]] = ..., judge: _Optional[str] = ..., judge_steps: _Optional[int] = ..., error_bound: _Optional[float] = ..., seat_values: _Optional[_Iterable[float]] = ..., still_gaining: _Optional[bool] = ..., responder: _Optional[_Union[Responder, _Mapping]] = ..., upper_bound: _Optional[float] = ..., lower_bound: _Optional[float] = ...) -> None: ...

class Equilibrium(_message.Message):
    __slots__ = ("value", "strategies", "exploitability", "converged", "method", "iterations")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    STRATEGIES_FIELD_NUMBER: _ClassVar[int]
    EXPLOITABILITY_FIELD_NUMBER: _ClassVar[int]
    CONVERGED_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    ITERATIONS_FIELD_NUMBER: _ClassVar[int]
    value: float
    strategies: _common_pb2.Pair
    exploitability: float
    converged: bool
    method: str
    iterations: int
    def __init__(self, value: _Optional[float] = ..., strategies: _Optional[_Union[_common_pb2.Pair, _Mapping]] = ..., exploitability: _Optional[float] = ..., converged: _Optional[bool] = ..., method: _Optional[str] = ..., iterations: _Optional[int] = ...) -> None: ...

class Evaluation(_message.Message):
    __slots__ = ("cost", "utility", "strategy", "response", "kind", "player")
    COST_FIELD_NUMBER: _ClassVar[int]
    UTILITY_FIELD_NUMBER: _ClassVar[int]
    STRATEGY_FIELD_NUMBER: _ClassVar[int]
    RESPONSE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    cost: float
    utility: str
    strategy: _common_pb2.Array
    response: _common_pb2.Array
    kind: str
    player: int
    def __init__(self, cost: _Optional[float] = ..., utility: _Optional[str] = ..., strategy: _Optional[_Union[_common_pb2.Array, _Mapping]] = ..., response: _Optional[_Union[_common_pb2.Array, _Mapping]] = ..., kind: _Optional[str] = ..., player: _Optional[int] = ...) -> None: ...

class CostPoint(_message.Message):
    __slots__ = ("k", "cost", "lower_bound")
    K_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    LOWER_BOUND_FIELD_NUMBER: _ClassVar[int]
    k: int
    cost: float
    lower_bound: float
    def __init__(self, k: _Optional[int] = ..., cost: _Optional[float] = ..., lower_bound: _Optional[float] = ...) -> None: ...

class Portfolio(_message.Message):
    __slots__ = ("strategies", "evaluation", "lower_bound", "optimal", "margin", "method", "curve")
    STRATEGIES_FIELD_NUMBER: _ClassVar[int]
    EVALUATION_FIELD_NUMBER: _ClassVar[int]
    LOWER_BOUND_FIELD_NUMBER: _ClassVar[int]
    OPTIMAL_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    CURVE_FIELD_NUMBER: _ClassVar[int]
    strategies: _common_pb2.Array
    evaluation: Evaluation
    lower_bound: float
    optimal: bool
    margin: float
    method: str
    curve: _containers.RepeatedCompositeFieldContainer[CostPoint]
    def __init__(self, strategies: _Optional[_Union[_common_pb2.Array, _Mapping]] = ..., evaluation: _Optional[_Union[Evaluation, _Mapping]] = ..., lower_bound: _Optional[float] = ..., optimal: _Optional[bool] = ..., margin: _Optional[float] = ..., method: _Optional[str] = ..., curve: _Optional[_Iterable[_Union[CostPoint, _Mapping]]] = ...) -> None: ...

class Point(_message.Message):
    __slots__ = ("members", "steps", "seconds", "exploitability", "stderr", "judge_steps", "bound")
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    EXPLOITABILITY_FIELD_NUMBER: _ClassVar[int]
    STDERR_FIELD_NUMBER: _ClassVar[int]
    JUDGE_STEPS_FIELD_NUMBER: _ClassVar[int]
    BOUND_FIELD_NUMBER: _ClassVar[int]
    members: int
    steps: int
    seconds: float
    exploitability: float
    stderr: float
    judge_steps: int
    bound: str
    def __init__(self, members: _Optional[int] = ..., steps: _Optional[int] = ..., seconds: _Optional[float] = ..., exploitability: _Optional[float] = ..., stderr: _Optional[float] = ..., judge_steps: _Optional[int] = ..., bound: _Optional[str] = ...) -> None: ...

class Policies(_message.Message):
    __slots__ = ("start", "column", "value", "widths")
    START_FIELD_NUMBER: _ClassVar[int]
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    WIDTHS_FIELD_NUMBER: _ClassVar[int]
    start: _common_pb2.Array
    column: _common_pb2.Array
    value: _common_pb2.Array
    widths: _common_pb2.Array
    def __init__(self, start: _Optional[_Union[_common_pb2.Array, _Mapping]] = ..., column: _Optional[_Union[_common_pb2.Array, _Mapping]] = ..., value: _Optional[_Union[_common_pb2.Array, _Mapping]] = ..., widths: _Optional[_Union[_common_pb2.Array, _Mapping]] = ...) -> None: ...

class Population(_message.Message):
    __slots__ = ("exploitability", "curve", "payoffs", "policy", "first_members", "second_members", "algorithm", "oracle", "device", "meta_exploitability", "networks", "table_episodes", "table_stderr")
    EXPLOITABILITY_FIELD_NUMBER: _ClassVar[int]
    CURVE_FIELD_NUMBER: _ClassVar[int]
    PAYOFFS_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    FIRST_MEMBERS_FIELD_NUMBER: _ClassVar[int]
    SECOND_MEMBERS_FIELD_NUMBER: _ClassVar[int]
    ALGORITHM_FIELD_NUMBER: _ClassVar[int]
    ORACLE_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    META_EXPLOITABILITY_FIELD_NUMBER: _ClassVar[int]
    NETWORKS_FIELD_NUMBER: _ClassVar[int]
    TABLE_EPISODES_FIELD_NUMBER: _ClassVar[int]
    TABLE_STDERR_FIELD_NUMBER: _ClassVar[int]
    exploitability: Exploitability
    curve: _containers.RepeatedCompositeFieldContainer[Point]
    payoffs: _common_pb2.Array
    policy: _common_pb2.Pair
    first_members: Policies
    second_members: Policies
    algorithm: str
    oracle: str
    device: str
    meta_exploitability: float
    networks: _common_pb2.Networks
    table_episodes: int
    table_stderr: float
    def __init__(self, exploitability: _Optional[_Union[Exploitability, _Mapping]] = ..., curve: _Optional[_Iterable[_Union[Point, _Mapping]]] = ..., payoffs: _Optional[_Union[_common_pb2.Array, _Mapping]] = ..., policy: _Optional[_Union[_common_pb2.Pair, _Mapping]] = ..., first_members: _Optional[_Union[Policies, _Mapping]] = ..., second_members: _Optional[_Union[Policies, _Mapping]] = ..., algorithm: _Optional[str] = ..., oracle: _Optional[str] = ..., device: _Optional[str] = ..., meta_exploitability: _Optional[float] = ..., networks: _Optional[_Union[_common_pb2.Networks, _Mapping]] = ..., table_episodes: _Optional[int] = ..., table_stderr: _Optional[float] = ...) -> None: ...

class Observation(_message.Message):
    __slots__ = ("panel", "game", "method", "seed", "x", "k", "value", "lower_bound", "seconds", "stderr", "kind", "axis")
    PANEL_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    LOWER_BOUND_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    STDERR_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    panel: str
    game: str
    method: str
    seed: int
    x: float
    k: int
    value: float
    lower_bound: float
    seconds: float
    stderr: float
    kind: str
    axis: str
    def __init__(self, panel: _Optional[str] = ..., game: _Optional[str] = ..., method: _Optional[str] = ..., seed: _Optional[int] = ..., x: _Optional[float] = ..., k: _Optional[int] = ..., value: _Optional[float] = ..., lower_bound: _Optional[float] = ..., seconds: _Optional[float] = ..., stderr: _Optional[float] = ..., kind: _Optional[str] = ..., axis: _Optional[str] = ...) -> None: ...

class Study(_message.Message):
    __slots__ = ("observations", "x_label", "value_label")
    OBSERVATIONS_FIELD_NUMBER: _ClassVar[int]
    X_LABEL_FIELD_NUMBER: _ClassVar[int]
    VALUE_LABEL_FIELD_NUMBER: _ClassVar[int]
    observations: _containers.RepeatedCompositeFieldContainer[Observation]
    x_label: str
    value_label: str
    def __init__(self, observations: _Optional[_Iterable[_Union[Observation, _Mapping]]] = ..., x_label: _Optional[str] = ..., value_label: _Optional[str] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("game", "seconds", "exploitability", "equilibrium", "evaluation", "portfolio", "population", "study")
    GAME_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    EXPLOITABILITY_FIELD_NUMBER: _ClassVar[int]
    EQUILIBRIUM_FIELD_NUMBER: _ClassVar[int]
    EVALUATION_FIELD_NUMBER: _ClassVar[int]
    PORTFOLIO_FIELD_NUMBER: _ClassVar[int]
    POPULATION_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    game: Game
    seconds: float
    exploitability: Exploitability
    equilibrium: Equilibrium
    evaluation: Evaluation
    portfolio: Portfolio
    population: Population
    study: Study
    def __init__(self, game: _Optional[_Union[Game, _Mapping]] = ..., seconds: _Optional[float] = ..., exploitability: _Optional[_Union[Exploitability, _Mapping]] = ..., equilibrium: _Optional[_Union[Equilibrium, _Mapping]] = ..., evaluation: _Optional[_Union[Evaluation, _Mapping]] = ..., portfolio: _Optional[_Union[Portfolio, _Mapping]] = ..., population: _Optional[_Union[Population, _Mapping]] = ..., study: _Optional[_Union[Study, _Mapping]] = ...) -> None: ...
