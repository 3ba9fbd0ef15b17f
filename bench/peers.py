"""Runs one peer on one file, writes its memberships table, and prints its seconds.

The time covers reading and fitting. Imports and writing are left out, in the peer's favour.
"""

import argparse
import importlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True)
class Edges:
    """Each end as a column of numbers. `ids` are those of the last type of node."""

    ids: NDArray[np.generic]
    ends: list[NDArray[np.int64]]
    weights: NDArray[np.float64] | None


def read(path: Path, skip: int, end_count: int, has_types: bool) -> Edges:
    table = pd.read_csv(path, sep="\t", engine="pyarrow", header=None, skiprows=skip)
    weights = table[end_count].to_numpy(float, copy=True) if table.shape[1] > end_count else None
    if has_types:
        ends, ids = zip(*(pd.factorize(table[end]) for end in range(end_count)), strict=True)
        return Edges(ids[-1].to_numpy(), list(ends), weights)
    codes, ids = pd.factorize(np.concatenate([table[0].to_numpy(), table[1].to_numpy()]))
    return Edges(ids, np.split(codes, 2), weights)


def weights_or_ones(edges: Edges) -> NDArray[np.float64]:
    return np.ones(len(edges.ends[0])) if edges.weights is None else edges.weights


def shares(strengths: NDArray[np.float64]) -> pd.DataFrame:
    fractions = strengths / np.maximum(strengths.sum(axis=1, keepdims=True), 1e-30)
    nodes, communities = np.nonzero(fractions > 0.005)
    weights = fractions[nodes, communities]
    return pd.DataFrame({"node": nodes, "community": communities, "weight": weights})


def partition(labels: list[int]) -> pd.DataFrame:
    return pd.DataFrame({"node": np.arange(len(labels)), "community": labels, "weight": 1.0})


def networkit_graph(edges: Edges) -> Any:
    import networkit

    ends = tuple(edges.ends)
    graph = networkit.Graph(len(edges.ids), weighted=edges.weights is not None)
    graph.addEdges(ends if edges.weights is None else (edges.weights, ends))
    return graph


def lfm(edges: Edges, _k: int) -> pd.DataFrame:
    import networkit

    graph = networkit_graph(edges)
    cover = networkit.community.LFM(graph, networkit.scd.LFMLocal(graph)).run().getCover()
    rows = [(node, one) for node in range(len(edges.ids)) for one in cover.subsetsOf(node)]
    return pd.DataFrame(rows, columns=["node", "community"])


def louvain(edges: Edges, _k: int) -> pd.DataFrame:
    import networkit

    graph = networkit_graph(edges)
    return partition(networkit.community.PLM(graph, refine=True).run().getPartition().getVector())


def leiden(edges: Edges, _k: int) -> pd.DataFrame:
    import igraph

    graph = igraph.Graph(len(edges.ids), np.column_stack(edges.ends))
    return partition(graph.community_leiden("modularity", weights=edges.weights).membership)


def infomap(edges: Edges, _k: int) -> pd.DataFrame:
    import igraph

    graph = igraph.Graph(len(edges.ids), np.column_stack(edges.ends))
    return partition(graph.community_infomap(edges.weights, trials=1).membership)


def python(edges: Edges, _k: int) -> pd.DataFrame:
    import threestar

    columns = dict(zip(["source", "target"], edges.ends, strict=True))
    weights = {} if edges.weights is None else {"weight": edges.weights}
    return threestar.fit(pd.DataFrame(columns | weights)).table().to_pandas()


def nmf(edges: Edges, k: int) -> pd.DataFrame:
    from scipy.sparse import csr_matrix
    from sklearn.decomposition import NMF

    half = csr_matrix((weights_or_ones(edges), tuple(edges.ends)), (len(edges.ids),) * 2)
    model = NMF(k, beta_loss="kullback-leibler", solver="mu", random_state=0)
    return shares(model.fit_transform(half + half.T) * model.components_.sum(axis=1))


def cp(solver: str, edges: Edges, k: int) -> pd.DataFrame:
    import pyttb

    np.random.seed(0)
    tensor = pyttb.sptensor(np.column_stack(edges.ends), weights_or_ones(edges)[:, None])
    model = getattr(pyttb, solver)(tensor, k, printitn=0)[0]
    users, tags, resources = model.factor_matrices
    # A component's strength at a resource is its sum over the users and tags, whatever their signs.
    return shares(np.maximum(resources * model.weights * users.sum(0) * tags.sum(0), 0))


def hy_mmsbm(edges: Edges, k: int) -> pd.DataFrame:
    from hypergraphx import Hypergraph
    from hypergraphx.communities.hy_mmsbm.model import HyMMSBM

    groups = pd.Series(edges.ends[1]).groupby(edges.ends[0]).agg(tuple)
    hypergraph = Hypergraph([group for group in groups if len(group) > 1])
    hypergraph.add_nodes(list(range(len(edges.ids))))
    model = HyMMSBM(K=k, assortative=True, seed=0)
    model.fit(hypergraph)
    return shares(model.u[hypergraph.get_mapping().transform(range(len(edges.ids)))])


def clique_leiden(edges: Edges, k: int) -> pd.DataFrame:
    from scipy.sparse import csr_matrix, triu

    incidence = csr_matrix((weights_or_ones(edges), tuple(edges.ends)))
    pairs = triu(incidence.T @ incidence, 1)
    return leiden(Edges(edges.ids, [pairs.row, pairs.col], pairs.data), k)


# The module to import, the ends of an edge, whether each has its own ids, and the fit.
PEERS: dict[str, tuple[str, int, bool, Callable[[Edges, int], pd.DataFrame]]] = {
    "louvain": ("networkit", 2, False, louvain),
    "leiden": ("igraph", 2, False, leiden),
    "infomap": ("igraph", 2, False, infomap),
    "lfm": ("networkit", 2, False, lfm),
    "nmf": ("sklearn.decomposition", 2, False, nmf),
    "python": ("threestar", 2, False, python),
    "cp_als": ("pyttb", 3, True, partial(cp, "cp_als")),
    "cp_apr": ("pyttb", 3, True, partial(cp, "cp_apr")),
    "hy_mmsbm": ("hypergraphx.communities.hy_mmsbm.model", 2, True, hy_mmsbm),
    "clique_leiden": ("igraph", 2, True, clique_leiden),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("edges", type=Path)
    parser.add_argument("k", type=int)
    parser.add_argument("skip", type=int, help="the lines above the first edge")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    module, end_count, has_types, find = PEERS[arguments.peer]
    for name in (module, "pyarrow.csv", "pyarrow.pandas_compat", "scipy.sparse"):
        importlib.import_module(name)

    start = time.perf_counter()
    edges = read(arguments.edges, arguments.skip, end_count, has_types)
    found = find(edges, arguments.k)
    print(time.perf_counter() - start)
    found.assign(node=edges.ids[found["node"]]).to_csv(arguments.out, sep="\t", index=False)


if __name__ == "__main__":
    main()
