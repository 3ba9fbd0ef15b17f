// Addresses such as #node/Valjean or #community/3?k=15. They hold ids, so they outlast the page.

import { hasTypes, nodes, summary } from "./data.ts";

export interface Address {
  page: string;
  parts: string[];
  k: number;
}

export function address(k: number, page: string, ...parts: (string | number)[]): string {
  const path = [page, ...parts].map((part) => encodeURIComponent(`${part}`.toWellFormed()));
  return `#${path.join("/")}${k === summary.k ? "" : `?k=${k}`}`;
}

export function nodeAddress(k: number, node: number): string {
  const type = hasTypes ? [summary.types[nodes.types[node]].key] : [];
  return address(k, "node", ...type, nodes.ids[node]);
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    // Somebody typed a bare percent sign.
    return part;
  }
}

export function currentAddress(): Address {
  const [path, k] = location.hash.slice(1).split("?k=");
  const [page, ...parts] = path.split("/").map(decoded);
  return { page, parts, k: k === undefined ? summary.k : Number(k) };
}

/** The number in one part of an address, if it is below `end`. */
export function numberBelow(end: number, part = ""): number | undefined {
  return /^\d+$/.test(part) && Number(part) < end ? Number(part) : undefined;
}

export function go(target: string): void {
  const before = location.href;
  location.hash = target;
  if (location.href === before) dispatchEvent(new HashChangeEvent("hashchange"));
}
