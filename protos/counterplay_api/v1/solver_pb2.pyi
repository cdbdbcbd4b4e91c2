from counterplay_api.v1 import common_pb2 as _common_pb2
from counterplay_api.v1 import jobs_pb2 as _jobs_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SolveRequest(_message.Message):
    __slots__ = ("submission", "game", "method", "selection", "tolerance", "time_limit")
    SUBMISSION_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    SELECTION_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    TIME_LIMIT_FIELD_NUMBER: _ClassVar[int]
    submission: _common_pb2.Submission
    game: _common_pb2.GameRef
    method: str
    selection: str
    tolerance: float
    time_limit: float
    def __init__(self, submission: _Optional[_Union[_common_pb2.Submission, _Mapping]] = ..., game: _Optional[_Union[_common_pb2.GameRef, _Mapping]] = ..., method: _Optional[str] = ..., selection: _Optional[str] = ..., tolerance: _Optional[float] = ..., time_limit: _Optional[float] = ...) -> None: ...

class MeasureRequest(_message.Message):
    __slots__ = ("submission", "game", "policies", "uniform", "shared")
    SUBMISSION_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    POLICIES_FIELD_NUMBER: _ClassVar[int]
    UNIFORM_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    submission: _common_pb2.Submission
    game: _common_pb2.GameRef
    policies: _common_pb2.Pair
    uniform: _containers.RepeatedScalarFieldContainer[int]
    shared: bool
    def __init__(self, submission: _Optional[_Union[_common_pb2.Submission, _Mapping]] = ..., game: _Optional[_Union[_common_pb2.GameRef, _Mapping]] = ..., policies: _Optional[_Union[_common_pb2.Pair, _Mapping]] = ..., uniform: _Optional[_Iterable[int]] = ..., shared: _Optional[bool] = ...) -> None: ...
