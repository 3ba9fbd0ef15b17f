"""Communities in the forms that people hold them in, as sets or as a table for the library."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from . import _native
from ._errors import InputError
from ._frames import Head, cell_text, frame_of, is_from
from ._ids import text_of
from ._model import Model
from ._options import is_path


def cover_of(communities: Any) -> _native._Cover:
    if isinstance(communities, Model):
        return communities._native
    if is_path(communities):
        return str(communities)
    if is_from(communities, "pandas", "Series"):
        index = communities.index
        if list(index) != list(range(len(index))):
            return _from_pairs(list(communities.items()))
    elif hasattr(communities, "columns") or _holds_columns(communities):
        frame = frame_of(communities)
        return _from_shares(communities) or frame.head(frame.texts(None))
    elif isinstance(communities, Mapping):
        return _from_pairs(list(communities.items()))
    # CDlib's results hold their lists.
    communities = getattr(communities, "communities", communities)
    if not _is_collection(communities):
        raise InputError(f"cannot read communities from a {type(communities).__name__}")
    return _from_shares(communities) or _from_items(list(communities))


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _holds_columns(communities: Any) -> bool:
    if not isinstance(communities, Mapping) or len(communities) > 10:
        return False
    return {"node", "community"} <= {str(name).casefold() for name in communities}


def _from_shares(table: Any) -> Head | None:
    """An array, or a frame with no names, that has a row of shares for each node."""
    if not hasattr(table, "shape") or len(table.shape) != 2 or table.shape[1] < 2:
        return None
    if any(isinstance(name, str) for name in getattr(table, "columns", [])):
        return None
    shares = np.asarray(table)
    if shares.dtype.kind not in "biuf" or shares.min(initial=0) < 0 or shares.max(initial=0) > 1:
        return None
    nodes = list(map(text_of, getattr(table, "index", range(len(shares)))))
    rows = [
        [node, *map(str, row)]
        for node, row in zip(nodes, shares.astype(float).tolist(), strict=True)
    ]
    return Head(["", *map(str, range(shares.shape[1]))], shares.shape[1] + 1, rows)


def _from_pairs(pairs: list[tuple[Any, Any]]) -> Head:
    """A node's community, its communities or its shares; or else a community's members."""
    if any(isinstance(value, Mapping) for _, value in pairs):
        rows = [
            [text_of(node), text_of(community), cell_text(share)]
            for node, shares in pairs
            for community, share in shares.items()
        ]
        return Head(["node", "community", "weight"], 3, rows)
    rows = [
        [text_of(key), cell_text(one)]
        for key, value in pairs
        for one in (value if _is_collection(value) else [value])
    ]
    has_lists = any(_is_collection(value) for _, value in pairs)
    return Head(["key", "value"] if has_lists else ["node", "community"], 2, rows)


def _from_items(items: list[Any]) -> _native._Cover:
    """A label for each node, (node, community) rows with perhaps a share, or sets of members."""
    if not any(map(_is_collection, items)):
        return Head(["community"], 1, [[cell_text(label)] for label in items])
    if not all(map(_is_collection, items)):
        raise InputError("a list of communities must hold only labels, or only sets or rows")
    rows = [list(map(text_of, item)) for item in items]
    widths = set(map(len, rows))
    if widths in ({2}, {3}) and not any(isinstance(item, Set) for item in items):
        columns = [set(column) for column in zip(*rows, strict=True)]
        has_shares = widths == {3} and any(isinstance(item[2], float) for item in items)
        if has_shares or (widths == {2} and min(map(len, columns)) < len(rows)):
            return Head(["node", "community", "weight"] if has_shares else None, len(columns), rows)
    return rows
