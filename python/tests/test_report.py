"""The report, in a real browser."""

import base64
import csv
import itertools
import random
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pytest
import threestar
from playwright.sync_api import expect, sync_playwright

HOSTILE = "</script><img src=x onerror=alert(1)><!--"
RENAMED = {
    "Valjean": "Jean-Valjean",
    "Eponine": "Éponine",
    "Javert": "AC/DC?k=2",
    "Myriel": HOSTILE,
    "Cosette": "=1+1",
    "Gavroche": "007",
}


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "the report's tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def characters():
    return nx.relabel_nodes(nx.les_miserables_graph(), RENAMED)


@pytest.fixture(scope="module")
def novel(characters):
    return threestar.fit(characters)


@pytest.fixture(scope="module")
def novel_page(novel):
    return novel.report(title=HOSTILE).html


@pytest.fixture
def page(browser):
    """Fails the test on any request, script error or dialog."""
    page, faults = browser.new_page(viewport={"width": 1300, "height": 900}), []

    page.on("request", lambda sent: sent.url.endswith("report.html") or faults.append(sent.url))
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield page
    assert page.locator("img").count() == 0 and faults == []
    page.close()


@pytest.fixture(params=[1300, 390], ids=["wide", "narrow"])
def reader(request, page, novel_page):
    page.set_viewport_size({"width": request.param, "height": 900})
    Path("report.html").write_text(novel_page)
    return visit(page)


def visit(page, address=""):
    page.goto("about:blank")
    page.goto(f"{Path('report.html').resolve().as_uri()}#{address}")
    page.wait_for_selector("main[aria-busy=false]")
    return page


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def rows(scope):
    expect(scope.locator("tbody").first).to_be_attached()
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return scope.locator("tbody tr").evaluate_all(cells)


def figures(page):
    return region(page, "Figures").locator("b").all_text_contents()


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return Path(download.value.path()).read_text(encoding="utf-8-sig")


def titled(page, text):
    expect(page.locator("h1")).to_have_text(text)


def search(page, text):
    page.get_by_role("combobox", name="Search").fill(text)
    return page.get_by_role("listbox")


def test_a_reader_follows_any_thread_and_sees_the_figures_of_show(reader, novel, characters):
    node = novel.node("Marius")
    region(reader, "The strongest bridges").get_by_role("link", name="Marius", exact=True).click()
    titled(reader, "Marius")
    assert figures(reader) == ["19", f"{node['confidence']:.2f}", f"{node['bridgeness']:.2f}"]
    for row, share in zip(rows(region(reader, "Shares")), node["shares"], strict=True):
        member = "yes" if share["member"] else "no"
        assert row[1:4] == [f"{share['weight']:.0%}", member, str(share["links"])]
        assert row[4].startswith(", ".join(other["node"] for other in share["through"]))
    region(reader, "Neighbours").get_by_role("button", name="Show 4 more").click()
    weights = {other: str(edge["weight"]) for other, edge in characters["Marius"].items()}
    assert {row[0]: row[1] for row in rows(region(reader, "Neighbours"))} == weights

    region(reader, "Shares").get_by_role("link").first.click()
    view = novel.community(node["shares"][0]["community"], top=100)
    titled(reader, f"{view['community']}: {view['label']}")
    formats = {"size": "", "internal": ".0%", "lift": ".1f", "conductance": ".2f"}
    assert figures(reader)[:4] == [format(view[key], form) for key, form in formats.items()]
    members = [[own["node"], f"{own['weight']:.0%}"] for own in view["members"]]
    listed = [row[:2] for row in rows(region(reader, "Members"))]
    assert listed[:10] == members[:10] and sorted(listed) == sorted(members)

    own = {member["node"] for member in view["members"]}
    ties = rows(region(reader, "Neighbours"))
    for row, tie in zip(ties, view["neighbours"], strict=True):
        theirs = {one["node"] for one in novel.community(tie["community"], top=100)["members"]}
        edges = [(end, edge["weight"]) for one in own for end, edge in characters[one].items()]
        across = sum(weight for end, weight in edges if end in theirs) / sum(e[1] for e in edges)
        assert row[1:] == [str(len(own & theirs)), f"{across:.0%}"]
        assert (tie["shared"], tie["links"]) == (len(own & theirs), pytest.approx(across))
    region(reader, "Neighbours").locator("a[href^='#shared']").first.click()
    titled(reader, re.compile("Shared by"))
    assert len(rows(reader)) == int(ties[0][1]) and "Marius" in [row[0] for row in rows(reader)]


