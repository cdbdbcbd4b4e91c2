from google.protobuf import descriptor_pb2 as _descriptor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
RULE_FIELD_NUMBER: _ClassVar[int]
rule: _descriptor.FieldDescriptor

class Rule(_message.Message):
    __slots__ = ("help", "preset", "min", "max")
    HELP_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    help: str
    preset: str
    min: float
    max: float
    def __init__(self, help: _Optional[str] = ..., preset: _Optional[str] = ..., min: _Optional[float] = ..., max: _Optional[float] = ...) -> None: ...

class Array(_message.Message):
    __slots__ = ("dtype", "shape", "chunks")
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    CHUNKS_FIELD_NUMBER: _ClassVar[int]
    dtype: str
    shape: _containers.RepeatedScalarFieldContainer[int]
    chunks: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, dtype: _Optional[str] = ..., shape: _Optional[_Iterable[int]] = ..., chunks: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Pair(_message.Message):
    __slots__ = ("first", "second")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    first: Array
    second: Array
    def __init__(self, first: _Optional[_Union[Array, _Mapping]] = ..., second: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...

class Parameter(_message.Message):
    __slots__ = ("name", "shape")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    name: str
    shape: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, name: _Optional[str] = ..., shape: _Optional[_Iterable[int]] = ...) -> None: ...

class Networks(_message.Message):
    __slots__ = ("w1", "b1", "w2", "b2", "w3", "b3", "architecture", "parameters", "values", "tensors", "projection")
    W1_FIELD_NUMBER: _ClassVar[int]
    B1_FIELD_NUMBER: _ClassVar[int]
    W2_FIELD_NUMBER: _ClassVar[int]
    B2_FIELD_NUMBER: _ClassVar[int]
    W3_FIELD_NUMBER: _ClassVar[int]
    B3_FIELD_NUMBER: _ClassVar[int]
    ARCHITECTURE_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    TENSORS_FIELD_NUMBER: _ClassVar[int]
    PROJECTION_FIELD_NUMBER: _ClassVar[int]
    w1: Array
    b1: Array
    w2: Array
    b2: Array
    w3: Array
    b3: Array
    architecture: str
    parameters: _containers.RepeatedCompositeFieldContainer[Parameter]
    values: Array
    tensors: _containers.RepeatedScalarFieldContainer[str]
    projection: Array
    def __init__(self, w1: _Optional[_Union[Array, _Mapping]] = ..., b1: _Optional[_Union[Array, _Mapping]] = ..., w2: _Optional[_Union[Array, _Mapping]] = ..., b2: _Optional[_Union[Array, _Mapping]] = ..., w3: _Optional[_Union[Array, _Mapping]] = ..., b3: _Optional[_Union[Array, _Mapping]] = ..., architecture: _Optional[str] = ..., parameters: _Optional[_Iterable[_Union[Parameter, _Mapping]]] = ..., values: _Optional[_Union[Array, _Mapping]] = ..., tensors: _Optional[_Iterable[str]] = ..., projection: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...

class Vector(_message.Message):
    __slots__ = ("values", "positions", "id")
    VALUES_FIELD_NUMBER: _ClassVar[int]
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    values: Array
    positions: Array
    id: str
    def __init__(self, values: _Optional[_Union[Array, _Mapping]] = ..., positions: _Optional[_Union[Array, _Mapping]] = ..., id: _Optional[str] = ...) -> None: ...

class Table(_message.Message):
    __slots__ = ("first", "second")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    first: Vector
    second: Vector
    def __init__(self, first: _Optional[_Union[Vector, _Mapping]] = ..., second: _Optional[_Union[Vector, _Mapping]] = ...) -> None: ...

class Members(_message.Message):
    __slots__ = ("policies", "uniform", "networks", "unlike_networks", "tables")
    POLICIES_FIELD_NUMBER: _ClassVar[int]
    UNIFORM_FIELD_NUMBER: _ClassVar[int]
    NETWORKS_FIELD_NUMBER: _ClassVar[int]
    UNLIKE_NETWORKS_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    policies: Pair
    uniform: _containers.RepeatedScalarFieldContainer[int]
    networks: Networks
    unlike_networks: _containers.RepeatedCompositeFieldContainer[Networks]
    tables: _containers.RepeatedCompositeFieldContainer[Table]
    def __init__(self, policies: _Optional[_Union[Pair, _Mapping]] = ..., uniform: _Optional[_Iterable[int]] = ..., networks: _Optional[_Union[Networks, _Mapping]] = ..., unlike_networks: _Optional[_Iterable[_Union[Networks, _Mapping]]] = ..., tables: _Optional[_Iterable[_Union[Table, _Mapping]]] = ...) -> None: ...

class Matrix(_message.Message):
    __slots__ = ("payoffs", "row_labels", "column_labels", "name")
    PAYOFFS_FIELD_NUMBER: _ClassVar[int]
    ROW_LABELS_FIELD_NUMBER: _ClassVar[int]
    COLUMN_LABELS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    payoffs: Array
    row_labels: _containers.RepeatedScalarFieldContainer[str]
    column_labels: _containers.RepeatedScalarFieldContainer[str]
    name: str
    def __init__(self, payoffs: _Optional[_Union[Array, _Mapping]] = ..., row_labels: _Optional[_Iterable[str]] = ..., column_labels: _Optional[_Iterable[str]] = ..., name: _Optional[str] = ...) -> None: ...

class File(_message.Message):
    __slots__ = ("name", "content")
    NAME_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    name: str
    content: Array
    def __init__(self, name: _Optional[str] = ..., content: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...

class GameRef(_message.Message):
    __slots__ = ("id", "matrix")
    ID_FIELD_NUMBER: _ClassVar[int]
    MATRIX_FIELD_NUMBER: _ClassVar[int]
    id: str
    matrix: Matrix
    def __init__(self, id: _Optional[str] = ..., matrix: _Optional[_Union[Matrix, _Mapping]] = ...) -> None: ...

class Submission(_message.Message):
    __slots__ = ("request_id", "background")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    BACKGROUND_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    background: bool
    def __init__(self, request_id: _Optional[str] = ..., background: _Optional[bool] = ...) -> None: ...
