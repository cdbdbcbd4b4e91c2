from counterplay_api.v1 import common_pb2 as _common_pb2
from counterplay_api.v1 import jobs_pb2 as _jobs_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LoadGameRequest(_message.Message):
    __slots__ = ("submission", "name", "matrix", "file", "frame", "layout")
    SUBMISSION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    MATRIX_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    submission: _common_pb2.Submission
    name: str
    matrix: _common_pb2.Matrix
    file: _common_pb2.File
    frame: Frame
    layout: TableLayout
    def __init__(self, submission: _Optional[_Union[_common_pb2.Submission, _Mapping]] = ..., name: _Optional[str] = ..., matrix: _Optional[_Union[_common_pb2.Matrix, _Mapping]] = ..., file: _Optional[_Union[_common_pb2.File, _Mapping]] = ..., frame: _Optional[_Union[Frame, _Mapping]] = ..., layout: _Optional[_Union[TableLayout, _Mapping]] = ...) -> None: ...

class TableLayout(_message.Message):
    __slots__ = ("header", "labels", "payoff")
    HEADER_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    PAYOFF_FIELD_NUMBER: _ClassVar[int]
    header: bool
    labels: bool
    payoff: str
    def __init__(self, header: _Optional[bool] = ..., labels: _Optional[bool] = ..., payoff: _Optional[str] = ...) -> None: ...

class Frame(_message.Message):
    __slots__ = ("csv", "values", "headings", "index")
    CSV_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    HEADINGS_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    csv: _common_pb2.Array
    values: _common_pb2.Array
    headings: _containers.RepeatedScalarFieldContainer[str]
    index: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, csv: _Optional[_Union[_common_pb2.Array, _Mapping]] = ..., values: _Optional[_Union[_common_pb2.Array, _Mapping]] = ..., headings: _Optional[_Iterable[str]] = ..., index: _Optional[_Iterable[str]] = ...) -> None: ...

class DescribeGameRequest(_message.Message):
    __slots__ = ("game",)
    GAME_FIELD_NUMBER: _ClassVar[int]
    game: _common_pb2.GameRef
    def __init__(self, game: _Optional[_Union[_common_pb2.GameRef, _Mapping]] = ...) -> None: ...

class FindInfosetsRequest(_message.Message):
    __slots__ = ("game", "player", "names", "positions")
    GAME_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    game: str
    player: int
    names: _containers.RepeatedScalarFieldContainer[str]
    positions: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, game: _Optional[str] = ..., player: _Optional[int] = ..., names: _Optional[_Iterable[str]] = ..., positions: _Optional[_Iterable[int]] = ...) -> None: ...

class Infoset(_message.Message):
    __slots__ = ("player", "name", "labels", "parent", "actions", "history", "start")
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    PARENT_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    player: int
    name: str
    labels: _containers.RepeatedScalarFieldContainer[str]
    parent: int
    actions: _containers.RepeatedScalarFieldContainer[int]
    history: _containers.RepeatedScalarFieldContainer[int]
    start: int
    def __init__(self, player: _Optional[int] = ..., name: _Optional[str] = ..., labels: _Optional[_Iterable[str]] = ..., parent: _Optional[int] = ..., actions: _Optional[_Iterable[int]] = ..., history: _Optional[_Iterable[int]] = ..., start: _Optional[int] = ...) -> None: ...

class GameDetails(_message.Message):
    __slots__ = ("payoffs", "infosets")
    PAYOFFS_FIELD_NUMBER: _ClassVar[int]
    INFOSETS_FIELD_NUMBER: _ClassVar[int]
    payoffs: _common_pb2.Array
    infosets: _containers.RepeatedCompositeFieldContainer[Infoset]
    def __init__(self, payoffs: _Optional[_Union[_common_pb2.Array, _Mapping]] = ..., infosets: _Optional[_Iterable[_Union[Infoset, _Mapping]]] = ...) -> None: ...

class ListGamesRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class NamedGame(_message.Message):
    __slots__ = ("name", "description")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ...) -> None: ...

class ListGamesResponse(_message.Message):
    __slots__ = ("games",)
    GAMES_FIELD_NUMBER: _ClassVar[int]
    games: _containers.RepeatedCompositeFieldContainer[NamedGame]
    def __init__(self, games: _Optional[_Iterable[_Union[NamedGame, _Mapping]]] = ...) -> None: ...