def test_levels_switch_and_communities_open_into_their_parts(reader, novel):
    coarse, *_, finer = [level["k"] for level in novel.summary["levels"]["offered"]]
    assert coarse < novel.k < finer
    reader.get_by_role("combobox", name="Level").select_option(str(coarse))
    expect(region(reader, "Figures").locator("b").first).to_have_text(str(coarse))
    sizes = [row[1] for row in rows(region(reader, "Communities"))]
    assert sizes == [str(size) for size in novel.cut(coarse).table("communities")["size"]]

    visit(reader, "community/0")
    parts = rows(region(reader, "Finer parts"))
    region(reader, "Finer parts").get_by_role("link").last.click()
    part = novel.cut(finer).community(int(parts[-1][0].split(":")[0]))
    titled(reader, f"{part['community']}: {part['label']}")
    expect(reader.locator(".intro a").first).to_have_attribute("href", "#community/0")

    visit(reader, "hierarchy").get_by_role("button", name="Finer parts of 0").click()
    expect(reader.locator("li li")).to_have_count(len(parts))
    expect(reader.locator("li li").last).to_contain_text(f"{part['size']} members")


def test_search_forgives_and_addresses_hold_ids(reader, novel):
    names = {"valjean jean": "Jean-Valjean", "EPONINE": "Éponine", "ac dc": "AC/DC?k=2"}
    for query, name in names.items():
        search(reader, query)
        reader.keyboard.press("Enter")
        titled(reader, name)
    assert reader.title().startswith("AC/DC?k=2")
    address = reader.url.split("#")[1]

    search(reader, "enjolras courf").get_by_role("option").click()
    titled(reader, re.compile(r"\d+: .*Enjolras"))
    search(reader, "e").get_by_role("option", name=re.compile(r"All \d+ matches")).click()
    titled(reader, "Search for “e”")
    expect(search(reader, "zzz")).to_have_text("No match.")

    novel.update([("A", "Marius", 1)]).report("report.html", one_level=True)
    titled(visit(reader, address), "AC/DC?k=2")
    for address in ("node/33126", "community/99", "hierarchy/x", "?k=5000", "%", "constructor"):
        reader.goto(f"{reader.url.split('#')[0]}#nodes")
        titled(reader, "Nodes")
        reader.goto(f"{reader.url.split('#')[0]}#{address}")
        titled(reader, "Not found")


def test_tables_sort_filter_and_save_with_text_as_text(reader):
    reader.get_by_role("link", name="Nodes", exact=True).click()
    expect(reader.get_by_role("status")).to_have_text("25 of 77 rows")
    lines = saved(reader, reader.get_by_role("button", name="Save CSV")).splitlines()
    table = list(csv.DictReader(lines, quoting=csv.QUOTE_NONNUMERIC))
    assert len(table) == 77 and table[0]["Degree"] == 36
    assert {"007", "'=1+1", "Éponine", HOSTILE} <= {row["Id"] for row in table}

    for first in ("36", "1"):
        reader.get_by_role("button", name="Degree").click()
        assert rows(reader)[0][-1] == first
    reader.get_by_role("searchbox", name="Filter").fill("thenardier")
    assert [row[0] for row in rows(reader)] == ["MmeThenardier", "Thenardier"]


