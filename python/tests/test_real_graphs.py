"""A floor on accuracy with no options, on the labelled data that the test libraries bring."""

import networkx as nx
import pytest
import threestar
from sklearn.datasets import load_digits, load_wine
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale


def ari(model, labels):
    nodes = model.table("nodes")
    return adjusted_rand_score([labels[node] for node in nodes["node"]], nodes["community"])


@pytest.mark.parametrize("seed", range(3))
def test_the_karate_club_has_its_two_factions(seed):
    club = nx.karate_club_graph()
    model = threestar.fit(club, weight=False, seed=seed)
    assert model.k == 2 and ari(model, nx.get_node_attributes(club, "club")) > 0.75


@pytest.mark.parametrize("seed", range(3))
def test_nearest_neighbours_give_the_classes(seed):
    (digits, numbers), (wines, growers) = load_digits(return_X_y=True), load_wine(return_X_y=True)
    for points, labels in ((digits, numbers), (scale(wines), growers)):
        nearest = kneighbors_graph(points, 15)
        assert ari(threestar.fit(nearest.maximum(nearest.T), seed=seed), labels) > 0.8


def test_a_split_and_a_table_of_members_score_as_the_model_does():
    edges, truth = threestar.generate_lfr(1000, overlap=0.2, memberships=6, mixing=0.1)
    model = threestar.fit(edges, start="moves")
    scores = threestar.evaluate(model, truth)
    assert scores.pop("modularity") > 0.5 and threestar.evaluate(model.table(), truth) == scores
    coarse = model.cut(4)
    assert coarse.split(0).k > 4 and coarse.split(1, k=3).k == 6
