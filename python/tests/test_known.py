"""Attributes, seeds, bounds and hypergraphs, from whatever Python has them in."""

import io
import pickle

import igraph
import networkx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import scipy.stats
import threestar
from sklearn.metrics import normalized_mutual_info_score as nmi

N = 600
RANDOM = np.random.default_rng(5)
CLASSES = np.arange(N) % 4
ENDS = RANDOM.integers(N, size=(1500, 2))
ENDS[:1100, 1] += CLASSES[ENDS[:1100, 0]] - CLASSES[ENDS[:1100, 1]]
ENDS = np.unique(np.sort(ENDS[ENDS[:, 0] != ENDS[:, 1]]), axis=0)
VECTORS = RANDOM.normal(size=(4, 16))[CLASSES] + 1.2 * RANDOM.normal(size=(N, 16))
WORDS = RANDOM.random((N, 80)) < np.where(np.arange(80) % 4 == CLASSES[:, None], 0.25, 0.03)
PEOPLE = pd.DataFrame(
    {
        "town": np.array(["Ayr", "Bath", "=Cork", "<Derby>"])[
            np.where(RANDOM.random(N) < 0.7, CLASSES, RANDOM.integers(4, size=N))
        ],
        "age": np.where(RANDOM.random(N) < 0.2, np.nan, RANDOM.normal(30 + 8 * CLASSES, 5)),
        "shoe": RANDOM.integers(36, 46, size=N),
    }
)


def mains(model):
    table = model.table("nodes").to_pandas().query("type == 'node'")
    return table.set_index("node")["community"].reindex(range(N), fill_value=-1).to_numpy()


@pytest.fixture(scope="module")
def described():
    return threestar.fit(ENDS, k=4, attributes=PEOPLE)


def test_files_frames_dicts_and_graphs_give_one_answer(described, command):
    graph = networkx.MultiGraph(ENDS.tolist())
    graph.add_nodes_from(PEOPLE.to_dict("index").items())
    other = igraph.Graph(N, ENDS, vertex_attrs=PEOPLE.to_dict("list"))
    PEOPLE.to_csv("people.csv")
    long = PEOPLE.rename_axis("node").reset_index().melt("node", var_name="attribute")
    models = [
        threestar.fit(ENDS, k=4, attributes="people.csv"),
        threestar.fit(ENDS, k=4, attributes=pl.from_pandas(PEOPLE.assign(node=range(N)))),
        threestar.fit(ENDS, k=4, attributes=PEOPLE.to_dict("index")),
        threestar.fit(ENDS, k=4, attributes=long.sample(frac=1, random_state=0)),
        threestar.fit(graph, k=4, attributes=["town", "age", "shoe"]),
        threestar.fit(other, k=4, attributes=True),
    ]
    for model in models:
        assert model.to_frame().equals(described.to_frame())
    assert nmi(CLASSES, mains(described)) > nmi(CLASSES, mains(threestar.fit(graph, k=4))) + 0.05
    weights = {own["name"]: own["weight"] for own in described.summary["attributes"]["sources"]}
    assert weights["shoe"] == 0 < min(weights["age"], weights["town"])

    np.savetxt("edges.txt", ENDS, "%d")
    said = command("fit", "edges.txt", "-k", 4, "--attributes", "people.csv", "-o", "out")
    assert "The evidence comes from: edges" in said
    assert "along the edges: shoe." in said
    assert np.array_equal(mains(described), threestar.load("out").table("nodes")["community"])


@pytest.mark.parametrize("matrix", [VECTORS, WORDS, scipy.sparse.csr_array(WORDS)])
def test_a_matrix_has_a_row_for_each_node_in_the_graphs_order(matrix):
    assert nmi(CLASSES, mains(threestar.fit(ENDS, attributes=matrix))) > 0.75
    graph = networkx.empty_graph(range(N)[::-1])
    graph.add_edges_from(ENDS.tolist())
    assert nmi(CLASSES, mains(threestar.fit(graph, attributes=matrix[::-1]))) > 0.75
    with pytest.raises(threestar.InputError, match="599 rows for the graph's 600 nodes"):
        threestar.fit(graph, attributes=matrix[1:])


