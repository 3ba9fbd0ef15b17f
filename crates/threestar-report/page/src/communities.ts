// Communities as links, and as rows of a table.

import { address } from "./address.ts";
import type { Community } from "./data.ts";
import { button, type Child, code, html, link, note, omission } from "./elements.ts";
import type { Level } from "./level.ts";
import { saveNames } from "./save.ts";
import type { Column } from "./table.ts";
import { TERMS } from "./terms.ts";
import { clipped, count, percent, twoDecimals } from "./text.ts";

export function communityName(level: Level, community: number, longest = 70): Child {
  return [
    html("span", { class: "dot", style: `background:${level.colour(community)}` }),
    html("small", {}, `${community}: `),
    html("bdi", {}, clipped(level.label(community), longest)),
  ];
}

export function communityLink(level: Level, community: number): HTMLElement {
  return link(address(level.k, "community", community), communityName(level, community));
}

export function communityColumns(level: Level): Column<number>[] {
  return [
    { name: "Number", value: (community) => community, isSearched: true, isOnlySaved: true },
    {
      name: "Community",
      value: (community) => level.label(community),
      cell: (community) => communityLink(level, community),
      isSearched: true,
    },
  ];
}

type Quality = keyof Pick<Community, "internal" | "lift" | "conductance" | "stability">;

/** The measures of a community, for its row and for its page. */
export function measures(level: Level): Column<number>[] {
  const of = (quality: Quality) => (community: number) =>
    level.data.communities[community]?.[quality] ?? null;
  const size = (community: number) => level.data.sizes[community];
  return [
    { name: "Members", meaning: TERMS.members, value: size, format: count },
    { name: "Links inside", meaning: TERMS.inside, value: of("internal"), format: percent },
    { name: "Lift", meaning: TERMS.lift, value: of("lift"), format: (lift) => lift.toFixed(1) },
    {
      name: "Conductance",
      meaning: TERMS.conductance,
      value: of("conductance"),
      format: twoDecimals,
    },
    { name: "Stability", meaning: TERMS.stability, value: of("stability"), format: twoDecimals },
  ];
}

/** Tells how to put the reader's names into the result, once there are any. */
export function namesToSave(level: Level): Child {
  const rows = level.names.rows();
  const { cut } = level.heading;
  return (
    rows.length > 0 &&
    html(
      "div",
      { class: "tools" },
      button("Save the names", () => saveNames(rows)),
      note(
        "Your names are kept only in this browser. To put them in every output, save them and run ",
        code("threestar rename DIR names.csv"),
        cut === null ? "." : [" on the result of ", code(`threestar cut -k ${cut}`), "."],
      ),
    )
  );
}

export function communitiesLeftOut(level: Level): Child {
  const held = level.data.communities.length;
  return (
    held < level.k &&
    omission(`The page has room for the first ${count(held)} of ${count(level.k)} communities. `, [
      "All are in ",
      code("communities.tsv"),
      ".",
    ])
  );
}
