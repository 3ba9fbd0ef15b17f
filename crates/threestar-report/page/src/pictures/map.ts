// The map of communities, and that of one community's neighbours.

import { address } from "../address.ts";
import { type Disc, type Layout, summary, type Tie } from "../data.ts";
import { svg } from "../elements.ts";
import type { Level } from "../level.ts";
import { counted } from "../text.ts";
import { discPicture, type InView } from "./discs.ts";
import { fitted } from "./frame.ts";
import { foremost, type Labels, wrapped } from "./labels.ts";

const FEW = 30;
const LONGEST_NAME = 130;
const LEAST_RADIUS_FOR_TEXT = 7;

/** Writes as much of the name as fits on the disc, or else its number. Returns whether it is named. */
function nameInside(level: Level, labels: Labels, disc: InView): boolean {
  if (disc.r < LEAST_RADIUS_FOR_TEXT) return false;
  const ink = level.colour(disc.item, summary.inks);
  const lines = (most: number) => wrapped(level.title(disc.item), 1.6 * disc.r, most);
  const isNamed = [3, 2, 1].some((most) => labels.addInside(disc, lines(most), ink));
  if (!isNamed) labels.addInside(disc, [`${disc.item}`], ink);
  return isNamed;
}

/** The largest discs, or all if they are few, may have their names beside them. */
function nameDiscs(level: Level, labels: Labels, discs: InView[]): void {
  const first = discs.length <= FEW ? discs : discs.slice(0, foremost(labels));
  for (const disc of first.filter((own) => !nameInside(level, labels, own))) {
    const line = (width: number) =>
      fitted(wrapped(level.title(disc.item), width, 1)[0], LONGEST_NAME);
    if (!labels.addBeside(disc, line(LONGEST_NAME))) labels.addBeside(disc, line(0));
  }
  for (const disc of discs.slice(first.length)) nameInside(level, labels, disc);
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
  const label = (labels: Labels, discs: InView[]) => nameDiscs(level, labels, discs);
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
