"""Any input, as the library's edges."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import InputError, InputWarning, OptionError
from ._frames import Frame, frame_of
from ._graphs import graph_of
from ._ids import IdColumn, IdTypes, text_of
from ._options import encoded, is_path

_LOG = logging.getLogger("threestar")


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
    files = [data] if is_path(data) else data if isinstance(data, list | tuple) else []
    if files and all(map(is_path, files)):
        request = _native.Request(encoded(options), files[0], model)
        edges = request.read_files(job, files)
        found = Input(edges, request, [IdTypes() for _ in edges.types])
    elif graph := graph_of(data, kind, options.get("weight")):
        if options.get("columns") or kind == "folksonomy":
            raise OptionError("columns and folksonomies need a table, and this is a graph")
        options.update(kind=graph.kind, weight=None if graph.weights is not None else False)
        found, labels = (
            _read_frame(job, graph.frame(), options, model, graph.nodes),
            labels or graph.labels,
        )
    else:
        frame = frame_of(data)
        if frame.names is None and not (kind or options.get("columns") or options.get("weight")):
            options["kind"] = _kind_of_rows(frame, data)
        found = _read_frame(job, frame, options, model, [])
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


def _kind_of_rows(frame: Frame, data: object) -> str:
    """Three columns with no names are triples, unless the third is of floats."""
    if len(frame.columns) < 3:
        return "graph"
    third = frame.columns[2]
    if third.dtype.kind == "f" or (third.dtype == object and float in set(map(type, third))):
        return "graph"
    if isinstance(data, np.ndarray) and data.dtype.kind == "f":
        raise InputError(
            'the third column could be weights or ids: pass kind="graph", "directed" or '
            '"bipartite" for weights, or kind="folksonomy" for triples'
        )
    return "folksonomy"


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
    options: Mapping[str, Any],
    model: _native.Model | None,
    nodes: list[IdColumn],
) -> Input:
    request = _native.Request(encoded(with_positions(frame, options)), "data", model)
    ends, weights, id_types = native_columns(frame, request, nodes)
    header, native_nodes = (frame.header, len(frame.columns)), [one.native() for one in nodes]
    return Input(request.read_columns(job, header, ends, weights, native_nodes), request, id_types)


def native_columns(
    frame: Frame, request: _native.Request, nodes: list[IdColumn]
) -> tuple[list[_native._Column], NDArray[np.float64] | None, list[IdTypes]]:
    """The ends and the weights that `request` picks from `frame`, and the types of its ids."""
    places, weight, types = request.plan(frame.header, len(frame.columns))
    ends = [frame.ids(place) for place in places]
    weights = None if weight is None else frame.numbers(weight)
    sides = [[column] for column in nodes] or ([ends] if types == 1 else [[end] for end in ends])
    return [end.native() for end in ends], weights, [IdTypes.of(columns) for columns in sides]


def _holds_names(labels: Any) -> bool:
    """Otherwise `labels` is a file, or a file for each type of node, for the library to read."""
    types = {"node", "left", "right", "user", "tag", "resource"}
    return hasattr(labels, "items") and not all(
        key in types and is_path(one) for key, one in labels.items()
    )


def _set_labels(edges: _native.Edges, labels: Any) -> None:
    is_by_type = len(labels) > 0 and all(hasattr(names, "items") for _, names in labels.items())
    for node_type, names in (
        labels.items() if is_by_type else zip(edges.types, [labels] * 3, strict=False)
    ):
        if node_type not in edges.types:
            raise OptionError(
                f"labels names the type {node_type!r}, and the types are {edges.types}"
            )
        if len(names):
            texts = {text_of(node): str(name) for node, name in names.items()}
            edges.set_labels(edges.types.index(node_type), texts)
