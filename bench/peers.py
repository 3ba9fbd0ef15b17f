"""Runs one peer on one file, writes its memberships table, and prints its seconds.

The time covers reading and fitting. Imports and writing are left out, in the peer's favour.
"""

import argparse
import importlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True)
class Edges:
    ids: NDArray[np.generic]
    sources: NDArray[np.int64]
    targets: NDArray[np.int64]
    weights: NDArray[np.float64] | None


def read(path: Path, skip: int) -> Edges:
    table = pd.read_csv(path, sep="\t", engine="pyarrow", header=None, skiprows=skip)
    codes, ids = pd.factorize(np.concatenate([table[0].to_numpy(), table[1].to_numpy()]))
    weights = table[2].to_numpy(float, copy=True) if table.shape[1] > 2 else None
    return Edges(ids, codes[: len(table)], codes[len(table) :], weights)


def partition(labels: list[int]) -> pd.DataFrame:
    return pd.DataFrame({"node": np.arange(len(labels)), "community": labels, "weight": 1.0})


def louvain(edges: Edges, _k: int) -> pd.DataFrame:
    import networkit

    ends = (edges.sources, edges.targets)
    graph = networkit.Graph(len(edges.ids), weighted=edges.weights is not None)
    graph.addEdges(ends if edges.weights is None else (edges.weights, ends))
    return partition(networkit.community.PLM(graph, refine=True).run().getPartition().getVector())


def leiden(edges: Edges, _k: int) -> pd.DataFrame:
    import igraph

    graph = igraph.Graph(len(edges.ids), np.column_stack([edges.sources, edges.targets]))
    return partition(graph.community_leiden("modularity", weights=edges.weights).membership)


def nmf(edges: Edges, k: int) -> pd.DataFrame:
    from scipy.sparse import csr_matrix
    from sklearn.decomposition import NMF

    weights = np.ones(len(edges.sources)) if edges.weights is None else edges.weights
    half = csr_matrix((weights, (edges.sources, edges.targets)), (len(edges.ids),) * 2)
    model = NMF(k, beta_loss="kullback-leibler", solver="mu", random_state=0)
    strengths = model.fit_transform(half + half.T) * model.components_.sum(axis=1)
    shares = strengths / np.maximum(strengths.sum(axis=1, keepdims=True), 1e-30)
    nodes, communities = np.nonzero(shares > 0.005)
    weights = shares[nodes, communities]
    return pd.DataFrame({"node": nodes, "community": communities, "weight": weights})


PEERS: dict[str, tuple[str, Callable[[Edges, int], pd.DataFrame]]] = {
    "louvain": ("networkit", louvain),
    "leiden": ("igraph", leiden),
    "nmf": ("sklearn.decomposition", nmf),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("edges", type=Path)
    parser.add_argument("k", type=int)
    parser.add_argument("skip", type=int, help="the lines above the first edge")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    module, find = PEERS[arguments.peer]
    for name in (module, "pyarrow.csv", "pyarrow.pandas_compat", "scipy.sparse"):
        importlib.import_module(name)

    start = time.perf_counter()
    edges = read(arguments.edges, arguments.skip)
    found = find(edges, arguments.k)
    print(time.perf_counter() - start)
    found.assign(node=edges.ids[found["node"]]).to_csv(arguments.out, sep="\t", index=False)


if __name__ == "__main__":
    main()
