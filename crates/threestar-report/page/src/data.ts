// The page's data, as `src/page/` in Rust writes them. A node is named by its place in `Nodes`.

export interface LevelHeading {
  k: number;
  /** The number to ask `cut` for, unless this is the result's own level. */
  cut: number | null;
  stability: number | null;
}

export interface Summary {
  title: string;
  version: string;
  palette: string[];
  /** For text on each colour of the palette. */
  inks: string[];
  othersColour: string;
  types: { key: string; name: string; count: number }[];
  hasTriples: boolean;
  hasEdges: boolean;
  nodeCount: number;
  edgeCount: number;
  k: number;
  isKGiven: boolean;
  hasStructure: boolean | null;
  start: string;
  /** Those on the page, from coarse to fine. */
  levels: LevelHeading[];
  offered: number[];
  holdout: { edges: number; auc: number } | null;
  spectrum: { values: number[]; threshold: number | null };
  rankTest: RankTest | null;
}

export interface RankTest {
  points: [degree: number, purity: number, isPure: boolean][];
  resources: number;
  pure: number;
}

export interface Nodes {
  types: number[];
  ids: string[];
  labels: string[];
  degrees: number[];
}

export interface Neighbours {
  places: number[][];
  counts: number[];
  weights: number[][] | null;
  directions: number[][] | null;
}

export type Reasons = [links: number, ...steps: number[]][][];

export type Tie = [community: number, shared: number, percentOfLinks: number];

export type Attribute = [name: string, percentOfMembers: number, percentOfOthers: number];

export interface Community {
  label: string;
  colour: number;
  /** At the level before. */
  parent: number | null;
  internal: number | null;
  lift: number | null;
  conductance: number | null;
  stability: number | null;
  leaders: number[];
  attributes: Attribute[];
  ties: Tie[];
}

export type Branches = [parent: number | null, k: number][];

export interface Disc {
  /** A community or a node; null for a node that the page has no room for. */
  item: number | null;
  x: number;
  y: number;
  r: number;
}

export interface Layout {
  size: [width: number, height: number];
  discs: Disc[];
  lines: [one: number, other: number, width: number][];
  lineOpacity: number;
}

export interface LevelData {
  overlapping: number;
  communities: Community[];
  sizes: number[];
  branches: Branches | null;
  map: Layout;
  graph: Layout & { communities: number[]; omissions: string };
  bridges: number[];
  heatMap: { side: number; rates: [type: number, source: number, target: number, rate: number][] };
  shares: number[][];
  memberships: number[];
  confidence: (number | null)[];
  bridgeness: (number | null)[];
}

const parts = new Map<string, Promise<unknown>>();

async function unpack(name: string): Promise<unknown> {
  const text = atob(document.getElementById(name)?.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/** One part of the data, which is unpacked when it is first needed. */
export function part<T>(name: string): Promise<T> {
  if (!parts.has(name)) parts.set(name, unpack(name));
  return parts.get(name) as Promise<T>;
}

export const [summary, nodes] = await Promise.all([part<Summary>("summary"), part<Nodes>("nodes")]);

export const hasTypes = summary.types.length > 1;
export const hasAllNodes = nodes.ids.length === summary.nodeCount;

export const nodeLabel = (node: number): string => nodes.labels[node] || nodes.ids[node];
export const typeName = (node: number): string => summary.types[nodes.types[node]].name;
