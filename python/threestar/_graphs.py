"""NetworkX's and igraph's graphs, as tables of edges."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError, OptionError
from ._frames import Frame, is_from
from ._ids import IdColumn, is_missing, objects
from ._known import Order


@dataclass
class Graph:
    kind: str
    ends: list[IdColumn]
    weights: NDArray[Any] | None
    nodes: list[IdColumn]
    """Those of each type, with or without an edge."""
    labels: dict[Any, Any]
    ids: list[Any]
    """All nodes, in the library's order."""
    is_right: NDArray[np.bool_]
    records: list[dict[Any, Any]]
    """Each one's other attributes."""

    def order(self, types: list[str]) -> Order:
        return self.ids, [types[side] for side in self.is_right.tolist()] if types[1:] else None

    def frame(self) -> Frame:
        columns = [*self.ends, *([] if self.weights is None else [self.weights])]
        return Frame(columns, ["source", "target", "weight"][: len(columns)])


def is_graph(data: Any) -> bool:
    return is_from(data, "networkx", "Graph") or is_from(data, "igraph", "Graph")


def _others(record: dict[Any, Any], *taken: str) -> dict[Any, Any]:
    return {
        name: value for name, value in record.items() if name not in taken and value is not None
    }


def graph_of(data: Any, kind: str | None, weight: object) -> Graph | None:
    """`weight` names an attribute of the edges, or is False for none."""
    if is_from(data, "networkx", "Graph"):
        return _from_networkx(data, kind, weight)
    if is_from(data, "igraph", "Graph"):
        return _from_igraph(data, kind, weight)
    return None


def _from_networkx(graph: Any, kind: str | None, weight: object) -> Graph:
    numbers = dict(zip(graph, range(len(graph)), strict=True))
    sources, targets, weights = [], [], []
    for source, target, value in graph.edges(data=weight or "weight"):
        sources.append(numbers[source])
        targets.append(numbers[target])
        weights.append(value)
    ends = np.array([sources, targets], dtype=np.int64)
    sides, labels = (
        [value for _, value in graph.nodes(data=name)] for name in ("bipartite", "label")
    )
    records = [_others(own, "bipartite", "label") for own in graph.nodes.values()]
    return _Parts(list(graph), ends, weights, sides, labels, records, graph.is_directed()).graph(
        kind, weight
    )


def _from_igraph(graph: Any, kind: str | None, weight: object) -> Graph:
    def values(items: Any, name: object) -> list[Any]:
        return list(items[name]) if name in items.attribute_names() else [None] * len(items)

    names, labels = values(graph.vs, "name"), values(graph.vs, "label")
    if None in names or len(set(names)) < len(names):
        names, labels = list(range(len(names))), labels if any(labels) else names
    ends = np.array(graph.get_edgelist(), dtype=np.int64).reshape(-1, 2).T
    # igraph reads a file's missing numbers as NaN.
    weights = [None if is_missing(one) else one for one in values(graph.es, weight or "weight")]
    sides = values(graph.vs, "type")
    records = [_others(own.attributes(), "name", "label") for own in graph.vs]
    return _Parts(names, ends, weights, sides, labels, records, graph.is_directed()).graph(
        kind, weight
    )


@dataclass
class _Parts:
    """A library's graph. An attribute that a node or an edge lacks is None."""

    ids: list[Any]
    ends: NDArray[np.int64]
    weights: list[Any]
    sides: list[Any]
    labels: list[Any]
    records: list[dict[Any, Any]]
    is_directed: bool

    def graph(self, kind: str | None, weight: object) -> Graph:
        has_weights = weight is not False and self.weights.count(None) < len(self.weights)
        if weight and not has_weights:
            raise OptionError(f"no edge has the attribute {weight!r}")
        weights = (
            objects([1 if one is None else one for one in self.weights]) if has_weights else None
        )
        labels = {
            node: label
            for node, label in zip(self.ids, self.labels, strict=True)
            if label is not None
        }
        is_right = np.array([side == 1 for side in self.sides], dtype=bool)
        has_sides = all(side in (0, 1) for side in self.sides)
        crosses = has_sides and bool(np.all(is_right[self.ends[0]] != is_right[self.ends[1]]))
        kind = kind or ("directed" if self.is_directed else "bipartite" if crosses else "graph")
        nodes, (sources, targets) = IdColumn(np.arange(len(self.ids)), self.ids), self.ends
        known = labels, self.ids, is_right, self.records
        if kind not in ("bipartite", "hypergraph"):
            return Graph(kind, [nodes.take(sources), nodes.take(targets)], weights, [nodes], *known)
        if not crosses:
            raise InputError(
                "a bipartite graph needs each node's side, 0 or 1, in the attribute bipartite "
                "(NetworkX) or type (igraph), and no edge within a side"
            )
        is_turned = is_right[sources]
        ends = [np.where(is_turned, targets, sources), np.where(is_turned, sources, targets)]
        sides = [nodes.take(~is_right), nodes.take(is_right)]
        return Graph(kind, [nodes.take(end) for end in ends], weights, sides, *known)
