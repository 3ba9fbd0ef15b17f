"""Networks with known communities, and scores against them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from . import _native
from ._covers import cover_of
from ._options import TruthOptions, encoded, is_path, require_known
from ._progress import job
from ._table import Table, table_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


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
    **options: Unpack[TruthOptions],
) -> dict[str, Any]:
    """Scores found communities against known ones, as `threestar evaluate --json` does.

    Each side is a model; a path; a list of sets of nodes; a dict or a Series from nodes to
    communities; (node, community) rows; a table; or a label for each of some numbered nodes.
    The options say how to read a table of the truth, as in `columns=("id", "club")`.
    """
    require_known(options, TruthOptions)
    request = _native.Request(encoded(options), truth if is_path(truth) else None, None)
    with job() as work:
        covers = cover_of(found), cover_of(truth)
        scores = _native.evaluate(work, covers, request, type, (p_value, fdr), pairs)
    return dict(json.loads(scores))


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
