"""Every kind of input gives what the command gives from a file."""

from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import threestar
from scipy import sparse


def as_matrix(edges, size=600):
    ones = np.ones(len(edges["source"]))
    return sparse.coo_array(
        (edges.get("weight", ones), (edges["source"], edges["target"])), (size, size)
    )


def rows(edges):
    return list(zip(*(column.tolist() for column in edges.values()), strict=True))


def in_chunks(edges):
    return pa.concat_tables([pa.table(edges).slice(0, 100), pa.table(edges).slice(100)])


def as_networkx(edges):
    graph = nx.Graph()
    (graph.add_weighted_edges_from if "weight" in edges else graph.add_edges_from)(rows(edges))
    return graph


TABLES = {
    "pandas": pd.DataFrame,
    "categories": lambda edges: pd.DataFrame(edges).astype(
        dict.fromkeys(list(edges)[:2], "category")
    ),
    "nullable": lambda edges: pd.DataFrame(edges).convert_dtypes(),
    "shuffled": lambda edges: pd.DataFrame(edges).sample(frac=1, random_state=1),
    "polars": lambda edges: pl.DataFrame({name: cells.tolist() for name, cells in edges.items()}),
    "lazy": lambda edges: TABLES["polars"](edges).lazy(),
    "arrow": in_chunks,
    "dict": lambda edges: {name: cells.tolist() for name, cells in edges.items()},
    "list": rows,
}
GRAPHS = {
    "networkx": as_networkx,
    "igraph": lambda edges: igraph.Graph.TupleList(rows(edges), weights="weight" in edges),
}
NUMBERED = {
    "numpy": lambda edges: np.column_stack(list(edges.values())),
    "scipy": lambda edges: as_matrix(edges) + as_matrix(edges).T,
    "scipy matrix": lambda edges: sparse.csc_matrix(as_matrix(edges) + as_matrix(edges).T),
}


@pytest.mark.parametrize("form", ["numbers", "texts", "weights", "triples"])
def test_each_input_matches_the_command(form, graph, tagging, command):
    edges, makers = dict(graph.edges), TABLES | GRAPHS | NUMBERED
    if form == "texts":
        edges = {name: np.array([f"n{one}é" for one in ids], object) for name, ids in edges.items()}
        makers = TABLES | GRAPHS | {"numpy": lambda edges: NUMBERED["numpy"](edges).astype(str)}
    elif form == "weights":
        edges["weight"] = 0.5 + np.arange(len(edges["source"])) % 4
    elif form == "triples":
        edges, makers = dict(tagging.edges), TABLES | {"numpy": NUMBERED["numpy"]}
        del makers["list"]
    pd.DataFrame(edges).to_csv("edges.csv", index=False)
    command("fit", "edges.csv", "-k", 3, "--seed", 5, "-o", "expected")
    for name, make in (makers | {"path": lambda _: Path("edges.csv")}).items():
        threestar.fit(make(edges), k=3, seed=5).save("found")
        for table in ("memberships.tsv", "nodes.tsv", "communities.tsv"):
            assert Path("found", table).read_bytes() == Path("expected", table).read_bytes(), name


@pytest.mark.parametrize(
    "name",
    [
        int,
        str,
        lambda n: f"{n:03}",
        lambda n: (n, "x"),
        lambda n: n + 0.5,
        lambda n: 2**70 + n,
        lambda n: -n,
    ],
)
def test_ids_keep_their_type_and_value(name):
    graph = nx.relabel_nodes(nx.barbell_graph(6, 0), name)
    graph.add_node(name(99))
    model = threestar.fit(graph, k=2)
    assert {(type(one), one) for one in model.ids()} == {(type(one), one) for one in graph}
    halves = {frozenset(map(name, range(6))), frozenset(map(name, range(6, 12)))}
    assert set(map(frozenset, model.communities())) == halves
    assert set(model.table()["node"].tolist()) == set(model.to_frame().index) == set(graph)
    assert model.node(name(3))["node"] == name(3)
    assert model.suggest(name(3), top=1)["suggestion"].tolist()[0] in graph


