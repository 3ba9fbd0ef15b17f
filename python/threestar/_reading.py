"""Any input, as the library's edges."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import InputError, InputWarning, OptionError
from ._frames import Frame, Head, frame_of
from ._graphs import graph_of, is_graph
from ._groups import group_frame
from ._ids import IdColumn, IdTypes, is_missing, text_of
from ._known import Known, native_table, records_frame
from ._matrices import Matrix, array_matrix, frame_matrix
from ._options import encoded, is_path, is_typed, paths_in

_LOG = logging.getLogger("threestar")

# A column with no more distinct numbers than this is not taken for ids.
_FEW_WEIGHTS = 20


@dataclass
class Input:
    edges: _native.Edges
    request: _native.Request
    id_types: list[IdTypes]


def read(
    job: _native.Job, data: Any, options: Mapping[str, Any], model: _native.Model | None = None
) -> Input:
    """With a `model`, the data are more edges for it."""
    options, labels = split_labels(options)
    kind = options.get("kind") or (model.kind if model else None)
    known, order = Known.take_from(options, is_graph(data)), None
    if files := paths_in(data):
        request = _native.Request(encoded(options), files[0], model)
        edges = request.read_files(job, files)
        found = Input(edges, request, [IdTypes() for _ in edges.types])
    elif graph := graph_of(data, kind, options.get("weight")):
        if options.get("columns") or kind == "folksonomy":
            raise OptionError("columns and folksonomies need a table, and this is a graph")
        frame, weight = graph.frame(), graph.weights is not None and "weight"
        options.update(kind=graph.kind, columns=[1, 2], weight=weight)
        found = _read_frame(job, frame, frame.head([]), options, model, graph.nodes)
        labels, order = labels if len(labels) else graph.labels, graph.order(found.edges.types)
        if any(graph.records):
            records = records_frame(graph.records, len(graph.records), order)
            found.edges.describe(job, native_table(records), None, False)
    elif matrix := array_matrix(data, options.get("format")):
        found = _read_matrix(job, matrix, options, model)
    elif kind == "hypergraph":
        found = _read_groups(job, data, options, model)
    else:
        found = _read_table(job, data, options, model)
    known.give_to(job, found.edges, order)
    _LOG.info("%s", found.edges.reading[0])
    annotate(found.edges, labels, kind)
    return found


def split_labels(options: Mapping[str, Any]) -> tuple[dict[str, Any], Any]:
    """The options for the library, and any labels that are in memory."""
    options = dict(options)
    if options.get("weight") == "none":
        options["weight"] = False
    return options, options.pop("labels") if _holds_names(options.get("labels")) else {}


def annotate(edges: _native.Edges, labels: Any, kind: str | None) -> None:
    """Sets the labels, and warns of what may not have been meant, given the `kind` asked for."""
    _set_labels(edges, labels)
    for note, options in edges.reading[1]:
        if not (kind and "kind" in options):
            warnings.warn(note, InputWarning, stacklevel=4)


def _read_table(
    job: _native.Job, data: Any, options: dict[str, Any], model: _native.Model | None
) -> Input:
    frame = frame_of(data)
    sample = frame.sample()
    if not options.get("weight"):
        request = _native.Request(encoded(with_positions(frame, options)), None, model)
        if matrix := frame_matrix(frame, sample, request):
            return _read_matrix(job, matrix, options, model)
    # NetworkX lists None for each weight of a graph that has none.
    if frame.names is None and len(frame.columns) == 3 and all(map(is_missing, frame.columns[2])):
        frame.columns.pop()
    if frame.names is None and not (model or any(map(options.get, ("kind", "columns", "weight")))):
        options["kind"] = _kind_of_rows(frame, sample, isinstance(data, np.ndarray))
    return _read_frame(job, frame, frame.head(sample), options, model, [])


def _read_groups(
    job: _native.Job, data: Any, options: dict[str, Any], model: _native.Model | None
) -> Input:
    frame = group_frame(data, options)
    head = frame.head()
    request = _native.Request(encoded(with_positions(frame, options)), None, model)
    if not request.has_lists(head):
        return _read_frame(job, frame, head, options, model, [])
    edges = request.read_lists(job, frame.head(frame.texts(None)))
    return Input(edges, request, [IdTypes() for _ in edges.types])


def _read_matrix(
    job: _native.Job, matrix: Matrix, options: Mapping[str, Any], model: _native.Model | None
) -> Input:
    if options.get("weight"):
        raise OptionError("a matrix's entries are its weights: only weight=False applies")
    request = _native.Request(encoded(options), None, model)
    edges = request.read_matrix(job, matrix)
    return Input(edges, request, [IdTypes.of([ids]) for ids in matrix.ids[: len(edges.types)]])


def _kind_of_rows(frame: Frame, sample: list[list[str]], is_array: bool) -> str:
    """Columns with no names are pairs, pairs and weights, or (user, tag, resource) triples."""
    if len(frame.columns) < 3:
        return "graph"
    third = frame.columns[2]
    types = {third.dtype.type} if third.dtype != object else set(map(type, third)) - {type(None)}
    if not all(issubclass(one, Number) for one in types):
        return "folksonomy"
    if not all(issubclass(one, Integral) for one in types):
        return "graph"
    first, second = (frame.ids(end) for end in (0, 1))
    has_one_type = not set(first.unique()).isdisjoint(second.unique())
    # A user gives one tag to many resources, where an edge has one weight.
    pairs = np.sort(first.values * (int(second.values.max(initial=0)) + 1) + second.values)
    repeats = np.count_nonzero(pairs[1:] == pairs[:-1])
    are_triples = 10 * repeats > len(pairs) and len({row[2] for row in sample}) > _FEW_WEIGHTS
    if are_triples and is_array:
        return "folksonomy"
    if are_triples or not has_one_type:
        raise InputError(
            'the third column could be weights or ids: pass kind="graph", "directed" or '
            '"bipartite" for weights, or kind="folksonomy" for triples'
        )
    return "graph"


def with_positions(frame: Frame, options: Mapping[str, Any]) -> dict[str, Any]:
    """A frame's own name for a column, even a number, comes before a position."""

    def position(column: object) -> object:
        is_name = frame.names is not None and not isinstance(column, bool) and column in frame.names
        return frame.names.index(column) + 1 if frame.names and is_name else column

    columns = options.get("columns")
    columns = (
        columns if columns is None or isinstance(columns, str) else list(map(position, columns))
    )
    return {**options, "columns": columns, "weight": position(options.get("weight"))}


