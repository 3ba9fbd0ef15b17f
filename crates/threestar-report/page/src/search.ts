// Finding nodes and communities by what they are called.

import { hasAllNodes, nodes, summary } from "./data.ts";
import { byDegree, type Level } from "./level.ts";
import { count, folded, hasWordsOf, range } from "./text.ts";

export interface Found {
  communities: number[];
  nodes: number[];
  /** The node that the query names beyond doubt, if there is one. */
  certain?: number;
}

/** Each name lies between two line breaks. */
const keyOf = (...names: string[]) => `\n${names.map(folded).join("\n")}\n`;

let nodeKeys: string[] | undefined;

/** The places of the `keys` that match: whole names, then those that start with the query, then the rest. */
function tiers(keys: string[], query: string): number[][] {
  const start = `\n${folded(query)}`;
  const matches = hasWordsOf(query);
  const found: number[][] = [[], [], []];
  for (const [place, key] of keys.entries()) {
    if (!matches(key)) continue;
    found[key.includes(`${start}\n`) ? 0 : key.includes(start) ? 1 : 2].push(place);
  }
  return found;
}

export function search(level: Level, query: string): Found {
  nodeKeys ??= nodes.ids.map((id, node) => keyOf(id, nodes.labels[node]));
  const communityKeys = range(level.k).map((own) => keyOf(`${own}`, level.label(own)));
  const nodeTiers = tiers(nodeKeys, query);
  const communities = tiers(communityKeys, query).flat();
  const all = nodeTiers.flatMap(byDegree);

  // A near match may stand in for the name only if no node was left out, which could be the one meant.
  const exact = nodeTiers[0].filter((node) =>
    [nodes.ids[node], nodes.labels[node]].includes(query),
  );
  const candidates = hasAllNodes ? [exact, nodeTiers[0], all] : [exact];
  const best = candidates.find((some) => some.length > 0);
  return { communities, nodes: all, certain: best?.length === 1 ? best[0] : undefined };
}

export const SEARCH_COVERS =
  !hasAllNodes &&
  `Search covers the ${count(nodes.ids.length)} nodes on this page, of ${count(summary.nodeCount)}.`;
