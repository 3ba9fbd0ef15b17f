"""The model does what the commands do."""

import io
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import threestar


def read(text):
    return pd.read_csv(io.StringIO(text), sep="\t")


def assert_same(table, expected):
    pd.testing.assert_frame_equal(table.to_pandas(), expected, check_dtype=False, atol=1e-5)


def test_the_shares_agree_in_every_form(model, graph):
    dense, table = model.to_numpy(), model.table()
    assert np.allclose(dense.sum(axis=1), 1, atol=1e-5)
    assert (model.to_sparse().toarray() == dense).all() and (model.to_frame() == dense).all(
        axis=None
    )
    assert np.allclose(dense[table["node"], table["community"]], table["weight"])
    members = table.to_pandas().query("member == 1").groupby("community")["node"].agg(set)
    assert model.communities() == members.tolist()
    network = nx.from_pandas_edgelist(graph.edges.to_pandas())
    assert all(nx.conductance(network, members) < 0.4 for members in model.communities())


def test_tables_and_views_match_the_commands(model, command):
    model.save("out")
    for name in ("memberships", "nodes", "connectivity"):
        assert_same(model.table(name), read(Path("out", f"{name}.tsv").read_text()))
    shown = json.loads(command("show", "out", "--node", 7, "--json"))
    assert [part["community"] for part in model.node(7)["shares"]] == [
        part["community"] for part in shown["shares"]
    ]
    shown = json.loads(command("show", "out", "--community", 1, "--json"))
    assert [one["node"] for one in model.community(1)["members"]] == [
        int(one["node"]) for one in shown["members"]
    ]
    assert len(model.bridges(3)) == 3


def test_answers_match_the_commands(model, command):
    model.save("out")
    pairs = pd.DataFrame({"source": [1, 2, 9999], "target": [5, 6, 7]})
    pairs.to_csv("pairs.csv", index=False)
    for data in (pairs, "pairs.csv", pairs.to_numpy()):
        with pytest.warns(threestar.InputWarning, match="no answer: 1"):
            scores = model.predict(data)
        assert np.allclose(
            scores, read(command("predict", "out", "pairs.csv"))["score"], equal_nan=True
        )
    assert_same(model.suggest(3, top=4), read(command("suggest", "out", "--node", 3, "--top", 4)))
    with pytest.warns(threestar.InputWarning):
        batch = model.suggest(queries=[3, 9999, 4], top=2)
    assert batch["node"].tolist() == [3, 3, 9999, 4, 4] and batch["suggestion"][2] is None

    new = pd.DataFrame({"source": 1000, "target": sorted(model.communities()[2])[:30]})
    new.to_csv("new.csv", index=False)
    assert_same(model.assign(new), read(command("assign", "out", "new.csv")))
    command("update", "out", "new.csv", "-o", "next")
    assert_same(model.update(new).table(), read(Path("next/memberships.tsv").read_text()))
    assert 1000 in model.update(new).communities()[2] and 1000 not in model.ids()
    assert model.cut(2).k == 2


def test_tags_are_suggested_for_posts(tagging):
    model = threestar.fit(tagging.edges)
    assert (model.k, model.types) == (3, ["user", "tag", "resource"])
    one = model.suggest(user=4, resource=9, top=3)
    batch = model.suggest(queries={"user": [4], "resource": [9]}, top=3)
    assert one["suggestion"].tolist() == batch["suggestion"].tolist() != []
    assert len(model.suggest(user="new", resource=9, top=3, allow_new=True)["rank"]) == 3
    assert model.to_frame().loc["tag"].shape == (80, 3)


def test_a_model_survives_saving_and_pickling(model):
    model.save("out")
    for copy in (threestar.load("out"), pickle.loads(pickle.dumps(model))):
        assert copy.ids() == model.ids() and (copy.to_numpy() == model.to_numpy()).all()
        assert copy.predict([(1, 2)]) == model.predict([(1, 2)])
    shutil.rmtree("out/network")
    with pytest.raises(threestar.InputError, match="network/"):
        threestar.load("out").suggest(1)
    grid = threestar.fit(nx.grid_2d_graph(6, 6), k=2)
    assert pickle.loads(pickle.dumps(grid)).communities() == grid.communities()


