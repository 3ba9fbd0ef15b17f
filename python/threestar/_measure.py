"""Networks with known communities, and scores against them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _native
from ._errors import InputError
from ._frames import Frame, frame_of
from ._ids import text_of
from ._model import Model
from ._options import is_path
from ._progress import job
from ._table import Table, table_of


class Planted(NamedTuple):
    """A generated network."""

    edges: Table
    """For `fit`."""
    truth: Table
    """For `evaluate`."""


def evaluate(
    found: Any,
    truth: Any,
    *,
    type: str | None = None,
    pairs: bool = False,
    p_value: float = 0.01,
    fdr: bool = False,
) -> dict[str, Any]:
    """Scores found communities against known ones, as `threestar evaluate --json` does.

    Each side is a model; a path; a list of sets of nodes; or a table with the columns node and
    community, and perhaps type, weight and member.
    """
    with job() as work:
        scores = _native.evaluate(work, (_cover(found), _cover(truth)), type, (p_value, fdr), pairs)
    return dict(json.loads(scores))


def _cover(communities: Any) -> _native._Cover:
    if isinstance(communities, Model):
        return communities._native
    if is_path(communities):
        return str(communities)
    if isinstance(communities, Mapping) or hasattr(communities, "columns"):
        return _shares(frame_of(communities))
    # CDlib's results hold their lists.
    return [
        list(map(text_of, members)) for members in getattr(communities, "communities", communities)
    ]


def _shares(frame: Frame) -> list[_native._ShareRow]:
    places = {name.casefold(): place for place, name in enumerate(frame.header or [])}
    if not {"node", "community"} <= places.keys():
        raise InputError("a table of communities needs the columns node and community")

    def texts(name: str) -> list[str]:
        return list(map(text_of, frame.ids(places[name]).array().tolist()))

    def numbers(name: str, kind: type) -> list[Any]:
        if name not in places:
            return [None] * len(nodes)
        return list(np.asarray(frame.columns[places[name]], float).astype(kind).tolist())

    nodes, communities = texts("node"), texts("community")
    types = texts("type") if "type" in places else [""] * len(nodes)
    weights, members = numbers("weight", float), numbers("member", bool)
    # A model's own table has -1 for a node about which nothing is known.
    communities = ["" if community == "-1" else community for community in communities]
    return list(zip(types, nodes, communities, weights, members, strict=True))


def generate_mmsb(
    nodes: int = 1000,
    k: int = 5,
    *,
    kind: Literal["graph", "directed", "bipartite"] | None = None,
    right_nodes: int | None = None,
    alpha0: float | None = None,
    degree: float | None = None,
    noise: float | None = None,
    tail: float | None = None,
    skew: float | None = None,
    shift: int | None = None,
    weighted: bool = False,
    seed: int = 0,
) -> Planted:
    """A graph from the mixed-membership stochastic block model, as `threestar generate mmsb`."""
    return _generate("mmsb", locals())


def generate_mmsf(
    users: int = 300,
    tags: int = 300,
    resources: int = 1000,
    k: int = 5,
    *,
    p: float | None = None,
    q: float | None = None,
    q_tags: float | None = None,
    pure: float | None = None,
    mixing: Literal["dirichlet", "neighbours"] | None = None,
    alpha0: float | None = None,
    tail: float | None = None,
    skew: float | None = None,
    weighted: bool = False,
    seed: int = 0,
) -> Planted:
    """Triples from the mixed-membership stochastic folksonomy, as `threestar generate mmsf`."""
    settings = dict(locals())
    nodes = [settings.pop(name) for name in ("users", "tags", "resources")]
    return _generate("mmsf", {**settings, "nodes": nodes})


def generate_lfr(
    nodes: int = 1000,
    *,
    mixing: float | None = None,
    overlap: float | None = None,
    memberships: int | None = None,
    degree: float | None = None,
    max_degree: int | None = None,
    degree_exponent: float | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    size_exponent: float | None = None,
    seed: int = 0,
) -> Planted:
    """A graph from the LFR benchmark, as `threestar generate lfr`."""
    return _generate("lfr", locals())


def _generate(model: str, settings: Mapping[str, object]) -> Planted:
    changes = {name: value for name, value in settings.items() if value is not None}
    with job() as work:
        tables = _native.generate(work, model, json.dumps(changes, default=np.generic.item))
    return Planted(*map(table_of, tables))
