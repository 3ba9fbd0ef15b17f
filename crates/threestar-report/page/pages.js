// Each page, as a list of sections.

const PAGE_ROWS = 200;
const isFolksonomy = data.kind === "folksonomy";
// Tags say most about a community, and users least.
const SIDES = isFolksonomy ? [1, 2, 0] : range(data.types.length);
const PLURALS = { node: "Members", left: "Left nodes", right: "Right nodes", user: "Users", tag: "Tags", resource: "Resources" };

const membersOf = (community, side) => data.communities[community].members.map(nodeAt).filter((node) => node.side === side);
const more = (href, text) => html("a", { class: "more", href }, text);
const partOf = (shown, all, things) => (shown < all ? ` The ${count(shown)} largest of ${count(all)} ${things} are shown.` : "");

function communityTable(communities) {
  const others = isFolksonomy ? SIDES.slice(1) : [];
  const row = (community) => {
    const [internal, lift, conductance, stability] = data.communities[community].quality;
    const leaders = others.map((side) => membersOf(community, side).slice(0, 3).map((node, at) => [at ? ", " : "", nodeLink(node)]));
    return [communityLink(community), ...leaders, count(data.sizes[community]), percent(internal), digits(lift), conductance?.toFixed(2) ?? "", stability?.toFixed(2) ?? ""];
  };
  const header = [isFolksonomy ? "Tags" : "Community", ...others.map((side) => PLURALS[data.types[side]]), "Members", "Links inside", "Lift", "Conductance", "Stability"];
  return table(header, communities.map(row), 1 + others.length);
}

function nodeTable(title, nodes) {
  const isMixed = nodes.some((node) => node.side !== nodes[0].side);
  const name = (node) => [nodeLink(node), isMixed && html("small", {}, ` ${node.type}`)];
  return table([title, "Degree", "Shares"], nodes.map((node) => [name(node), count(node.degree), shareBar(node)]));
}

function sampleNote() {
  const { nodes, edges, edgeCount, hasEdges } = data.sample;
  const sample = data.nodeCount > 400 ? ` This is a sample of ${nodes.length} nodes around the largest community.` : "";
  const thinned = edges.length < edgeCount ? ` ${count(edges.length)} of their ${count(edgeCount)} links are drawn.` : "";
  return `Each node is a pie of its shares.${sample}${hasEdges ? thinned : " The edges were not at hand, and are left out."}`;
}

function evidence() {
  const { values, threshold } = data.spectrum;
  const above = values.filter((value) => value > threshold).length;
  const sentences = [
    data.kGiven ? `The number, ${count(data.k)}, was asked for.` : "The number was chosen from the data.",
    data.structure === false && (data.k === 1 ? "The network has no community structure." : "With so few edges, chance could have made this split."),
    threshold !== null && `${above} of the top ${values.length} eigenvalues stand out from what chance would give. Those below the line are rough.`,
    data.start === "moves" && data.k > 1 && "The communities were started from local moves, not from these eigenvalues.",
    data.offered.length > 1 && `Levels worth a look, with their stability: ${data.offered.map(([k, stability]) => `${k} (${stability.toFixed(2)})`).join(", ")}.`,
    data.holdout && `On ${count(data.holdout.edges)} edges held out, the communities have an AUC of ${data.holdout.auc.toFixed(3)}.`,
  ];
  return section("The evidence for k", sentences.filter(Boolean).join(" "), values.length > 0 && spectrum());
}

function leftOut() {
  const sentences = [
    data.communities.length < data.k && `Only the ${count(data.communities.length)} largest of the ${count(data.k)} communities have a page.`,
    data.nodes.length < data.nodeCount &&
      `Search covers ${count(data.nodes.length)} of the ${count(data.nodeCount)} nodes: the communities' top members, and the best connected.`,
    "A community lists its top members, a node its eight largest shares, and long names are cut short.",
    `The result's tables have it all. Made by threestar ${data.version}.`,
  ];
  return wide(section("What this page leaves out", sentences.filter(Boolean).join(" ")));
}

