from counterplay_api.v1 import common_pb2 as _common_pb2
from counterplay_api.v1 import jobs_pb2 as _jobs_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FindVectorRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class PutVectorRequest(_message.Message):
    __slots__ = ("vector",)
    VECTOR_FIELD_NUMBER: _ClassVar[int]
    vector: _common_pb2.Vector
    def __init__(self, vector: _Optional[_Union[_common_pb2.Vector, _Mapping]] = ...) -> None: ...

class HeldVector(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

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
    __slots__ = ("submission", "game", "members", "shared", "judge", "judge_steps", "device", "seed", "mixtures")
    SUBMISSION_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    JUDGE_FIELD_NUMBER: _ClassVar[int]
    JUDGE_STEPS_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    MIXTURES_FIELD_NUMBER: _ClassVar[int]
    submission: _common_pb2.Submission
    game: _common_pb2.GameRef
    members: _common_pb2.Members
    shared: bool
    judge: str
    judge_steps: int
    device: str
    seed: int
    mixtures: _common_pb2.Pair
    def __init__(self, submission: _Optional[_Union[_common_pb2.Submission, _Mapping]] = ..., game: _Optional[_Union[_common_pb2.GameRef, _Mapping]] = ..., members: _Optional[_Union[_common_pb2.Members, _Mapping]] = ..., shared: _Optional[bool] = ..., judge: _Optional[str] = ..., judge_steps: _Optional[int] = ..., device: _Optional[str] = ..., seed: _Optional[int] = ..., mixtures: _Optional[_Union[_common_pb2.Pair, _Mapping]] = ...) -> None: ...
