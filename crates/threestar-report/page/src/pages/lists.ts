// The pages that are one list: communities, nodes, bridges and the matches of a search.

import { communitiesLeftOut, communityColumns, measures, namesToSave } from "../communities.ts";
import { nodeLabel, nodes, summary } from "../data.ts";
import { type Child, html, joined, note, omission, type Page, section } from "../elements.ts";
import { byDegree, type Level } from "../level.ts";
import {
  DEGREE,
  hundredths,
  membershipsColumn,
  nodeLink,
  nodesLeftOut,
  nodeTable,
} from "../nodes.ts";
import { SEARCH_COVERS, search } from "../search.ts";
import { type Column, table } from "../table.ts";
import { capitalised, range } from "../text.ts";

export const BRIDGES = "Members of several communities, by their bridgeness times their degree.";

const RESOURCE = 2;

/** A folksonomy's communities are named after their tags, so their resources get a column. */
function resourcesColumn(level: Level): Column<number> {
  const top = (community: number) =>
    (level.data.communities[community]?.leaders ?? [])
      .filter((node) => nodes.types[node] === RESOURCE)
      .slice(0, 3);
  return {
    name: capitalised(summary.types[RESOURCE].name),
    value: (community) => top(community).map(nodeLabel).join("; "),
    cell: (community) =>
      joined(
        top(community).map((node) => nodeLink(level, node)),
        "; ",
      ),
    isSearched: true,
  };
}

export function communityTable(level: Level, name: string, rows: number[], length?: number): Child {
  const resources = summary.hasTriples ? [resourcesColumn(level)] : [];
  const columns = [...communityColumns(level), ...resources, ...measures(level)];
  return table({ name, rows, columns, length });
}

export function bridgeTable(level: Level, rows: number[], length?: number): Child {
  const columns = [membershipsColumn(level), hundredths(level, "bridgeness"), DEGREE];
  return level.data.overlapping === 0
    ? html("p", {}, "No node is a member of more than one community.")
    : nodeTable(level, "Bridges", rows, columns, length);
}

function allNodesTable(level: Level, rows: number[]): Child {
  const columns = [membershipsColumn(level), hundredths(level, "confidence"), DEGREE];
  return nodeTable(level, "Nodes", rows, columns);
}

export function communitiesPage(level: Level): Page {
  const list = communityTable(level, "Communities", range(level.data.communities.length), 50);
  const content = html("section", {}, namesToSave(level), communitiesLeftOut(level), list);
  return { title: "Communities", content };
}

export function nodesPage(level: Level): Page {
  const rows = byDegree(range(nodes.ids.length));
  const leftOut = nodesLeftOut(rows.length, summary.nodeCount, "nodes", level);
  return { title: "Nodes", content: html("section", {}, leftOut, allNodesTable(level, rows)) };
}

export function bridgesPage(level: Level): Page {
  const rows = range(nodes.ids.length).filter((node) => level.data.memberships[node] > 1);
  const strength = (node: number) => (level.data.bridgeness[node] ?? 0) * nodes.degrees[node];
  rows.sort((one, other) => strength(other) - strength(one));
  const leftOut = nodesLeftOut(rows.length, level.data.overlapping, "bridges", level);
  const content = html("section", {}, note(BRIDGES), leftOut, bridgeTable(level, rows));
  return { title: "Bridges", content };
}

export function searchPage(level: Level, parts: string[]): Page {
  const query = parts.join("/");
  const found = search(level, query);
  const none = html("p", {}, "No match.");
  return {
    title: `Search for “${query}”`,
    content: [
      section(
        "Nodes",
        "Whole names come first. Case, accents and punctuation are ignored.",
        SEARCH_COVERS && omission(SEARCH_COVERS),
        found.nodes.length > 0 ? allNodesTable(level, found.nodes) : none,
      ),
      found.communities.length > 0 &&
        section("Communities", null, communityTable(level, "Communities", found.communities)),
    ],
  };
}
