// The network, with each node's shares as a pie.

import { address, nodeAddress } from "../address.ts";
import { type Disc, nodeLabel, summary } from "../data.ts";
import { type Child, svg } from "../elements.ts";
import type { Level } from "../level.ts";
import { count, percent } from "../text.ts";
import { discPicture, type InView } from "./discs.ts";
import { fitted, label } from "./frame.ts";
import type { Labels } from "./labels.ts";

const LEGEND_ROW = 18;
const SHARES_IN_TIP = 8;

function pie(level: Level, { item, x, y, r }: Disc): Child {
  const disc = (fill: string) => svg("circle", { cx: x, cy: y, r, fill });
  if (item === null) return disc(summary.othersColour);
  const colour = (community?: number) =>
    community !== undefined && level.data.graph.communities.includes(community)
      ? level.colour(community)
      : summary.othersColour;
  const rim = (turn: number) =>
    `${x + r * Math.sin(2 * Math.PI * turn)} ${y - r * Math.cos(2 * Math.PI * turn)}`;

  // The main share is the whole disc, and the others, each a half at most, lie over it.
  const shares = level.shares(item);
  const wedges: Child[] = [];
  let end = 1;
  for (const share of shares.slice(1).reverse()) {
    const start = end - share.percent / 100;
    const d = `M${x} ${y}L${rim(start)}A${r} ${r} 0 0 1 ${rim(end)}Z`;
    wedges.push(svg("path", { d, fill: colour(share.community) }));
    end = start;
  }
  const tips = shares
    .slice(0, SHARES_IN_TIP)
    .map((share) => `\n${percent(share.percent)} in ${level.title(share.community)}`);
  return svg(
    "a",
    { href: nodeAddress(level.k, item), tabindex: -1 },
    svg(
      "g",
      {},
      svg("title", {}, nodeLabel(item), tips),
      disc(colour(shares[0]?.community)),
      wedges,
    ),
  );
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
  const label = (labels: Labels, discs: InView[]) => {
    for (const disc of discs) if (level.data.memberships[disc.item] > 1) labels.keepClear(disc);
    // Small nodes get their names as the reader zooms in.
    for (const disc of discs.filter(({ r }, rank) => r >= 9 || rank < labels.width / 40)) {
      labels.add(disc, [{ lines: [fitted(nodeLabel(disc.item), 130)], sides: [-1, 1] }]);
    }
  };
  return discPicture({
    name,
    layout: level.data.graph,
    paint: (disc) => pie(level, disc),
    label,
    legend: (width) => legend(level, width),
  });
}
