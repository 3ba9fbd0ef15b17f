// A node's page: its shares, the links behind each, and its neighbours.

import { address } from "../address.ts";
import { communityColumns, communityLink } from "../communities.ts";
import {
  hasAllNodes,
  hasTypes,
  type Neighbours,
  nodeLabel,
  nodes,
  part,
  type Reasons,
  summary,
} from "../data.ts";
import {
  button,
  type Child,
  code,
  fill,
  html,
  joined,
  link,
  note,
  omission,
  type Page,
  section,
} from "../elements.ts";
import type { Level, Share } from "../level.ts";
import {
  DEGREE,
  hundredths,
  membershipsColumn,
  nodeColumns,
  nodeLink,
  shareBar,
  typeMark,
} from "../nodes.ts";
import { type Column, figuresOf, table, through } from "../table.ts";
import { TERMS } from "../terms.ts";
import { count, digits, percent, range } from "../text.ts";
import { missing } from "./missing.ts";

const NAMED_PER_SHARE = 10;
const DIRECTIONS = ["", "out", "in", "both"];

/** A share, with the number of links behind it, and the neighbours at their ends that the page has. */
interface Explained extends Share {
  links: number;
  through: number[];
}

interface Edges {
  neighbours: Neighbours;
  shares: Explained[];
}

async function edgesOf(level: Level, node: number): Promise<Edges> {
  const [neighbours, reasons] = await Promise.all([
    part<Neighbours>("neighbours"),
    part<Reasons>(`reasons-${level.k}`),
  ]);
  const shares = level.shares(node).map((share, rank) => {
    const [links, ...steps] = reasons[node][rank];
    let position = -1;
    const through = steps.map((step) => {
      position += step;
      return neighbours.places[node][position];
    });
    return { ...share, links, through };
  });
  return { neighbours, shares };
}

function shareColumns(level: Level): Column<Share>[] {
  return [
    ...through(communityColumns(level), (share: Share) => share.community),
    {
      name: "Share",
      meaning: TERMS.share,
      value: (share) => share.percent,
      cell: (share) => shareBar(level, share.community, share.percent),
      format: percent,
    },
    { name: "Member", meaning: TERMS.members, value: (share) => (share.isMember ? "yes" : "no") },
  ];
}

function reasonColumns(level: Level): Column<Explained>[] {
  const names = (some: number[]) =>
    joined(some.map((other) => [nodeLink(level, other), typeMark(other)]));
  const cell = ({ links, through }: Explained) => {
    if (through.length === 0) return links > 0 && html("small", {}, "left out");
    const holder = html("div", { class: "through" }, names(through.slice(0, NAMED_PER_SHARE)));
    const more = through.length - NAMED_PER_SHARE;
    const showAll = () =>
      fill(holder, names(through)).querySelectorAll("a")[NAMED_PER_SHARE].focus();
    if (more > 0) holder.append(" ", button(`and ${count(more)} more`, showAll));
    return holder;
  };
  return [
    { name: "Links", meaning: TERMS.links, value: (share) => share.links, format: count },
    {
      name: "Through",
      value: (share) => share.through.map(nodeLabel).join("; "),
      cell,
      isSearched: true,
    },
  ];
}

function neighboursLeftOut(node: number, { places, counts }: Neighbours): Child {
  return (
    places[node].length < counts[node] &&
    omission(
      `The page has room for ${count(places[node].length)} of its ${count(counts[node])} neighbours. `,
      [code("threestar show DIR --node ID"), " reads all its edges."],
    )
  );
}

function sharesSection(level: Level, node: number, edges: Edges | false): Child {
  const rows = level.shares(node);
  if (rows.length === 0) return section("Shares", "It has no community.");
  const name = "Shares";
  const columns = shareColumns(level);
  return section(
    name,
    null,
    edges
      ? neighboursLeftOut(node, edges.neighbours)
      : omission("The edges were not at hand, so its links and neighbours are left out."),
    edges
      ? table<Explained>({
          name,
          rows: edges.shares,
          columns: [...columns, ...reasonColumns(level)],
        })
      : table({ name, rows, columns }),
  );
}

/** A row is a position among the node's neighbours. */
function neighboursSection(level: Level, node: number, { neighbours, shares }: Edges): Child {
  const { weights, directions } = neighbours;
  const others = neighbours.places[node];
  if (neighbours.counts[node] === 0) return section("Neighbours", "It has none.");
  const explaining = new Map<number, number>();
  for (const { community, through } of shares.toReversed()) {
    for (const other of through) explaining.set(other, community);
  }
  const at = (position: number) => others[position];
  const columns = through(nodeColumns(level), at);
  if (directions) {
    columns.push({
      name: "Direction",
      value: (position) => DIRECTIONS[directions[node][position]],
    });
  }
  if (weights) {
    const format = (weight: number) => (Number.isInteger(weight) ? count : digits)(weight);
    columns.push({
      name: "Weight",
      meaning: TERMS.weight,
      value: (position) => weights[node][position],
      format,
    });
  }
  const explainedBy: Column<number> = {
    name: "Link explained by",
    value: (other) => explaining.get(other) ?? null,
    cell: (other) => {
      const community = explaining.get(other);
      return community !== undefined && communityLink(level, community);
    },
  };
  columns.push(...through([DEGREE, explainedBy, membershipsColumn(level)], at));
  return section(
    "Neighbours",
    null,
    neighboursLeftOut(node, neighbours),
    others.length > 0 &&
      table({
        name: "Neighbours",
        rows: range(others.length),
        columns,
        length: 15,
        typeOf: (position) => nodes.types[at(position)],
      }),
  );
}

function noSuchNode(level: Level, id: string): Page {
  const held = `It holds ${count(nodes.ids.length)} of the ${count(summary.nodeCount)} nodes; `;
  return missing(
    level,
    `This report has no node with the id “${id}”. `,
    !hasAllNodes && [held, code("threestar show DIR --node ID"), " finds any. "],
    link(address(level.k, "search", id), "Search for it"),
  );
}

export async function nodePage(level: Level, parts: string[]): Promise<Page> {
  // An address that names no type takes the first that has the id.
  const type =
    hasTypes && parts.length > 1 ? summary.types.findIndex(({ key }) => key === parts[0]) : -1;
  const id = parts.slice(type < 0 ? 0 : 1).join("/");
  const node = nodes.ids.findIndex(
    (own, at) => own === id && (type < 0 || nodes.types[at] === type),
  );
  if (node < 0) return noSuchNode(level, id);
  const edges = summary.hasEdges && (await edgesOf(level, node));
  return {
    title: nodeLabel(node),
    heading: [html("bdi", {}, nodeLabel(node)), typeMark(node)],
    content: [
      nodes.labels[node] && note("Its id is ", code(id), "."),
      figuresOf([DEGREE, hundredths(level, "confidence"), hundredths(level, "bridgeness")], node),
      sharesSection(level, node, edges),
      edges && neighboursSection(level, node, edges),
    ],
  };
}
