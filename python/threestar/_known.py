"""What is known of the nodes besides their edges: attributes and seeds."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import InputError, OptionError
from ._frames import Frame, cell_text, frame_of, is_from
from ._ids import IdColumn, is_missing, objects
from ._options import is_path, is_typed, paths_in

# The nodes of a graph in its own order, and each one's type if it has several.
Order = tuple[list[Any], list[str] | None]
# Something about the nodes of one type, or of any.
_Typed = tuple[str | None, Any]


@dataclass
class Known:
    """What the library cannot read for itself."""

    attributes: list[_Typed]
    seeds: list[_Typed]

    @classmethod
    def take_from(cls, options: dict[str, Any], is_graph: bool) -> Known:
        """Leaves only files in `options`. A graph in memory may have attributes to name."""

        def take(name: str) -> list[_Typed]:
            files: list[_Typed] = []
            others: list[_Typed] = []
            names_own = is_graph and name == "attributes"
            for item in _items(options.pop(name, None), name == "attributes"):
                is_file = is_path(item[1]) and (not names_own or Path(item[1]).exists())
                (files if is_file else others).append(item)
            if files:
                options[name] = files if name == "attributes" else files[0]
            return others

        known = cls(take("attributes"), take("seeds"))
        if len(known.seeds) + ("seeds" in options) > 1:
            raise OptionError("seeds of several types go in one table, with a column called type")
        return known

    def give_to(self, job: _native.Job, edges: _native.Edges, order: Order | None) -> None:
        for node_type, data in self.attributes:
            if is_path(data):
                edges.use_attributes(str(data))
            else:
                edges.describe(job, attribute_table(data, order), node_type, True)
        for node_type, data in self.seeds:
            frame = _seed_frame(data, order)
            edges.seed(frame.head(frame.texts(None)), node_type)


def _items(value: Any, may_be_many: bool) -> list[_Typed]:
    if value is None or value is False:
        return []
    if value is True:
        return [(None, "all")]
    if is_typed(value) and not any(isinstance(one, list | tuple | set) for one in value.values()):
        return list(value.items())
    if may_be_many and paths_in(value) and not is_path(value):
        return [(None, one) for one in value]
    return [(None, value)]


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _has_columns(data: Mapping[Any, Any]) -> bool:
    return any(name in data and _is_collection(data[name]) for name in ("node", "id"))


def _keyed(rows: NDArray[Any], height: int, order: Order | None, others: Frame) -> Frame:
    """`others`, with the node of each of the `rows` of something that has a row for each node."""
    ids, types = order or (None, None)
    if ids is not None and len(ids) != height:
        raise InputError(f"there are {height:,} rows for the graph's {len(ids):,} nodes")
    columns = {"node": IdColumn(rows, ids)}
    if types:
        columns["type"] = IdColumn.of(types).take(rows)
    return Frame([*columns.values(), *others.columns], [*columns, *(others.names or [])])


def records_frame(records: Iterable[Mapping[Any, Any]], height: int, order: Order) -> Frame:
    """A row for each value in each node's record. A list of numbers is as many attributes."""
    rows: list[int] = []
    names: list[Any] = []
    values: list[str] = []
    for row, record in enumerate(records):
        for name, value in record.items():
            items = list(value) if _is_collection(value) else [value]
            is_vector = _is_collection(value) and all(isinstance(one, Number) for one in items)
            rows += [row] * len(items)
            names += (
                [f"{name}[{at}]" for at in range(len(items))] if is_vector else [name] * len(items)
            )
            values += map(cell_text, items)
    others = Frame([IdColumn.of(names), IdColumn.of(values)], ["attribute", "value"])
    return _keyed(np.array(rows, np.int64), height, order, others)


def _matrix_frame(matrix: Any, order: Order | None) -> Frame:
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError("a matrix of attributes needs a row of numbers for each node")
    if isinstance(matrix, np.ndarray):
        matrix = np.asarray(matrix)
        is_sparse = 2 * np.count_nonzero(matrix) <= matrix.size and matrix.shape[1] >= 20
        rows, columns = np.nonzero(matrix if is_sparse else np.ones(matrix.shape, bool))
        values = matrix[rows, columns]
    else:
        matrix = matrix.tocoo()
        rows, columns, values = matrix.row, matrix.col, matrix.data
    others = Frame([IdColumn(columns), values.astype(np.float64)], ["attribute", "value"])
    return _keyed(rows, matrix.shape[0], order, others)


def _attribute_frame(data: Any, order: Order | None) -> Frame:
    sparse = sys.modules.get("scipy.sparse")
    if (sparse and sparse.issparse(data)) or (
        isinstance(data, np.ndarray) and data.dtype.kind in "biuf"
    ):
        return _matrix_frame(data.reshape(-1, 1) if data.ndim == 1 else data, order)
    if is_from(data, "pandas", "Series"):
        data = data.to_frame("value" if data.name is None else data.name)
    if isinstance(data, Mapping) and not _has_columns(data):
        records = (own if isinstance(own, Mapping) else {"value": own} for own in data.values())
        return records_frame(records, len(data), (list(data), None))
    return frame_of(data, keep_index=True)


def native_table(frame: Frame) -> _native._Attributes:
    def cells(place: int) -> Any:
        own = frame.columns[place]
        if "float" in str(getattr(own, "dtype", getattr(own, "type", ""))).lower():
            if is_from(own, "pandas", "Series"):
                own = own.to_numpy(np.float64, na_value=np.nan)
            return np.require(own, np.float64, ["C", "ALIGNED"])
        lists = frame.lists(place)
        texts = lists and ["|".join(map(cell_text, items)) for items in lists]
        return (IdColumn.of(texts) if texts else frame.ids(place)).native()

    return frame.head(), list(map(cells, range(len(frame.columns))))


def attribute_table(data: Any, order: Order | None = None) -> _native._Attributes:
    return native_table(_attribute_frame(data, order))


def _seed_frame(data: Any, order: Order | None) -> Frame:
    def pairs(rows: Iterable[tuple[Any, Any]]) -> Frame:
        nodes, names = zip(*[*rows, (None, None)], strict=True)
        return Frame([objects(nodes), objects(names)], ["node", "community"])

    if is_from(data, "pandas", "Series"):
        return pairs(data.items())
    if isinstance(data, np.ndarray) and data.ndim == 1:
        data = data.tolist()
    if isinstance(data, list | tuple) and not any(map(_is_collection, data)):
        # As in scikit-learn, -1 is a node of which nothing is known.
        names = objects([None if is_missing(one) or one == -1 else one for one in data])
        return _keyed(np.arange(len(data)), len(data), order, Frame([names], ["community"]))
    if isinstance(data, list | tuple) and not all(
        type(one) is tuple and len(one) == 2 for one in data
    ):
        data = dict(enumerate(data))
    if isinstance(data, Mapping) and not _has_columns(data):
        if all(map(_is_collection, data.values())):
            return pairs((node, name) for name, nodes in data.items() for node in nodes)
        return pairs(data.items())
    return frame_of(data, keep_index=True)
