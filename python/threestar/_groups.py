"""A hypergraph's groups in memory, as rows of a group and a node."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from itertools import chain
from typing import Any

import numpy as np

from ._frames import Frame, frame_of
from ._ids import IdColumn


def _rows(groups: IdColumn, lists: list[Any], weights: dict[Any, Any]) -> Frame:
    """`weights` has a column with a row for each group, or none. A repeated member counts once."""
    members = [dict.fromkeys(own) for own in lists]
    rows = np.repeat(np.arange(len(members)), list(map(len, members)))
    ends = [groups.take(rows), IdColumn.of(chain.from_iterable(members))]
    columns = [*ends, *(np.asarray(own)[rows] for own in weights.values())]
    return Frame(columns, ["group", "node", *weights])


def _are_groups(data: Any) -> bool:
    """Tuples that are all pairs are rows of a group and a node."""
    return (
        isinstance(data, list | tuple)
        and all(isinstance(one, Collection) and not isinstance(one, str | Mapping) for one in data)
        and not all(isinstance(one, tuple) and len(one) == 2 for one in data)
    )


def group_frame(data: Any, options: dict[str, Any]) -> Frame:
    """From a list of groups, a dict of them, or a table, whose `columns` option it may use up."""
    columns = options.get("columns")
    if isinstance(data, Mapping) and not (columns or {"group", "node"} <= data.keys()):
        return _rows(IdColumn.of(data), list(data.values()), {})
    if _are_groups(data):
        return _rows(IdColumn(np.arange(len(data))), list(data), {})
    frame = frame_of(data)
    names = frame.names or []
    wanted = columns.split(",") if isinstance(columns, str) else columns or []
    places = [names.index(name) for name in wanted if name in names]
    for place in places[-1:] or range(len(frame.columns)):
        if lists := frame.lists(place):
            others = [at for at in places or [*frame.index, 0] if at != place]
            groups = frame.ids(others[0]) if others else None
            if groups is None or not (places or len(groups.unique()) == len(lists)):
                groups = IdColumn(np.arange(len(lists)))
            weight = options.get("weight") or "weight"
            weights = {weight: frame.columns[names.index(weight)]} if weight in names else {}
            options.pop("columns", None)
            return _rows(groups, lists, weights)
    return frame
