// The order in which a level's communities join.

import { address } from "../address.ts";
import type { Branches } from "../data.ts";
import { type Child, svg } from "../elements.ts";
import type { Level } from "../level.ts";
import { count, counted } from "../text.ts";
import { canvas, fitted, frame, GREY, label, widthOf } from "./frame.ts";

const MOST_ROWS = 30;
const ROW = 22;

/** A community, or a group that joins two branches. */
export interface Branch {
  number: number;
  parent: number | null;
  /** The number of communities at the cut where it appears. */
  k: number;
  children: Branch[];
  communities: number;
  /** The sum of its communities' sizes. */
  size: number;
  /** The largest of its communities. */
  first: number;
}

export function branchesOf(level: Level, tree: Branches): Branch[] {
  const branches = tree.map(([parent, k], number): Branch => {
    const size = level.data.sizes[number] ?? 0;
    const communities = number < level.k ? 1 : 0;
    return { number, parent, k, children: [], communities, size, first: number };
  });
  // A parent comes after its children.
  for (const branch of branches) {
    if (branch.parent === null) continue;
    const parent = branches[branch.parent];
    parent.children.push(branch);
    parent.communities += branch.communities;
    parent.size += branch.size;
    parent.first = Math.min(parent.first, branch.first);
  }
  return branches;
}

export function branchAddress(level: Level, { number, children }: Branch): string {
  return address(level.k, children.length > 0 ? "hierarchy" : "community", number);
}

/** The groups under the `tops` that there is room to open, the largest first. */
function opened(tops: Branch[]): Set<Branch> {
  const open = new Set<Branch>();
  let shut = tops;
  while (shut.length < MOST_ROWS) {
    const groups = shut.filter((branch) => branch.children.length > 0);
    const [largest] = groups.sort((one, other) => other.size - one.size);
    if (!largest) break;
    open.add(largest);
    shut = shut.flatMap((branch) => (branch === largest ? branch.children : branch));
  }
  return open;
}

function row(level: Level, branch: Branch, x: number, y: number, width: number): Child {
  const { communities, first, size } = branch;
  const amount = communities > 1 ? `and ${count(communities - 1)} more ›` : counted(size, "member");
  return svg(
    "a",
    { href: branchAddress(level, branch) },
    svg("circle", { cx: x, cy: y, r: 5, fill: level.colour(first) }),
    label(x + 11, y, fitted(level.title(first), width - x - widthOf(amount) - 20)),
    label(width, y, amount, "end"),
  );
}

export function dendrogram(level: Level, tops: Branch[]): HTMLElement {
  const open = opened(tops);
  const order = [...open].sort((one, other) => one.k - other.k);
  return frame("Hierarchy", (width) => {
    const right = Math.round(0.25 * width);
    const joints: Child[] = [];
    const rows: Child[] = [];
    const draw = (branch: Branch): { x: number; y: number } => {
      if (!open.has(branch)) {
        const y = (rows.length + 0.5) * ROW;
        rows.push(row(level, branch, right, y, width));
        return { x: right, y };
      }
      const x = 2 + ((right - 12) * order.indexOf(branch)) / order.length;
      const [one, other] = branch.children.toSorted((a, b) => a.first - b.first).map(draw);
      const d = `M${one.x} ${one.y}H${x}V${other.y}H${other.x}`;
      const tip = svg("title", {}, `Joined in a cut at k = ${count(branch.k)}`);
      joints.push(svg("path", { d, fill: "none", stroke: GREY, "stroke-width": 1.5 }, tip));
      return { x, y: (one.y + other.y) / 2 };
    };
    for (const top of tops) draw(top);
    return canvas(width, ROW * rows.length, joints, rows);
  });
}