def test_evaluation_matches_the_command(model, graph, command):
    model.save("out")
    graph.truth.to_pandas().to_csv("truth.csv", index=False)
    expected = json.loads(command("evaluate", "out", "truth.csv", "--json"))
    for found in (model, model.table(), "out"):
        scores = threestar.evaluate(found, graph.truth)
        assert scores["error"] == pytest.approx(expected["error"], abs=1e-4)
    assert expected["error"] < 0.12
    labels = {"node": [1, 2, 3, 4], "community": ["a", "a", "b", "b"]}
    assert threestar.evaluate([{1, 2}, {3, 4}], labels)["onmi"] == pytest.approx(1)


def test_a_notebook_gets_a_summary_in_which_ids_stay_text():
    model = threestar.fit(nx.relabel_nodes(nx.barbell_graph(5, 0), lambda n: f"<i>{n}"), k=2)
    assert "2 communities among 10 nodes" in repr(model)
    assert "&lt;i&gt;" in model._repr_html_() and "<i>" not in model._repr_html_()


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"k": 0}, threestar.OptionError, "k must be"),
        ({"k": 500}, threestar.TooManyCommunitiesError, "300 or fewer"),
        ({"sead": 1}, threestar.OptionError, "try seed"),
        ({"solver": "best"}, threestar.OptionError, 'solver cannot be "best"'),
        ({"tau1": 1}, threestar.OptionError, "folksonomy"),
        ({"threads": 0}, threestar.OptionError, "threads"),
        ({"max_memory": "1kB"}, threestar.TooLargeError, "memory"),
    ],
)
def test_errors_have_classes(graph, options, error, cause):
    with pytest.raises(error, match=cause):
        threestar.fit(graph.edges, **options)


def test_a_failed_write_is_a_write_error(model):
    Path("file").touch()
    with pytest.raises(threestar.WriteError):
        model.report("file/report.html")


def test_an_error_quotes_ids_as_given_and_has_its_option(model, graph):
    with pytest.raises(threestar.InputError, match="git push --force-with-lease") as unknown:
        model.node("git push --force-with-lease")
    with pytest.raises(threestar.OptionError, match=r"^tau1 applies only") as misplaced:
        threestar.fit(graph.edges, tau1=1)
    assert (unknown.value.option, misplaced.value.option) == (None, "tau1")


@pytest.mark.parametrize("option", ["threshold", "alpha0", "sweeps", "seed", "k", "min_tag"])
@pytest.mark.parametrize("value", [False, True, "many", [1]])
def test_a_value_of_the_wrong_type_is_an_error(graph, option, value):
    with pytest.raises(threestar.OptionError, match=option):
        threestar.fit(graph.edges, **{option: value})


def test_work_beyond_any_memory_is_a_memory_error():
    with pytest.raises(MemoryError):
        threestar.fit([(node, node + 1) for node in range(500_000)], 200_000, method="paper")


def test_bridges_keep_to_a_type(tagging, command):
    model = threestar.fit(tagging.edges, output="out")
    for type in model.types:
        shown = command("show", "out", "--bridges", "--type", type, "--json")
        bridges = model.bridges(type=type)
        assert {node["type"] for node in bridges} == {type} and len(bridges) == 10
        assert [node["node"] for node in json.loads(shown)["bridges"]] == [
            str(node["node"]) for node in bridges
        ]


def test_evaluation_of_many_small_communities_needs_little_memory():
    pairs = [{2 * pair, 2 * pair + 1} for pair in range(60_000)]
    shares = {
        "node": range(120_000),
        "community": np.arange(120_000) // 2,
        "weight": [1.0] * 120_000,
    }
    assert threestar.evaluate(pairs, pairs)["onmi"] == pytest.approx(1)
    assert threestar.evaluate(shares, shares)["error"] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the limit")
def test_a_network_too_large_to_generate_is_a_memory_error():
    script = """
import resource, pytest, threestar
resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
with pytest.raises(MemoryError, match="needs about"):
    threestar.generate_mmsb(10**7, degree=100)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
