from counterplay_api.v1 import common_pb2 as _common_pb2
from counterplay_api.v1 import jobs_pb2 as _jobs_pb2
from counterplay_api.v1 import portfolios_pb2 as _portfolios_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TrainRequest(_message.Message):
    __slots__ = ("submission", "game", "portfolio", "algorithm", "oracle", "meta_solver", "members", "target", "candidates", "seed", "initial", "initial_members", "ablation", "steps", "phase_steps", "diversity", "table_episodes", "judge", "judge_steps", "device")
    SUBMISSION_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    PORTFOLIO_FIELD_NUMBER: _ClassVar[int]
    ALGORITHM_FIELD_NUMBER: _ClassVar[int]
    ORACLE_FIELD_NUMBER: _ClassVar[int]
    META_SOLVER_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    INITIAL_FIELD_NUMBER: _ClassVar[int]
    INITIAL_MEMBERS_FIELD_NUMBER: _ClassVar[int]
    ABLATION_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    PHASE_STEPS_FIELD_NUMBER: _ClassVar[int]
    DIVERSITY_FIELD_NUMBER: _ClassVar[int]
    TABLE_EPISODES_FIELD_NUMBER: _ClassVar[int]
    JUDGE_FIELD_NUMBER: _ClassVar[int]
    JUDGE_STEPS_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    submission: _common_pb2.Submission
    game: _common_pb2.GameRef
    portfolio: _portfolios_pb2.PortfolioOptions
    algorithm: str
    oracle: str
    meta_solver: str
    members: int
    target: float
    candidates: int
    seed: int
    initial: str
    initial_members: _common_pb2.Members
    ablation: str
    steps: int
    phase_steps: int
    diversity: float
    table_episodes: int
    judge: str
    judge_steps: int
    device: str
    def __init__(self, submission: _Optional[_Union[_common_pb2.Submission, _Mapping]] = ..., game: _Optional[_Union[_common_pb2.GameRef, _Mapping]] = ..., portfolio: _Optional[_Union[_portfolios_pb2.PortfolioOptions, _Mapping]] = ..., algorithm: _Optional[str] = ..., oracle: _Optional[str] = ..., meta_solver: _Optional[str] = ..., members: _Optional[int] = ..., target: _Optional[float] = ..., candidates: _Optional[int] = ..., seed: _Optional[int] = ..., initial: _Optional[str] = ..., initial_members: _Optional[_Union[_common_pb2.Members, _Mapping]] = ..., ablation: _Optional[str] = ..., steps: _Optional[int] = ..., phase_steps: _Optional[int] = ..., diversity: _Optional[float] = ..., table_episodes: _Optional[int] = ..., judge: _Optional[str] = ..., judge_steps: _Optional[int] = ..., device: _Optional[str] = ...) -> None: ...