def test_a_matrix_keeps_its_rows_in_order():
    blocks = sparse.block_diag([np.ones((12, 5)), np.zeros((3, 1)), np.ones((11, 7))], "csr")
    model = threestar.fit(blocks, k=2)
    assert (model.kind, model.ids("left"), model.ids("right")) == (
        "bipartite",
        [*range(26)],
        [*range(13)],
    )
    shares = model.to_numpy("left")
    assert shares.sum(axis=1).tolist() == [1] * 12 + [0] * 3 + [1] * 11
    assert (shares[:12] == shares[0]).all() and (shares[15:] == 1 - shares[0]).all()
    assert (model.to_sparse().toarray() == np.vstack([shares, model.to_numpy("right")])).all()
    with pytest.raises(threestar.OptionError, match="share an id"):
        model.communities()


def test_graphs_keep_their_direction_sides_and_labels(graph):
    assert threestar.fit(as_matrix(graph.edges), k=2).kind == "directed"
    assert threestar.fit(nx.DiGraph(rows(graph.edges)), k=2).kind == "directed"
    women = nx.davis_southern_women_graph()
    for data in (
        women,
        igraph.Graph.Biadjacency(
            nx.bipartite.biadjacency_matrix(women, women.graph["top"]).toarray().tolist()
        ),
    ):
        assert len(threestar.fit(data, k=2).ids("left")) == 18
    labelled = threestar.fit(graph.edges, k=2, labels={0: "zero"})
    assert labelled.node("zero")["node"] == 0


def test_columns_go_by_name_or_position(graph):
    frame = pd.DataFrame({"when": 7, 2019: graph.edges["source"], "a,b": graph.edges["target"]})
    for columns in ([2019, "a,b"], (2, 3)):
        found = threestar.inspect(frame, columns=columns, kind="graph")
        assert (found["nodes"], found["edges"]) == (600, len(frame))
    with pytest.raises(threestar.InputError, match=r'kind="bipartite" columns=\(2, 3\)'):
        threestar.fit(frame)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table, dict, TABLES["nullable"]])
@pytest.mark.parametrize(
    "change",
    [
        {"weight": [1.0, 2.0, None]},
        {"weight": [1.0, 2.0, -1.0]},
        {"weight": ["1", "2", "heavy"]},
    ],
)
def test_a_bad_value_names_its_row(make, change):
    with pytest.raises(threestar.InputError, match="row 2"):
        threestar.fit(make({"source": [1, 2, 3], "target": [2, 3, 1]} | change))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (nx.Graph([(1, 2), ("1", 2)]), "would be one node"),
        (np.ones((2, 9)), "transpose it"),
        (np.array([[1.0, 2.0, 3.0]]), "weights or ids"),
        (sparse.csr_array([[0, -1], [1, 0]]), "row 0, column 1"),
        ([(1, 2), (3,)], "one length"),
        ([([1], 2)], "hashable"),
        ({"source": [1, 2], "target": [2]}, "differ in length"),
        (pd.DataFrame({"source": [], "target": []}), "no edge"),
        (7, "cannot read"),
        ("absent.csv", "absent.csv"),
    ],
)
def test_bad_data_names_the_cause(data, cause):
    with pytest.raises(threestar.InputError, match=cause):
        threestar.fit(data)


def test_edges_that_look_directed_are_mentioned():
    with pytest.warns(threestar.InputWarning, match='kind="directed"'):
        threestar.fit([(1, 2), (2, 1), (2, 3), (3, 1)])


def test_a_columns_name_may_hold_a_comma():
    Path("mail.csv").write_text('sent,"Last, First",to\n1,"Doe, J",b\n2,b,c\n3,c,"Doe, J"\n')
    assert threestar.fit("mail.csv", columns=["Last, First", "to"], kind="graph").ids() == [
        "Doe, J",
        "b",
        "c",
    ]