def test_the_map_is_true_to_area_and_pictures_zoom_and_save(reader, novel):
    picture = region(reader, "Map of communities")
    expect(picture.locator("circle")).to_have_count(novel.k)
    discs = picture.locator("circle").evaluate_all(
        "all => all.map(disc => ['cx', 'cy', 'r'].map(name => +disc.getAttribute(name)))"
    )
    sizes = novel.table("communities")["size"]
    areas = [disc[2] ** 2 / size for disc, size in zip(discs, sizes, strict=True)]
    assert areas == pytest.approx([areas[0]] * novel.k, rel=1e-3)
    for (x, y, r), (u, v, s) in itertools.combinations(discs, 2):
        assert abs(complex(x - u, y - v)) > r + s
    drawing = ElementTree.fromstring(saved(reader, picture.get_by_role("button", name="Save SVG")))
    texts = [text.text for text in drawing.iterfind(".//{*}text")]
    assert all(any(re.match(rf"{own}\b", text) for text in texts) for own in range(novel.k))

    graph = region(reader, "Overlap")
    before = set(graph.locator("text").all_text_contents())
    for _ in range(2):
        graph.get_by_role("button", name="Zoom in").click()
    assert set(graph.locator("text").all_text_contents()) - before
    graph.get_by_role("group").press("0")
    assert set(graph.locator("text").all_text_contents()) == before
    for button in reader.get_by_role("button", name="Save SVG").all():
        assert ElementTree.fromstring(saved(reader, button)).find(".//{*}text") is not None
    picture.locator("circle").first.click()
    titled(reader, re.compile("0: "))


def test_a_name_goes_into_what_is_saved(reader, novel, command):
    name = 'The "ABC", <b>'
    visit(reader, "community/1").get_by_role("button", name="Rename").click()
    reader.keyboard.type(f"{name}\n")
    titled(reader, f"1: {name}")
    names = saved(reader, reader.get_by_role("button", name="Save the names"))
    Path("names.csv").write_text(names)
    novel.save("out")
    command("rename", "out", "names.csv")
    assert threestar.load("out").community(1)["label"] == name

    table = saved(visit(reader), reader.get_by_role("button", name="Save CSV of Communities"))
    assert list(csv.reader(table.splitlines()))[2][:2] == ["1", name]
    drawing = saved(reader, reader.get_by_role("button", name="Save SVG of Map"))
    assert f"1: {name}" in "".join(ElementTree.fromstring(drawing).itertext())


def test_it_fits_the_screen_and_works_by_keyboard_in_the_dark_and_in_print(reader):
    overflows = """() => [...document.querySelectorAll("html, .scroller")]
        .filter(box => box.scrollWidth > box.clientWidth).length"""
    for address in ("node/Marius", "community/0", "bridges", "hierarchy", ""):
        assert visit(reader, address).evaluate(overflows) == 0
    assert reader.locator("svg text").first.bounding_box()["height"] >= 12
    assert reader.locator("td").first.bounding_box()["width"] > 100
    expect(region(reader, "Communities").locator("dfn")).to_contain_text(["Lift", "Conductance"])

    for _ in range(25):
        reader.keyboard.press("Tab")
    assert region(reader, "Communities").locator(":focus").count() == 1
    reader.keyboard.type("/mari")
    reader.keyboard.press("Escape")
    expect(reader.get_by_role("listbox")).to_be_hidden()
    reader.keyboard.press("ArrowDown")
    reader.keyboard.press("Enter")
    titled(reader, "Marius")
    expect(reader.locator("h1")).to_be_focused()

    ink = reader.evaluate("getComputedStyle(document.body).color")
    reader.emulate_media(color_scheme="dark")
    expect(reader.locator("body")).not_to_have_css("color", ink)
    reader.emulate_media(media="print")
    expect(reader.locator("body")).to_have_css("color", ink)
    expect(reader.get_by_role("button", name="Save CSV").first).to_be_hidden()
    expect(region(reader, "Shares").get_by_text("%").first).to_be_visible()


