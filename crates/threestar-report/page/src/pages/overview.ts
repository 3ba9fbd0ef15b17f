// The first page.

import { address } from "../address.ts";
import { communitiesLeftOut } from "../communities.ts";
import { hasTypes, type LevelHeading, type RankTest, summary } from "../data.ts";
import {
  type Child,
  figures,
  half,
  html,
  link,
  omission,
  type Page,
  section,
} from "../elements.ts";
import type { Level } from "../level.ts";
import { rankTest, spectrum } from "../pictures/charts.ts";
import { pieGraph } from "../pictures/graph.ts";
import { heatMap } from "../pictures/heat-map.ts";
import { communityMap } from "../pictures/map.ts";
import { type Column, table } from "../table.ts";
import { TERMS } from "../terms.ts";
import { count, counted, range, sentences, twoDecimals } from "../text.ts";
import { BRIDGES, bridgeTable, communityTable } from "./lists.ts";

function largestOnly(level: Level, shown: number, which: string): Child {
  return shown < level.k && omission(`${which} ${count(shown)} of ${count(level.k)} communities.`);
}

function totals(level: Level): Child {
  const types = summary.types.map((type) => `${type.name}: ${count(type.count)}`);
  return figures([
    [count(level.k), level.k === 1 ? "community" : "communities"],
    [count(summary.nodeCount), "nodes", hasTypes ? types.join(", ") : undefined],
    [count(summary.edgeCount), summary.hasTriples ? "triples" : "edges"],
    [count(level.data.overlapping), "nodes in more than one"],
  ]);
}

function connectivity(level: Level): HTMLElement[] {
  const names = summary.types.map((type) => type.name);
  const target = names[names.length - 1];
  return range(summary.hasTriples ? 2 : 1).map((type) => {
    const title = summary.hasTriples ? `Connectivity: ${names[type]}` : "Connectivity";
    return section(
      title,
      `The expected weight from one ${names[type]} of the row's community to one ${target} of the column's.`,
      largestOnly(level, level.data.heatMap.side, "The first"),
      heatMap(level, title, type),
    );
  });
}

function levelTable(): HTMLElement {
  const columns: Column<LevelHeading>[] = [
    {
      name: "Level",
      meaning: TERMS.level,
      value: ({ k }) => k,
      cell: ({ k }) => link(address(k, ""), counted(k, "community", "communities")),
      isSearched: true,
    },
    {
      name: "Stability",
      meaning: TERMS.stability,
      value: (own) => own.stability,
      format: twoDecimals,
    },
  ];
  return table({ name: "Levels", rows: summary.levels, columns });
}

function evidence(): HTMLElement {
  const { k, offered, holdout, levels } = summary;
  const { values, threshold } = summary.spectrum;
  const above = values.filter((value) => threshold !== null && value > threshold).length;
  const others = offered.filter((own) => own !== k);
  const remark = sentences(
    `The result's own number, ${count(k)}, was ${summary.isKGiven ? "asked for" : "chosen from the data"}.`,
    summary.hasStructure === false &&
      (k === 1
        ? "The network has no community structure."
        : "With so few edges, chance could have made this split."),
    threshold !== null &&
      `${above} of the top ${values.length} eigenvalues stand out from what chance would give.`,
    summary.start === "moves" &&
      values.length > 0 &&
      "The communities were started from local moves, not from the eigenvalues.",

    holdout &&
      `On ${counted(holdout.edges, "edge")} held out, the AUC is ${holdout.auc.toFixed(3)}, where chance gives 0.5.`,
  );
  return section(
    "The evidence for k",
    remark,
    values.length > 0 && spectrum(),
    levels.length > 1
      ? levelTable()
      : others.length > 0 &&
          omission(`The other levels are not on this page: ${others.join(", ")}.`),
  );
}

function purity(test: RankTest): HTMLElement {
  const [user, tag, resource] = summary.types.map((type) => type.name);
  return section(
    "The rank test",
    sentences(
      `Each dot is one ${resource}. ${count(test.pure)} of ${count(test.resources)} are pure (blue):`,
      `their ${user}-by-${tag} matrix has rank one, as if one community had made it.`,
    ),
    test.points.length < test.resources && omission(`A sample of ${count(test.points.length)}.`),
    rankTest(test),
  );
}

export function overview(level: Level): Page {
  const { map, graph, bridges, communities, overlapping } = level.data;
  const allBridges = link(address(level.k, "bridges"), "More bridges");
  return {
    title: "Overview",
    content: [
      totals(level),
      half(
        section(
          "Map of communities",
          "A disc's area is its number of members. Lines lead to its closest neighbours.",
          communityMap(level, "Map of communities", map),
          largestOnly(level, map.discs.length, "The largest"),
        ),
      ),
      half(
        section(
          "Overlap",
          "Each node is a pie of its shares: the parts of its links that each community explains.",
          pieGraph(level, "Overlap"),
          graph.omissions && omission(graph.omissions),
        ),
      ),
      section(
        "Communities",
        "Open one to see its members, its finer parts and its neighbours, or to rename it.",
        communitiesLeftOut(level),
        communityTable(level, "Communities", range(communities.length), 10),
      ),
      section(
        "The strongest bridges",
        sentences(BRIDGES, hasTypes && "The types take turns."),
        bridgeTable(level, bridges, 6),
        bridges.length < overlapping && html("p", {}, allBridges),
      ),
      [...connectivity(level), evidence()].map(half),
      summary.rankTest && half(purity(summary.rankTest)),
    ],
  };
}