def _read_frame(
    job: _native.Job,
    frame: Frame,
    head: Head,
    options: Mapping[str, Any],
    model: _native.Model | None,
    nodes: list[IdColumn],
) -> Input:
    request = _native.Request(encoded(with_positions(frame, options)), None, model)
    ends, weights, id_types = native_columns(frame, head, request, nodes)
    native_nodes = [one.native() for one in nodes]
    return Input(request.read_columns(job, head, ends, weights, native_nodes), request, id_types)


def native_columns(
    frame: Frame, head: Head, request: _native.Request, nodes: list[IdColumn]
) -> tuple[list[_native._Column], NDArray[np.float64] | None, list[IdTypes]]:
    """The ends and the weights that `request` picks by `head`, and the types of the ids."""
    places, weight, types = request.plan(head)
    ends = [frame.ids(place) for place in places]
    weights = None if weight is None else frame.numbers(weight)
    sides = [[column] for column in nodes] or ([ends] if types == 1 else [[end] for end in ends])
    return [end.native() for end in ends], weights, [IdTypes.of(columns) for columns in sides]


def _is_table(labels: Any) -> bool:
    return hasattr(labels, "columns")


def _holds_names(labels: Any) -> bool:
    """Otherwise `labels` is a file, or a file for each type of node, for the library to read."""
    names_files = is_typed(labels) and all(map(is_path, labels.values()))
    return _is_table(labels) or (hasattr(labels, "items") and not names_files)


def _set_labels(edges: _native.Edges, labels: Any) -> None:
    def holds_many(names: Any) -> bool:
        return _is_table(names) or hasattr(names, "items")

    if _is_table(labels) and len(edges.types) > 1:
        raise OptionError(f'say which nodes the labels name, as in {{"{edges.types[-1]}": table}}')
    by_type = dict.fromkeys(edges.types, labels)
    if isinstance(labels, Mapping) and labels and all(map(holds_many, labels.values())):
        by_type = dict(labels)
    for node_type, names in by_type.items():
        if node_type not in edges.types:
            raise OptionError(
                f"labels names the type {node_type!r}, and the types are {edges.types}"
            )
        side = edges.types.index(node_type)
        if _is_table(names):
            frame = frame_of(names, keep_index=True)
            edges.label_from(side, frame.head(frame.texts(None)))
        elif len(names):
            pairs = ((node, name) for node, name in names.items() if not is_missing(name))
            edges.set_labels(side, {text_of(node): str(name) for node, name in pairs})
