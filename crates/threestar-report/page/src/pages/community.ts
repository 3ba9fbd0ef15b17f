// A community's page, and that of the members that it shares with another.

import { address, go, numberBelow } from "../address.ts";
import {
  communitiesLeftOut,
  communityColumns,
  communityLink,
  communityName,
  measures,
  namesToSave,
} from "../communities.ts";
import { type Attribute, hasTypes, nodes, summary, type Tie } from "../data.ts";
import {
  button,
  type Child,
  code,
  fill,
  half,
  html,
  link,
  note,
  type Page,
  section,
} from "../elements.ts";
import { Level } from "../level.ts";
import {
  DEGREE,
  membershipsColumn,
  nodeColumns,
  nodesLeftOut,
  nodeTable,
  shareColumn,
} from "../nodes.ts";
import { communityMap, ring } from "../pictures/map.ts";
import { type Column, figuresOf, table, through } from "../table.ts";
import { TERMS } from "../terms.ts";
import { count, percent, range } from "../text.ts";
import { communityTable } from "./lists.ts";
import { missing } from "./missing.ts";

const noSuchCommunity = (level: Level): Page =>
  missing(level, `There is no such community: they are numbered from 0 to ${level.k - 1}.`);

function renamer(level: Level, community: number): HTMLElement {
  const tools = html("div", { class: "tools" });
  const input = html("input", { "aria-label": "Name", value: level.label(community) });
  const start = button("Rename", () => {
    fill(tools, input, button("Done", finish), note("Leave it empty to undo."));
    input.select();
    input.focus();
  });
  function finish(): void {
    const name = input.value.trim();
    level.names.set(community, name === level.data.communities[community]?.label ? "" : name);
    go(location.hash);
  }
  input.addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing) finish();
    if (key === "Escape") {
      fill(tools, start);
      start.focus();
    }
  });
  return fill(tools, start);
}

function attributes(community: number, rows: Attribute[]): Child {
  const columns: Column<Attribute>[] = [
    { name: "Attribute", value: ([name]) => name, isSearched: true },
    { name: "Members", meaning: TERMS.inMembers, value: ([, inside]) => inside, format: percent },
    { name: "Others", meaning: TERMS.inOthers, value: ([, , others]) => others, format: percent },
  ];
  return (
    rows.length > 0 &&
    section(
      "Attributes",
      ["The most telling of those that set it apart. ", code("threestar enrich"), " lists all."],
      table({ name: `Attributes of ${community}`, rows, columns }),
    )
  );
}

function members(level: Level, community: number): Child {
  const all = level.members(community);
  // Tags say most about a community, and users least.
  const types = range(summary.types.length).map((step) => (step + 1) % summary.types.length);
  const tables = types.map((type) => {
    const rows = all.filter((node) => nodes.types[node] === type);
    const columns = [
      ...nodeColumns(level, type),
      shareColumn(level, community),
      DEGREE,
      membershipsColumn(level, community),
    ];
    const name = `Members of ${community}${hasTypes ? `: ${summary.types[type].name}` : ""}`;
    return rows.length > 0 && table({ name, rows, columns, length: hasTypes ? 10 : 20 });
  });
  return section(
    "Members",
    "First come those with much evidence in this community, and little elsewhere.",
    nodesLeftOut(all.length, level.data.sizes[community], "members", level),
    tables,
  );
}

function neighbours(level: Level, community: number, ties: Tie[]): Child {
  if (ties.length === 0) return section("Neighbours", "It has no tie to another community.");
  const columns: Column<Tie>[] = [
    ...through(communityColumns(level), ([other]: Tie) => other),
    {
      name: "Shared members",
      meaning: TERMS.shared,
      value: ([, shared]) => shared,
      cell: ([other, shared]) =>
        shared > 0 ? link(address(level.k, "shared", community, other), count(shared)) : "0",
      format: count,
    },
    {
      name: "Links to it",
      meaning: summary.hasEdges ? TERMS.linksCounted : TERMS.linksEstimated,
      value: ([, , links]) => links,
      format: percent,
    },
  ];
  const list = table({ name: `Neighbours of ${community}`, rows: ties, columns });
  const map = communityMap(level, `Map around ${community}`, ring(level, community, ties));
  return [
    section("Neighbours", "The communities that it is most tied to, up to ten.", list),
    section("Map of its neighbours", "A disc's area is its number of members.", map),
  ].map(half);
}

async function finerParts(level: Level, community: number): Promise<Child> {
  const heading = level.next(1);
  if (!heading) {
    const split = code(`threestar split DIR --community ${community}`);
    const result = level.heading.cut === null ? "" : `, on a cut at k = ${level.heading.cut},`;
    return section("Finer parts", [
      "This page has no finer level. ",
      split,
      `${result} looks for them.`,
    ]);
  }
  const finer = await Level.open(heading);
  const parts = finer.partsOf(community);
  const found = parts.length > 0 ? "those that lie" : "none lies";
  return section(
    "Finer parts",
    `Of the ${count(finer.data.communities.length)} communities at the next level, ${found} mostly in this one.`,
    communitiesLeftOut(finer),
    parts.length > 0 && communityTable(finer, `Parts of ${community}`, parts, 10),
  );
}

async function whole(level: Level, community: number): Promise<Child> {
  const heading = level.next(-1);
  const parent = level.data.communities[community]?.parent ?? null;
  const group = level.data.branches?.[community][0] ?? null;
  return html(
    "p",
    {},
    heading &&
      parent !== null && [
        `At k = ${count(heading.k)}, it lies mostly in `,
        communityLink(await Level.open(heading), parent),
        ". ",
      ],
    group !== null && [link(address(level.k, "hierarchy", group), "See what it joins first"), "."],
  );
}

export async function communityPage(level: Level, [number]: string[]): Promise<Page> {
  const community = numberBelow(level.k, number);
  if (community === undefined) return noSuchCommunity(level);
  const details = level.data.communities[community];
  const [above, parts] = await Promise.all([whole(level, community), finerParts(level, community)]);
  return {
    title: `Community ${level.title(community)}`,
    heading: communityName(level, community, Infinity),
    content: [
      html("div", { class: "intro" }, above, renamer(level, community)),
      namesToSave(level),
      !details && communitiesLeftOut(level),
      figuresOf(measures(level), community),
      details && attributes(community, details.attributes),
      members(level, community),
      parts,
      details && neighbours(level, community, details.ties),
    ],
  };
}

export function sharedPage(level: Level, numbers: string[]): Page {
  const [one, other] = [0, 1].map((place) => numberBelow(level.k, numbers[place]));
  if (one === undefined || other === undefined) return noSuchCommunity(level);
  const isInOther = (node: number) =>
    level.memberships(node).some((own) => own.community === other);
  const rows = level.members(one).filter(isInOther);
  const tie = level.data.communities[one]?.ties.find(([community]) => community === other);
  const shares = [one, other].map((own) => shareColumn(level, own, `Share in ${own}`));
  const title = `Shared by ${one} and ${other}`;
  return {
    title,
    content: html(
      "section",
      {},
      html(
        "p",
        {},
        "The members of both ",
        communityLink(level, one),
        " and ",
        communityLink(level, other),
      ),
      tie
        ? nodesLeftOut(rows.length, tie[1], "shared members", level)
        : nodesLeftOut(nodes.ids.length, summary.nodeCount, "nodes", level),
      nodeTable(level, title, rows, [...shares, DEGREE]),
    ),
  };
}