def test_a_notebook_shows_it_in_a_frame(page, novel):
    Path("report.html").write_text(novel.report(one_level=True)._repr_html_())
    page.goto(Path("report.html").resolve().as_uri())
    frame = page.frame_locator("iframe")
    expect(frame.locator("main")).to_contain_text("The other levels are not on this page")
    frame.get_by_role("link", name="Marius", exact=True).last.click()
    titled(frame, "Marius")
    assert "Jean-Valjean" in saved(page, frame.get_by_role("button", name="Save CSV").last)


def test_types_take_their_names_from_the_columns(page, tagging):
    user, tag, resource = tagging.edges.values()
    threestar.fit({"userID": user, "tag": tag, "movie_id": resource}).report("report.html")
    expect(region(visit(page), "The rank test")).to_contain_text("Each dot is one movie.")
    visit(page, "bridges").get_by_role("combobox", name="Type").select_option(label="movie")
    assert {row[0].split()[-1] for row in rows(page)} == {"movie"}
    first_headings = visit(page, "community/0").locator("[aria-label=Members] th:first-child")
    expect(first_headings).to_have_text(["Tag", "Movie", "User"])
    titled(visit(page, "node/resource/7"), "7 movie")


def test_the_links_of_a_node_in_many_communities_count_for_each(page):
    network = nx.ring_of_cliques(12, 6)
    network.add_edges_from(("hub", node) for node in range(72))
    model = threestar.fit(network, k=12)
    assert sum(share["member"] for share in model.node("hub")["shares"]) == 12
    model.report("report.html", one_level=True)
    # Its members have 6 * 6 + 2 + 72 links. Of those, 6 lead to the hub and 6 from it to the other.
    ties = rows(region(visit(page, "community/0"), "Neighbours"))
    assert {row[2] for row in ties} <= {f"{12 / 110:.0%}", f"{13 / 110:.0%}"}


def test_a_hypergraph_shows_its_attributes(page):
    groups = [
        (f"{club}{n}", f"{club}{(n + step) % 12}")
        for club in "ab"
        for n in range(12)
        for step in range(5)
    ]
    towns = {node: {"town": "Oslo" if node < "b" else "Rome"} for _, node in groups}
    model = threestar.fit(groups, kind="hypergraph", attributes={"node": towns}, k=2)
    model.report("report.html", one_level=True)
    expected = [
        [own["attribute"], f"{own['inside']:.0%}", f"{own['outside']:.0%}"]
        for own in model.community(0)["attributes"]
    ]
    assert rows(region(visit(page, "community/0"), "Attributes")) == expected
    expect(page.locator("[aria-label=Members] th:first-child")).to_have_text(["Node", "Group"])


def test_a_result_too_large_for_the_page_says_what_is_left_out(page):
    # Long labels fill the page as a million nodes would.
    network = nx.ring_of_cliques(40, 10)
    labels = {
        node: base64.b85encode(random.Random(node).randbytes(25_000)).decode() for node in network
    }
    threestar.fit(network, k=40, labels=labels).report("report.html", one_level=True)
    assert Path("report.html").stat().st_size < 10_000_000
    expect(visit(page).locator("main")).to_contain_text("The first 24 of 40 communities")

    page.get_by_role("link", name="Nodes", exact=True).click()
    expect(page.locator(".omission")).to_contain_text("of the 400 nodes")
    page.get_by_role("link", name="Communities", exact=True).click()
    page.locator("tbody a").last.click()
    expect(region(page, "Members")).to_contain_text("of the 10 members")
    page.locator("tbody a").first.click()
    expect(region(page, "Neighbours")).to_contain_text(re.compile(r"room for \d+ of its \d+"))
    expect(visit(page, "node/399").locator("main")).to_contain_text("no node with the id “399”")


def test_one_community_and_no_edges_still_draw(page):
    threestar.fit([(1, 2), (2, 3)]).save("out")
    threestar.load("out/model.safetensors").report("report.html")
    for address, text in {
        "": "The edges were not at hand",
        "node/2": "its links and neighbours are left out",
        "community/0": "It has no tie",
        "hierarchy": "3 members",
    }.items():
        expect(visit(page, address).locator("main")).to_contain_text(text)
