"""Tables and matrices as other libraries make and save them."""

import json
import os
import subprocess
import sys
import uuid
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

GRAPH = nx.les_miserables_graph()
EDGES = nx.to_pandas_edgelist(GRAPH)
MATRIX = nx.to_pandas_adjacency(GRAPH)
UNKNOWN = EDGES.set_axis(["who", "whom", "scenes"], axis=1)


def degrees(model):
    nodes = model.table("nodes")
    return dict(zip(nodes["node"].tolist(), nodes["strength"].round(3).tolist(), strict=True))


def saved(name, write):
    write(name)
    return name


FORMS = {
    "whole weights": lambda: list(GRAPH.edges(data="weight")),
    "edges with data": lambda: GRAPH.edges(data=True),
    "records": lambda: EDGES.to_dict("records"),
    "similarity": lambda: EDGES.rename(columns={"weight": "sim"}).assign(year=1862),
    "both ends in the index": lambda: EDGES.set_index(["source", "target"]),
    "grouped": lambda: EDGES.groupby(["source", "target"])["weight"].sum(),
    "adjacency frame": lambda: MATRIX,
    "rows in another order": lambda: MATRIX.sample(frac=1, random_state=0),
    "names in a column": lambda: pl.from_pandas(MATRIX.reset_index(names="name")),
    "read back": lambda: pd.read_csv(saved("m.csv", MATRIX.to_csv)),
    "triangle": lambda: MATRIX.where(np.tri(len(MATRIX), dtype=bool)),
    "matrix.csv": lambda: saved("m.csv", MATRIX.to_csv),
    "matrix.xlsx": lambda: saved("m.xlsx", MATRIX.to_excel),
    "matrix.parquet": lambda: saved("m.parquet", MATRIX.to_parquet),
    "edges.xlsx": lambda: saved("e.xlsx", EDGES.to_excel),
    "partitions": lambda: saved("e", lambda to: EDGES.to_parquet(to, partition_cols=["source"])),
    "node-link": lambda: saved(
        "g.json", lambda to: Path(to).write_text(json.dumps(nx.node_link_data(GRAPH)))
    ),
}
NEEDING_KIND = {
    "index": lambda: UNKNOWN.set_index("who"),
    "index in Arrow": lambda: pa.Table.from_pandas(UNKNOWN.set_index("who")),
    "index in Parquet": lambda: saved("e.parquet", UNKNOWN.set_index("who").to_parquet),
    "old index": lambda: pd.read_csv(saved("e.csv", UNKNOWN.to_csv)),
}


@pytest.mark.parametrize("form", FORMS | NEEDING_KIND)
def test_each_form_is_the_graph(form):
    kind = "graph" if form in NEEDING_KIND else None
    model = threestar.fit((FORMS | NEEDING_KIND)[form](), k=1, kind=kind)
    assert model.kind == "graph" and degrees(model) == degrees(threestar.fit(GRAPH, k=1))


def test_an_array_of_similarities_is_a_graph_up_to_rounding():
    random = np.random.default_rng(0)
    signals = np.repeat(random.normal(size=(3, 200)), 10, axis=0) + random.normal(size=(30, 200))
    similar = np.corrcoef(signals) * (1 + 1e-12 * random.normal(size=(30, 30)))
    for data in (similar, pd.DataFrame(similar), sparse.csr_array(similar)):
        with pytest.raises(threestar.InputError, match='negative="drop"'):
            threestar.fit(data)
        model = threestar.fit(data, negative="drop")
        assert model.kind == "graph"
        assert threestar.evaluate(model, np.repeat(range(3), 10))["ari"] == 1


def test_a_cross_table_is_bipartite():
    women = nx.davis_southern_women_graph()
    visits = pd.DataFrame(list(women.edges(women.graph["top"])), columns=["woman", "event"])
    found = threestar.inspect(pd.crosstab(visits["woman"], visits["event"], margins=True))
    assert (found["kind"], found["nodes"], found["edges"]) == ("bipartite", 32, 89)


def test_views_of_edges_are_read():
    multi = nx.MultiGraph(list(GRAPH.edges))
    for view in (GRAPH.edges, multi.edges, nx.Graph(list(GRAPH.edges)).edges(data="weight")):
        found = threestar.inspect(view)
        assert (found["kind"], found["edges"], found["weights"]) == ("graph", 254, None)


