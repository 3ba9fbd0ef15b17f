"""The ids in a batch of questions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from . import _native
from ._errors import InputError
from ._frames import frame_of, is_from
from ._ids import IdColumn
from ._options import encoded, is_path
from ._reading import with_positions


def pairs_of(
    job: _native.Job, model: _native.Model, pairs: Any, options: Mapping[str, Any]
) -> list[IdColumn]:
    """The ends of would-be edges, from the columns that a fit would take."""
    options = {**options, "kind": model.kind, "weight": False}
    if is_path(pairs):
        request = _native.Request(encoded(options), pairs, model)
        return [IdColumn.of(ids) for ids in model.read_pairs(job, pairs, request)]
    if isinstance(pairs, list) and not pairs:
        return [IdColumn.of([])] * (3 if model.kind == "folksonomy" else 2)
    frame = frame_of(pairs)
    request = _native.Request(encoded(with_positions(frame, options)), None, model)
    return [frame.ids(place) for place in request.plan(frame.head())[0]]


def queries_of(model: _native.Model, queries: Any, side: int) -> list[IdColumn]:
    """A list of nodes, or a table with the column node, or with user and resource."""
    if is_path(queries):
        raise InputError("queries is a list of nodes or a table: for one node, pass node")
    is_table = (
        isinstance(queries, Mapping)
        or hasattr(queries, "columns")
        or is_from(queries, "polars", "LazyFrame")
    )
    frame = frame_of(queries if is_table else {"node": queries})
    if places := _native.Request({}, None, model).query_columns(frame.header or [], side):
        return [frame.ids(place) for place in places]
    raise InputError("a table of queries needs the column node, or the columns user and resource")