function overview() {
  const heat = (title, side, ends) =>
    section(title, `The expected weight ${ends}, on a log scale.${partOf(data.heatSide, data.k, "communities")}`, heatMap(side));
  const test = data.rankTest;
  return [
    figures([
      [count(data.k), data.k === 1 ? "community" : "communities"],
      [count(data.nodeCount), "nodes"],
      [count(data.edgeCount), isFolksonomy ? "triples" : "edges"],
      [percent(data.overlapping / data.nodeCount), "of nodes are in more than one"],
    ]),
    section("Map of communities", `Area is the number of members. Lines are shared members and links.${partOf(MAPPED, data.k, "communities")}`, communityMap(range(MAPPED))),
    section("Overlap", sampleNote(), pieNetwork()),
    wide(section("The largest communities", "A real community keeps its links inside, far more than chance would (lift), has a low conductance, and comes back under another seed (stability).",
      communityTable(range(Math.min(12, data.communities.length))), data.k > 12 && more("#communities", `All ${count(data.communities.length)} communities`))),
    isFolksonomy
      ? [heat("Connectivity of users", 0, "from a row's user to a column's resource"), heat("Connectivity of tags", 1, "from a row's tag to a column's resource")]
      : heat("Connectivity", 0, "from a node of the row to a node of the column"),
    section("Hierarchy", `Communities that join further right link more strongly.${partOf(4, roots.length, "unconnected trees")}`, dendrogram(roots.slice(0, 4), 24, WIDTH)),
    section("Bridges", "Well-connected nodes with large shares in several communities.",
      data.bridges.length ? nodeTable("Node", data.bridges.map(nodeAt)) : "No node is a member of more than one."),
    evidence(),
    test && section("The rank test",
      `${count(test.pure)} of ${count(test.resources)} resources are pure (blue): their user-by-tag matrix has rank one.${test.points.length < test.resources ? ` A sample of ${count(test.points.length)} is drawn.` : ""}`,
      rankTest()),
    leftOut(),
  ];
}

function communitiesPage(first = 0) {
  const end = Math.min(first + PAGE_ROWS, data.communities.length);
  return wide(section("Communities", `Numbers ${count(first)} to ${count(end - 1)}, of ${count(data.k)}.`,
    communityTable(range(end - first).map((at) => first + at)),
    first > 0 && more(`#communities/${Math.max(first - PAGE_ROWS, 0)}`, "Previous"),
    end < data.communities.length && more(`#communities/${end}`, "Next")));
}

function communityPage(community) {
  if (!data.communities[community]) return wide(section(`Community ${community}`, "It is not among those that this page holds."));
  const { label, ties, quality: [internal, lift, conductance, stability] } = data.communities[community];
  const lists = SIDES.map((side) => nodeTable(PLURALS[data.types[side]], membersOf(community, side)));
  const members = section("Top members", "Those with much evidence in this community, and little elsewhere.", html("div", { class: "columns" }, lists));
  const parent = data.branches[community][0];
  return [
    html("h1", {}, dot(community), html("small", {}, `${community} `), html("bdi", {}, label)),
    figures([[count(data.sizes[community]), "members"], [percent(internal), "of links inside"], [digits(lift), "times chance"], [conductance?.toFixed(2), "conductance"], [stability?.toFixed(2), "stability"]]),
    lists.length > 1 ? wide(members) : members,
    section("Neighbours", ties.length ? "The communities that it is most tied to." : "It has no tie to another community.",
      ties.length > 0 && [
        communityMap([community, ...ties.map(([other]) => other)], 320),
        table(["Community", "Shared members", "Links to it"], ties.map(([other, shared, part]) => [communityLink(other), count(shared), percent(part)])),
      ],
      parent !== null && more(`#hierarchy/${parent}`, "Its parent in the hierarchy")),
  ];
}

function nodePage(place) {
  const node = nodeAt(place);
  const sure = node.confidence === null ? "" : ` The confidence in its main community is ${node.confidence}%.`;
  const row = ({ community, share }, rank) => [communityLink(community), percent(share), rank < node.memberships ? "yes" : ""];
  return [
    html("h1", {}, html("bdi", {}, node.label)),
    section("Shares", `${node.type} ${node.id}, of degree ${count(node.degree)}.${sure}`,
      node.shares.length ? table(["Community", "Share", "Member"], node.shares.map(row)) : "It has no community."),
    html("section", {}, canvas(WIDTH, 240, "Its shares", pie(node, { x: WIDTH / 2, y: 120, r: 110 }))),
  ];
}

function hierarchyPage(branch) {
  const tops = branch === undefined ? roots.slice(0, TREE_ROWS / 4) : [branches[branch]];
  const parent = data.branches[branch]?.[0] ?? null;
  return wide(section("Hierarchy", `Choose a row to open it.${branch === undefined ? partOf(TREE_ROWS / 4, roots.length, "unconnected trees") : ""}`,
    dendrogram(tops, TREE_ROWS, 1200), parent !== null && more(`#hierarchy/${parent}`, "Up")));
}