def test_enrich_agrees_with_scipy_and_with_the_command(described, command):
    found = described.enrich(PEOPLE).to_pandas()
    assert set(found.query("p_adjusted < 0.001")["attribute"]) == {"town", "age"}
    assert found.equals(described.enrich().to_pandas())
    row = found.query("attribute == 'town'").iloc[0]
    inside = np.isin(range(N), list(described.communities()[row["community"]]))
    counts = pd.crosstab(inside, PEOPLE["town"] == row["value"])
    assert row["p_value"] == pytest.approx(
        scipy.stats.fisher_exact(counts, "greater").pvalue, rel=1e-6, abs=0
    )

    described.save("out")
    PEOPLE.to_parquet("people.parquet", index=True)
    printed = pd.read_csv(io.StringIO(command("enrich", "out", "people.parquet")), sep="\t")
    assert np.allclose(printed["odds_ratio"], found["odds_ratio"])
    with pytest.raises(threestar.InputError, match="none of the attributes' ids"):
        described.enrich(PEOPLE.set_axis([f"n{at}" for at in range(N)]))


def test_exports_keep_the_attributes_and_the_names(described, command):
    model = pickle.loads(pickle.dumps(described.rename({0: "Bakers"})))
    model.export("out.graphml")
    model.export("out.gexf")
    for graph in networkx.read_graphml("out.graphml"), networkx.read_gexf("out.gexf"):
        back = pd.DataFrame([graph.nodes[str(node)] for node in range(N)])[list(PEOPLE)]
        pd.testing.assert_frame_equal(back, PEOPLE, check_dtype=False)
    model.export("out.xlsx")
    sheets = pd.read_excel("out.xlsx", None)
    assert list(sheets["attributes"]["text"].dropna()) == list(PEOPLE["town"])
    assert sheets["communities"]["label"][0] == "Bakers"

    model.save("out")
    pd.DataFrame({"community": [1], "label": ["Cooks, too"]}).to_csv("names.csv", index=False)
    command("rename", "out", "names.csv")
    assert list(threestar.load("out").table("communities")["label"][:2]) == ["Bakers", "Cooks, too"]


def test_assign_places_a_node_by_its_attributes(described):
    new = pd.DataFrame({"town": ["Ayr", "Bath"], "age": [28.0, 39.0]}, index=[700, 701])
    table = described.assign([(700, 702)], attributes=new).to_pandas().drop_duplicates("node")
    usual = pd.Series(mains(described)).groupby(CLASSES).agg(lambda own: own.mode()[0])
    assert list(table["community"][:2]) == list(usual[:2])


def test_seeds_in_any_form_name_their_communities():
    pairs = [(node, "abcd"[node % 4]) for node in range(40)]
    forms = [
        pairs,
        dict(pairs),
        pd.Series(dict(pairs)),
        pd.DataFrame(pairs, columns=["node", "community"]),
        {name: range(at, 40, 4) for at, name in enumerate("abcd")},
        [name for _, name in pairs] + [None] * (N - 40),
    ]
    models = [threestar.fit(ENDS, k=4, seeds=seeds, max_size=200) for seeds in forms]
    labels = models[0].table("communities")["label"]
    assert [(node, labels[mains(models[0])[node]]) for node, _ in pairs] == pairs
    assert models[0].table("communities")["size"].max() <= 200
    assert all(model.to_frame().equals(models[0].to_frame()) for model in models)
    with pytest.raises(threestar.OptionError, match="cannot hold"):
        threestar.fit(ENDS, k=2, max_size=100)


def test_groups_in_any_form_are_one_hypergraph():
    groups = [
        [int(node) for node in RANDOM.choice(range(at % 4, 80, 4), 2 + at % 5, False)]
        for at in range(200)
    ]
    table = pd.DataFrame({"paper": range(200), "authors": groups})
    forms = [
        groups,
        list(map(set, groups)),
        dict(enumerate(groups)),
        table,
        pl.from_pandas(table),
        table.explode("authors"),
        table.assign(authors=["; ".join(map(str, own)) for own in groups]),
    ]
    models = [threestar.fit(data, kind="hypergraph") for data in forms]
    assert models[0].k == 4
    assert all(
        np.array_equal(model.table()["weight"], models[0].table()["weight"]) for model in models
    )
    offered = set(models[0].suggest(group=7, top=5)["suggestion"])
    assert len(offered - set(groups[7])) == 5
    assert {node % 4 for node in offered} == {3}
