// The map of communities, and that of one community's neighbours.

import { address } from "../address.ts";
import type { Disc, Layout, Tie } from "../data.ts";
import { svg } from "../elements.ts";
import type { Level } from "../level.ts";
import { counted, range } from "../text.ts";
import { discPicture, type InView } from "./discs.ts";
import { LINE_HEIGHT } from "./frame.ts";
import { type Form, type Labels, wrapped } from "./labels.ts";

/** With no more discs in view than this, even the smallest gets its name. */
const FEW = 30;

function forms(level: Level, { item, r }: InView, areFew: boolean): Form[] {
  const number = { lines: [`${item}`], sides: areFew ? [0, -1, 1] : [0] };
  if (!areFew && r < 24) return r < 12 ? [] : [number];
  const width = Math.min(Math.max(2.2 * r, 100), 170);
  const most = Math.min(Math.max(Math.floor(r / LINE_HEIGHT), 1), 3);
  const sides = r < LINE_HEIGHT ? [-1, 1, 0] : [0, -1, 1];
  const named = (fewer: number) => ({
    lines: wrapped(level.title(item), width, most - fewer),
    sides,
  });
  return [...range(most).map(named), number];
}

export function communityMap(level: Level, name: string, layout: Layout): HTMLElement {
  const paint = ({ item, x, y, r }: Disc) =>
    item !== null &&
    svg(
      "a",
      { href: address(level.k, "community", item), tabindex: -1 },
      svg(
        "circle",
        { cx: x, cy: y, r, fill: level.colour(item) },
        svg("title", {}, `${level.title(item)}\n${counted(level.data.sizes[item], "member")}`),
      ),
    );
  const label = (labels: Labels, discs: InView[]) => {
    for (const disc of discs) labels.add(disc, forms(level, disc, discs.length <= FEW));
  };
  return discPicture({ name, layout, paint, label });
}

/** A `community`, with those that it has `ties` to in a ring around it. */
export function ring(level: Level, community: number, ties: Tie[]): Layout {
  const items = [community, ...ties.map(([other]) => other)];
  const largest = Math.max(1, ...items.map((item) => level.data.sizes[item]));
  const radius = (item: number) => 10 * Math.sqrt(level.data.sizes[item] / largest);
  const widest = Math.max(...items.slice(1).map(radius));
  const distance = Math.max(radius(community) + widest + 8, 0.38 * widest * ties.length);
  const [across, down] = [1.3 * distance + widest, distance + widest];
  const discs = items.map((item, place) => {
    const angle = (2 * Math.PI * (place - 1)) / ties.length;
    const out = place === 0 ? 0 : distance;
    const [x, y] = [across + 1.3 * out * Math.cos(angle), down + out * Math.sin(angle)];
    return { item, x, y, r: radius(item) };
  });
  const strongest = Math.max(1, ...ties.map(([, , links]) => links));
  return {
    size: [2 * across, 2 * down],
    discs,
    lines: ties.map(([, , links], place) => [0, place + 1, 0.5 + (6 * links) / strongest]),
    lineOpacity: 0.5,
  };
}
