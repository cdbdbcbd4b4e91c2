"""JSON: a list of rows, an object with labels, or a list of long-form records."""

import json
from typing import Any

import numpy as np

from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games.files import frames
from counterplay_engine.games.files.layout import Layout
from counterplay_engine.games.files.long_form import Pairs
from counterplay_engine.games.matrix import MatrixGame, check_shape
from counterplay_engine.kernel import Floats

_FORMS = 'a list of rows, or {"payoffs": [...], "rows": [...], "columns": [...]}'


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise InputError("an object has the same key twice")
    return fields


def _check_numbers(values: list[Any], place: str) -> None:
    if not set(map(type, values)) <= {int, float}:
        index = next(i for i, value in enumerate(values) if type(value) not in (int, float))
        raise InputError(f"{place} {index + 1}: {json.dumps(values[index])[:40]} is not a number")


def _from_records(records: list[Any], payoff: str) -> MatrixGame:
    pairs = Pairs()
    for index, record in enumerate(records, 1):
        if not isinstance(record, dict) or any(record.get(key) is None for key in ("row", "column", payoff)):
            raise InputError(
                f'record {index} needs the keys "row", "column" and "{payoff}"; '
                f'payoff="KEY" (--payoff KEY) takes the payoffs from another key'
            )
        pairs.add((str(record["row"]), str(record["column"])))
    payoffs = [record[payoff] for record in records]
    _check_numbers(payoffs, "record")
    return pairs.game(np.array(payoffs, float))


def _from_frame(values: Floats, index: list[str], columns: list[str], layout: Layout) -> MatrixGame:
    """pandas's split orientation, which reads as the DataFrame does."""
    if index == [str(position) for position in range(len(values))] and not all(map(str.isdecimal, columns)):
        index = []
    return frames.read(values, ["", *columns] if index else columns, index, layout)


def _from_document(document: Any, layout: Layout) -> MatrixGame:
    fields = document if isinstance(document, dict) else {"payoffs": document}
    # "data" and "index" are the names in pandas's split orientation.
    table = fields.get("payoffs", fields.get("data"))
    labels: Any = fields.get("rows", fields.get("index", [])), fields.get("columns", [])
    if table is None and fields.keys() & {"strategies", "cost", "observations"}:
        raise InputError("this is a result, not a table of payoffs. Give the game itself")
    if layout.header is not None or layout.labels is not None:
        raise InputError("JSON says for itself what its labels are; drop header and labels")
    if not (isinstance(table, list) and table and all(isinstance(side, list) for side in labels)):
        raise InputError(f"expected {_FORMS}")
    if isinstance(table[0], dict):
        return _from_records(table, layout.payoff_column or "payoff")
    for index, row in enumerate(table, 1):
        if not isinstance(row, list):
            raise InputError(f"row {index} is not a list; expected {_FORMS}")
        if len(row) != len(table[0]):
            raise InputError(
                f"row {index} has {len(row)} payoffs but row 1 has {len(table[0])}: it is ragged"
            )
        check_shape(len(table), len(row))
        _check_numbers(row, f"row {index}, column")
    rows, columns = (list(map(str, side)) for side in labels)
    if "payoffs" not in fields and columns:
        return _from_frame(np.array(table, float), rows, columns, layout)
    if layout.payoff_column:
        raise InputError(f"payoff={layout.payoff!r}, but the file holds a matrix, not records; drop payoff")
    return MatrixGame(np.array(table, float), labels=(rows, columns))


def read(data: bytes, layout: Layout) -> MatrixGame:
    try:
        return _from_document(json.loads(data, object_pairs_hook=_unique), layout)
    except RecursionError:
        raise LimitError(f"it is nested too deeply; expected {_FORMS}") from None
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(f"not valid JSON for a game: {error}") from None
