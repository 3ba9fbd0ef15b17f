"""The truth in the forms that people hold it in, and the scores against other libraries'."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import threestar
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

LABELS = [node // 8 for node in range(32)]
BY_NODE = dict(enumerate(LABELS))
FRAME = pd.DataFrame({"club": LABELS, "id": range(32)}).sample(frac=1, random_state=0)

FORMS = {
    "dict": {node: f"c{label}" for node, label in reversed(BY_NODE.items())},
    "dict of lists": {node: [label] for node, label in BY_NODE.items()},
    "dict of shares": {node: {label: 1.0} for node, label in BY_NODE.items()},
    "members by community": {f"c{at}": set(range(8 * at, 8 * at + 8)) for at in range(4)},
    "series": pd.Series(LABELS),
    "shuffled series": FRAME["club"],
    "list": LABELS,
    "array": np.array(LABELS),
    "polars": pl.Series(LABELS),
    "rows": list(BY_NODE.items()),
    "items": BY_NODE.items(),
    "rows with shares": [(node, label, 1.0) for node, label in BY_NODE.items()],
    "array of rows": np.array(list(BY_NODE.items())),
    "frame": FRAME,
    "indexed frame": FRAME.set_index("id"),
    "shares": np.eye(4)[LABELS],
    "lists": [list(range(8 * at, 8 * at + 8)) for at in range(4)],
}


@pytest.fixture(scope="module")
def ring():
    return threestar.fit(nx.ring_of_cliques(4, 8), k=4, threshold=0.5)


@pytest.mark.parametrize("form", FORMS)
def test_a_perfect_match_scores_one(ring, form):
    scores = threestar.evaluate(ring, FORMS[form])
    assert [scores[key] for key in ("onmi", "nmi", "ari", "true_nodes")] == [1, 1, 1, 32]


def test_a_models_own_tables_match_it(ring):
    for truth in (ring.to_frame(), ring.table(), ring.table("nodes")):
        assert threestar.evaluate(ring, truth)["ari"] == 1


def test_labels_with_no_ids_need_nodes_in_an_order():
    model = threestar.fit(nx.florentine_families_graph(), k=2)
    with pytest.raises(threestar.InputError, match="no order"):
        threestar.evaluate(model, [0, 1, 1] * 5)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_the_scores_are_those_of_other_libraries(kind):
    graph = kind()
    graph.add_weighted_edges_from(nx.les_miserables_graph().edges(data="weight"))
    model = threestar.fit(graph, k=4, output="out")
    nodes = model.table("nodes").to_pandas()
    truth = [len(name) % 3 for name in nodes["node"]]
    parts = [set(part["node"]) for _, part in nodes.groupby("community")]
    expected = {
        "nmi": normalized_mutual_info_score(truth, nodes["community"]),
        "ari": adjusted_rand_score(truth, nodes["community"]),
        "modularity": nx.community.modularity(graph, parts),
    }
    for found in (model, "out"):
        scores = threestar.evaluate(found, dict(zip(nodes["node"], truth, strict=True)))
        assert {key: scores[key] for key in expected} == pytest.approx(expected)
