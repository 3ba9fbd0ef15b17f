// Nodes as links, and as rows of a table.

import { nodeAddress } from "./address.ts";
import { communityLink } from "./communities.ts";
import { hasTypes, nodeLabel, nodes, summary, typeName } from "./data.ts";
import { type Child, code, html, link, omission } from "./elements.ts";
import type { Level, Share } from "./level.ts";
import { type Column, table } from "./table.ts";
import { TERMS } from "./terms.ts";
import { capitalised, clipped, count, percent, twoDecimals } from "./text.ts";

const SHARES_IN_CELL = 3;
const LONGEST_NAME = 120;

export function nodeLink(level: Level, node: number): HTMLElement {
  return link(nodeAddress(level.k, node), html("bdi", {}, clipped(nodeLabel(node), LONGEST_NAME)));
}

export const typeMark = (node: number): Child =>
  hasTypes && html("small", {}, ` ${typeName(node)}`);

/** The node's name, for a table of one `type` or of all. */
export function nodeColumns(level: Level, type?: number): Column<number>[] {
  return [
    { name: "Type", value: typeName, isOnlySaved: true },
    { name: "Id", value: (node) => nodes.ids[node], isSearched: true, isOnlySaved: true },
    {
      name: type === undefined ? "Node" : capitalised(summary.types[type].name),
      value: nodeLabel,
      cell: (node) => [nodeLink(level, node), type === undefined && typeMark(node)],
      isSearched: true,
    },
  ];
}

export const DEGREE: Column<number> = {
  name: "Degree",
  meaning: TERMS.degree,
  value: (node) => nodes.degrees[node],
  format: count,
};

export function hundredths(level: Level, measure: "confidence" | "bridgeness"): Column<number> {
  const value = (node: number) => {
    const own = level.data[measure][node];
    return own === null ? null : own / 100;
  };
  return { name: capitalised(measure), meaning: TERMS[measure], value, format: twoDecimals };
}

export function shareBar(level: Level, community: number, share: number): Child {
  const style = `width:${share}%;background:${level.colour(community)}`;
  return [
    html("span", { class: "bar" }, html("span", { style })),
    html("span", {}, percent(share)),
  ];
}

export function shareColumn(level: Level, community: number, name = "Share"): Column<number> {
  return {
    name,
    meaning: name === "Share" ? TERMS.share : undefined,
    value: (node) => level.percent(node, community),
    cell: (node) => shareBar(level, community, level.percent(node, community)),
    format: percent,
  };
}

/** The communities of which the node is a member, with its shares, apart from one that is in view. */
export function membershipsColumn(level: Level, inView?: number): Column<number> {
  const listed = (node: number) =>
    level.memberships(node).filter((own) => own.community !== inView);
  const line = ({ community, percent: share }: Share) =>
    html(
      "div",
      { class: "share" },
      html("span", {}, percent(share)),
      communityLink(level, community),
    );
  return {
    name: inView === undefined ? "Member of" : "Also in",
    value: (node) =>
      listed(node)
        .map((own) => `${percent(own.percent)} in ${level.title(own.community)}`)
        .join("; "),
    order: (node) => {
      const [main] = listed(node);
      return main ? main.community - main.percent / 101 : null;
    },
    cell: (node) => {
      const shares = listed(node);
      const more = shares.length - SHARES_IN_CELL;
      return [
        shares.slice(0, SHARES_IN_CELL).map(line),
        more > 0 && link(nodeAddress(level.k, node), html("small", {}, `and ${count(more)} more`)),
      ];
    },
  };
}

export function nodeTable(
  level: Level,
  name: string,
  rows: number[],
  columns: Column<number>[],
  length?: number,
): HTMLElement {
  const typeOf = (node: number) => nodes.types[node];
  return table({ name, rows, columns: [...nodeColumns(level), ...columns], typeOf, length });
}

/** Says so, if the page `held` fewer than `all` of these `things`. */
export function nodesLeftOut(held: number, all: number, things: string, level: Level): Child {
  const { cut } = level.heading;
  return (
    held < all &&
    omission(
      `The page has room for ${count(held)} of the ${count(all)} ${things}: `,
      ["top members, and the best connected. All are in ", code("memberships.tsv")],
      cut === null ? "." : [", after ", code(`threestar cut -k ${cut}`), "."],
    )
  );
}
