// The page for an address that leads nowhere.

import { address } from "../address.ts";
import { type Child, html, link, type Page } from "../elements.ts";
import type { Level } from "../level.ts";

export function missing(level: Level, ...explanation: Child[]): Page {
  const back = link(address(level.k, ""), "Go to the overview");
  const content = html("section", {}, html("p", {}, explanation), html("p", {}, back));
  return { title: "Not found", content };
}
