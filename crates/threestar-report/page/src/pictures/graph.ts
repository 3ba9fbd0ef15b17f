// The network, with each node's shares as a pie.

import { address, nodeAddress } from "../address.ts";
import { type Disc, nodeLabel, summary } from "../data.ts";
import { type Child, svg } from "../elements.ts";
import type { Level } from "../level.ts";
import { count, percent } from "../text.ts";
import { discPicture, type InView } from "./discs.ts";
import { fitted, label } from "./frame.ts";
import { foremost, type Labels } from "./labels.ts";

const LEGEND_ROW = 18;
const SHARES_IN_TIP = 8;
const LEAST_RADIUS_FOR_NAME = 6;

/** A node's shares in the picture's communities, and all its others as one. */
function slicesOf(level: Level, node: number | null): { colour: string; percent: number }[] {
  const shares = node === null ? [] : level.shares(node);
  const coloured = shares.filter((own) => level.data.graph.communities.includes(own.community));
  const slices = coloured.map((own) => ({
    colour: level.colour(own.community),
    percent: own.percent,
  }));
  const rest = 100 - slices.reduce((sum, slice) => sum + slice.percent, 0);
  const hasOthers = coloured.length === 0 || coloured.length < shares.length;
  return hasOthers ? [...slices, { colour: summary.othersColour, percent: rest }] : slices;
}

function pie(level: Level, { item, x, y, r }: Disc): Child {
  const rim = (percent: number) =>
    `${x + r * Math.sin((Math.PI * percent) / 50)} ${y - r * Math.cos((Math.PI * percent) / 50)}`;

  // The first slice is the whole disc, and the others lie over it, so that no seam shows.
  const [first, ...others] = slicesOf(level, item);
  const marks: Child[] = [svg("circle", { cx: x, cy: y, r, fill: first.colour })];
  let end = 100;
  for (const slice of others.filter((own) => own.percent > 0).reverse()) {
    const start = end - slice.percent;
    const d = `M${x} ${y}L${rim(start)}A${r} ${r} 0 ${Number(slice.percent > 50)} 1 ${rim(end)}Z`;
    marks.push(svg("path", { d, fill: slice.colour }));
    end = start;
  }
  if (item === null) return marks;
  const tips = level
    .shares(item)
    .slice(0, SHARES_IN_TIP)
    .map((share) => `\n${percent(share.percent)} in ${level.title(share.community)}`);
  const content = svg("g", {}, svg("title", {}, nodeLabel(item), tips), marks);
  return svg("a", { href: nodeAddress(level.k, item), tabindex: -1 }, content);
}

function nameNodes(level: Level, labels: Labels, discs: InView[]): void {
  const name = (disc: InView) => labels.addBeside(disc, fitted(nodeLabel(disc.item), 130));
  labels.keepClear(discs.filter((disc) => level.data.memberships[disc.item] > 1));
  discs.slice(0, foremost(labels)).forEach(name);
  labels.keepClear(discs);
  discs
    .slice(foremost(labels))
    .filter((disc) => disc.r >= LEAST_RADIUS_FOR_NAME)
    .forEach(name);
}

function legend(level: Level, width: number) {
  const { communities } = level.data.graph;
  const columns = Math.max(Math.floor(width / 200), 2);
  const named = communities.slice(0, summary.palette.length);
  const place = (entry: number, colour: string, name: string) => {
    const x = ((entry % columns) * width) / columns;
    const y = (Math.floor(entry / columns) + 0.5) * LEGEND_ROW;
    return [
      svg("rect", { x, y: y - 5, width: 10, height: 10, rx: 2, fill: colour }),
      label(x + 15, y, fitted(name, width / columns - 22)),
    ];
  };
  const content: Child[] = named.map((community, entry) =>
    svg(
      "a",
      { href: address(level.k, "community", community), tabindex: -1 },
      place(entry, level.colour(community), level.title(community)),
    ),
  );
  const unnamed = communities.length - named.length;
  if (unnamed > 0) {
    content.push(place(named.length, "none", `${count(unnamed)} more reuse these`));
  } else if (named.length < level.k) {
    content.push(place(named.length, summary.othersColour, "other communities"));
  }
  return { height: Math.ceil(content.length / columns) * LEGEND_ROW, content };
}

export function pieGraph(level: Level, name: string): HTMLElement {
  return discPicture({
    name,
    layout: level.data.graph,
    doesSpread: true,
    paint: (disc) => pie(level, disc),
    label: (labels, discs) => nameNodes(level, labels, discs),
    legend: (width) => legend(level, width),
  });
}
