// What a level's communities join above it, and what they open into below.

import { address, numberBelow } from "../address.ts";
import { communitiesLeftOut, communityLink, communityName } from "../communities.ts";
import {
  button,
  type Child,
  code,
  fill,
  half,
  html,
  link,
  note,
  omission,
  type Page,
  section,
} from "../elements.ts";
import { Level } from "../level.ts";
import { type Branch, branchAddress, branchesOf, dendrogram } from "../pictures/dendrogram.ts";
import { type Column, table } from "../table.ts";
import { count, counted, range } from "../text.ts";
import { missing } from "./missing.ts";

const TREES_DRAWN = 4;
const FIRST_ROWS = 30;
const ADDED_ROWS = 200;

function outlineRow(level: Level, community: number): HTMLElement {
  const size = html("small", {}, counted(level.data.sizes[community], "member"));
  const row = html("div", { class: "row" }, communityLink(level, community), size);
  const heading = level.next(1);
  if (!heading) return html("li", {}, row);
  const below = html("div");
  const toggle = async () => {
    const isOpening = opener.ariaExpanded === "false";
    opener.ariaExpanded = `${isOpening}`;
    below.hidden = !isOpening;
    const finer = await Level.open(heading);
    const parts = finer.partsOf(community);
    const remark = note(`${counted(parts.length, "part")} at k = ${count(finer.k)}`);
    if (!below.hasChildNodes())
      fill(below, remark, communitiesLeftOut(finer), outline(finer, parts));
  };
  const name = `Finer parts of ${community}`;
  const opener = button(null, toggle, { "aria-expanded": "false", "aria-label": name });
  row.prepend(opener);
  return html("li", {}, row, below);
}

function outline(level: Level, communities: number[]): Child {
  const list = html("ul", { class: "outline" });
  const more = button("", () => extend(ADDED_ROWS)[0].querySelector("a")?.focus());
  function extend(by: number): HTMLElement[] {
    const shown = list.childElementCount;
    const rows = communities.slice(shown, shown + by).map((own) => outlineRow(level, own));
    list.append(...rows);
    const left = communities.length - list.childElementCount;
    more.textContent = `Show more of the other ${count(left)}`;
    more.hidden = left === 0;
    return rows;
  }
  extend(FIRST_ROWS);
  return [list, more];
}

function trees(level: Level, roots: Branch[]): HTMLElement {
  const columns: Column<Branch>[] = [
    {
      name: "Largest community",
      value: (root) => level.title(root.first),
      cell: (root) => link(branchAddress(level, root), communityName(level, root.first)),
      isSearched: true,
    },
    { name: "Communities", value: (root) => root.communities, format: count },
    { name: "Memberships", value: (root) => root.size, format: count },
  ];
  return section(
    "Trees",
    "No link joins one tree to another.",
    table({ name: "Trees", rows: roots, columns }),
  );
}

function communitiesUnder(top: Branch): number[] {
  const branches = [top];
  for (const branch of branches) branches.push(...branch.children);
  const tips = branches.filter((branch) => branch.children.length === 0);
  return tips.map((branch) => branch.number).sort((one, other) => one - other);
}

function opening(level: Level, communities: number[]): HTMLElement {
  const remark = level.next(1)
    ? "Open a community to see those of the next level that lie mostly in it."
    : "This page has no finer level.";
  return section("What they open into", remark, outline(level, communities));
}

export function hierarchyPage(level: Level, [number]: string[]): Page {
  if (!level.data.branches) {
    const leftOut = omission("How they join is left out. It is in ", code("hierarchy.tsv"), ".");
    const held = range(level.data.communities.length);
    return {
      title: "Hierarchy",
      content: [communitiesLeftOut(level), leftOut, opening(level, held)],
    };
  }
  const branches = branchesOf(level, level.data.branches);
  const top = branches[numberBelow(branches.length, number) ?? -1];
  if (number !== undefined && !top) return missing(level, "The hierarchy has no such group.");
  const roots = top ? [top] : branches.filter((branch) => branch.parent === null);
  roots.sort((one, other) => other.size - one.size);
  const up = top && address(level.k, "hierarchy", ...(top.parent === null ? [] : [top.parent]));
  const sections = [
    section(
      "How they join",
      "Communities that join further right link more strongly. Choose a row to open it.",
      up && html("p", {}, link(up, "Up")),
      dendrogram(level, roots.slice(0, TREES_DRAWN)),
      roots.length > TREES_DRAWN &&
        omission(
          `The ${TREES_DRAWN} largest of ${count(roots.length)} trees. All are listed below.`,
        ),
    ),
    opening(level, top ? communitiesUnder(top) : range(level.k)),
  ];
  return {
    title: top ? `Hierarchy: group ${top.number}` : "Hierarchy",
    content: [sections.map(half), roots.length > TREES_DRAWN && trees(level, roots)],
  };
}
