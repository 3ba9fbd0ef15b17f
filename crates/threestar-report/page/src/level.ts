// One level's communities, and the nodes' shares in them.

import { type LevelData, type LevelHeading, nodes, part, summary } from "./data.ts";
import { Names } from "./names.ts";
import { range } from "./text.ts";

export interface Share {
  community: number;
  percent: number;
  isMember: boolean;
}

const opened = new Map<number, Level>();

export class Level {
  readonly k: number;
  readonly names: Names;
  #members?: number[][];

  private constructor(
    readonly heading: LevelHeading,
    readonly data: LevelData,
  ) {
    this.k = heading.k;
    this.names = new Names([summary.title, summary.edgeCount, this.k, data.sizes.slice(0, 20)]);
  }

  static async open(heading: LevelHeading): Promise<Level> {
    const data = await part<LevelData>(`level-${heading.k}`);
    const level = opened.get(heading.k) ?? new Level(heading, data);
    opened.set(heading.k, level);
    return level;
  }

  /** The heading of the next level that is finer, for a `step` of 1, or coarser, for -1. */
  next(step: 1 | -1): LevelHeading | undefined {
    return summary.levels[summary.levels.indexOf(this.heading) + step];
  }

  label(community: number): string {
    return this.names.get(community) ?? this.data.communities[community]?.label ?? "";
  }

  title(community: number): string {
    const label = this.label(community);
    return label ? `${community}: ${label}` : `${community}`;
  }

  colour(community: number, colours = summary.palette): string {
    return colours[(this.data.communities[community]?.colour ?? community) % colours.length];
  }

  /** Largest first. */
  shares(node: number): Share[] {
    const row = this.data.shares[node];
    return range(row.length / 2).map((rank) => ({
      community: row[2 * rank],
      percent: row[2 * rank + 1],
      isMember: rank < this.data.memberships[node],
    }));
  }

  memberships(node: number): Share[] {
    return this.shares(node).filter((share) => share.isMember);
  }

  percent(node: number, community: number): number {
    return this.shares(node).find((share) => share.community === community)?.percent ?? 0;
  }

  /** Those that the page has: the top members, in the order of `show`, and then the best connected. */
  members(community: number): number[] {
    this.#members ??= this.#allMembers();
    const leaders = this.data.communities[community]?.leaders ?? [];
    const others = this.#members[community].filter((node) => !leaders.includes(node));
    return [...leaders, ...byDegree(others)];
  }

  #allMembers(): number[][] {
    const members = range(this.k).map((): number[] => []);
    for (const [node, row] of this.data.shares.entries()) {
      for (let rank = 0; rank < this.data.memberships[node]; rank++) {
        members[row[2 * rank]].push(node);
      }
    }
    return members;
  }

  /** Its communities that lie mostly in this `parent`, of the level before. */
  partsOf(parent: number): number[] {
    return this.data.communities.flatMap((own, community) =>
      own.parent === parent ? community : [],
    );
  }
}

export function byDegree(some: number[]): number[] {
  return some.toSorted((one, other) => nodes.degrees[other] - nodes.degrees[one]);
}