def test_whole_numbers_after_two_types_need_a_kind():
    rows = [(f"u{n % 5}", f"film{n}", 1 + n % 5) for n in range(20)]
    with pytest.raises(threestar.InputError, match="weights or ids"):
        threestar.fit(rows)
    assert threestar.inspect(rows, kind="bipartite")["weights"]["most"] == 5


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table, dict])
@pytest.mark.parametrize(
    "target", [[2, 3, None], [2.0, 3.0, np.nan], ["2", "3", "NA"], ["b", "c", " "]]
)
def test_a_row_with_a_blank_id_is_skipped(make, target):
    source = ["1", "2", "9"] if isinstance(target[0], str) else [1, 2, 9]
    with pytest.warns(threestar.InputWarning, match="1 row with a blank id"):
        found = threestar.inspect(make({"source": source, "target": target, "n": [1, 2, None]}))
    assert (found["edges"], found["cleaning"]["blank_ids"]) == (2, 1)


def test_ids_and_weights_of_other_types():
    ids = [uuid.UUID(int=n) for n in range(3)]
    column = pa.array([one.bytes for one in ids], pa.uuid())
    assert threestar.fit(pa.table({"from": column[:2], "to": column[1:]}), k=1).ids() == ids
    weighted = igraph.Graph([(0, 1), (1, 2)], edge_attrs={"weight": [3, float("nan")]})
    assert threestar.inspect(weighted)["weights"]["least"] == 1
    for big in (np.float64(2**60), np.float32(2**25)):
        with pytest.raises(threestar.InputError, match=r"row 1.*lost digits"):
            threestar.fit(pd.DataFrame({"from": np.array([1, big], type(big)), "to": [2, 3]}))


def test_labels_come_from_any_table():
    names = pd.DataFrame({"size": 1, "name": [f"N{n}" for n in range(34)], "id": range(34)})
    shuffled = names.sample(frac=1, random_state=0)
    forms = [
        shuffled.reset_index(drop=True),
        shuffled.set_index("id"),
        shuffled["name"],
        names[["name"]],
        pl.from_pandas(shuffled),
        saved("n.parquet", shuffled.to_parquet),
        saved("n.xlsx", shuffled.to_excel),
    ]
    for labels in forms:
        assert threestar.fit(nx.karate_club_graph(), k=1, labels=labels).node("N7")["node"] == 7


def test_a_model_finds_its_columns_by_name():
    rows = [(f"u{g}{a}", f"i{g}{b}") for g in range(2) for a in range(4) for b in range(4)]
    model = threestar.fit(pd.DataFrame(rows, columns=["user", "item"]), k=2, kind="bipartite")
    turned = pd.DataFrame({"item": ["i00", "i01"], "user": ["new", "u01"]})
    assert set(model.assign(turned)["type"]) == {"left"}
    assert set(model.update(turned).ids("left")) == {*model.ids("left"), "new"}
    assert model.predict(turned[1:]) == model.predict([("u01", "i01")])
    assert model.suggest(queries=turned[1:], top=1)["node"].tolist() == ["u01"]
    assert model.suggest(queries=turned[1:], top=1, type="right")["node"].tolist() == ["i01"]


def test_a_result_does_not_replace_its_input():
    threestar.fit(GRAPH, k=1, output="out")
    EDGES.to_csv("out/nodes.tsv", sep="\t", index=False)
    with pytest.raises(threestar.InputError, match="is an input"):
        threestar.fit("out/nodes.tsv", k=1, output="out")
    with pytest.raises(threestar.InputError, match="is an input"):
        threestar.fit("out/nodes.tsv", k=1).save("out")


def test_a_terminal_is_shown_an_escape_sequence_as_text():
    pty = pytest.importorskip("pty")
    threestar.fit([("a", "\x1b[9J"), ("a", "b"), ("b", "c"), ("c", "\x1b[9J")], k=1, output="out")
    screen, terminal = pty.openpty()
    line = [sys.executable, "-m", "threestar", "suggest", "out", "--node", "b"]
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "wb") as output:
        subprocess.run(line, stdout=output, check=True)
        output.write(b"end\n")
        output.flush()
        text = b"".join(iter(shown.readline, b"end\r\n"))
    assert b"[9J" in text and b"\x1b" not in text
