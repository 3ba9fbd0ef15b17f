"""The figures, as the command and matplotlib paint them."""

import io
import subprocess
import sys
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
import threestar
from matplotlib import pyplot

NAME = "$x$<b>&"
FIGURES = ["graph", "map", "shares", "levels"]


@pytest.fixture(autouse=True)
def without_a_screen():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def clubs():
    """Three cliques, of which two share a node."""
    cliques = [[*"abcdefgz"], [*"zhijkl"], [*"mnop", "\x1b"]]
    network = nx.compose_all(nx.complete_graph(clique) for clique in cliques)
    network.add_edge("l", "m")
    return threestar.fit(network).rename({1: NAME})


def texts(svg):
    return [text.text for text in ElementTree.parse(svg).iterfind(".//{*}text")]


@pytest.mark.parametrize("figure", FIGURES)
def test_the_command_and_matplotlib_write_the_same_real_text(clubs, command, figure):
    clubs.save("out")
    command("plot", "out", "--figure", figure, "-o", "command.svg")
    clubs.plot(figure).figure.savefig("python.svg")
    assert texts("command.svg") == texts("python.svg")
    assert any(NAME in text for text in texts("command.svg"))
    assert pyplot.rcParams["svg.fonttype"] == "path"


def test_the_graph_has_a_pie_and_the_map_true_areas(clubs, command):
    clubs.save("out")
    command("plot", "out", "-o", "graph.svg")
    graph = ElementTree.parse("graph.svg")
    assert len(graph.findall("{*}circle")) == 18 and graph.findall("{*}path[@fill]")
    assert len(graph.findall("{*}path[@stroke]")) == clubs.summary["edges"]

    command("plot", "out", "--figure", "map", "--size", "3.5,3", "-o", "map.svg")
    drawing = ElementTree.parse("map.svg").getroot()
    areas = np.array([float(disc.get("r")) ** 2 for disc in drawing.findall("{*}circle")])
    assert areas / areas[0] == pytest.approx([1, 6 / 8, 5 / 8], rel=1e-3)
    assert (drawing.get("width"), drawing.get("height")) == ("252.0pt", "216.0pt")


def test_the_heat_map_is_sorted_into_blocks(clubs):
    ax = clubs.plot("shares")
    names = [text.get_text() for text in ax.texts if text.get_rotation() == 90]
    assert set(names[:7]) == set("abcdefg") and names[7] == "z"
    assert set(names[8:13]) == set("hijkl")


def test_a_figure_fits_the_axes_that_it_is_given_and_says_what_it_leaves_out(model):
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(9, 4))
    assert model.plot(community=2, ax=left) is left and model.plot("shares", ax=right) is right
    figure.savefig(io.BytesIO())
    for ax, omission in (
        (left, "of the 600 nodes, around community 2"),
        (right, "mean of 2 nodes"),
    ):
        assert omission in " ".join(text.get_text() for text in ax.texts)
        box = ax.get_window_extent().padded(3)
        for text in ax.texts:
            assert all(box.contains(*corner) for corner in text.get_window_extent().corners())


@pytest.mark.parametrize("figure", FIGURES)
def test_any_model_draws_at_the_least_size(figure, tagging):
    threestar.fit([(1, 2), (2, 3), (4, 4)]).save("out")
    for model in (threestar.load("out/model.safetensors"), threestar.fit(tagging.edges)):
        ax = model.plot(figure, ax=pyplot.figure(figsize=(1.5, 1.5)).add_axes((0, 0, 1, 1)))
        corners = np.concatenate([path.vertices for path in ax.collections[0].get_paths()])
        assert corners.min() >= -1 and corners.max() <= 109


def test_bad_options_are_errors(clubs):
    with pytest.raises(threestar.OptionError, match="graph, map, shares, levels"):
        clubs.plot("pie")
    with pytest.raises(threestar.OptionError, match="community does not apply"):
        clubs.plot("levels", community=0)
    with pytest.raises(threestar.InputError, match="no community"):
        clubs.plot(community=9)
    clubs.save("out")
    for options, cause in (("-o a.png", "model.plot"), ("-o a.svg --size 0,nan", "inches")):
        line = [sys.executable, "-m", "threestar", "plot", "out", *options.split()]
        done = subprocess.run(line, capture_output=True, text=True)
        assert done.returncode == 2 and cause in done.stderr
