// Shows the page that the address names.

import { currentAddress, go } from "./address.ts";
import { summary } from "./data.ts";
import { fill, html, type Page } from "./elements.ts";
import { header, levelChoice, updateHeader } from "./header.ts";
import { Level } from "./level.ts";
import { communityPage, sharedPage } from "./pages/community.ts";
import { hierarchyPage } from "./pages/hierarchy.ts";
import { bridgesPage, communitiesPage, nodesPage, searchPage } from "./pages/lists.ts";
import { missing } from "./pages/missing.ts";
import { nodePage } from "./pages/node.ts";
import { overview } from "./pages/overview.ts";
import { count } from "./text.ts";

const PAGES = new Map<string, (level: Level, parts: string[]) => Page | Promise<Page>>([
  ["", overview],
  ["communities", communitiesPage],
  ["community", communityPage],
  ["shared", sharedPage],
  ["nodes", nodesPage],
  ["node", nodePage],
  ["bridges", bridgesPage],
  ["hierarchy", hierarchyPage],
  ["search", searchPage],
]);

const [banner, main, footer] = document.querySelectorAll<HTMLElement>("header, main, footer");
const ownHeading = summary.levels.find(({ k }) => k === summary.k) ?? summary.levels[0];
let level: Level;
let visits = 0;

const focusHeading = () => main.querySelector("h1")?.focus({ preventScroll: true });

async function show(): Promise<void> {
  const visit = ++visits;
  main.ariaBusy = "true";
  const address = currentAddress();
  const heading = summary.levels.find(({ k }) => k === address.k);
  const opened = await Level.open(heading ?? ownHeading);
  const make = PAGES.get(address.page);
  const page = await (heading && make
    ? make(opened, address.parts)
    : missing(opened, `This report has no ${heading ? "page" : "level"} with that address.`));
  // The reader may have moved on while the data were unpacked.
  if (visit !== visits) return;

  level = opened;
  const levelName = level.k === summary.k ? "" : ` (k = ${count(level.k)})`;
  document.title = `${page.title}${levelName} · ${summary.title}`;
  updateHeader(address, level);
  fill(main, html("h1", { tabindex: -1 }, page.heading ?? page.title), page.content);
  main.ariaBusy = "false";
  scrollTo(0, 0);
  if (visit > 1 && document.activeElement !== levelChoice) focusHeading();
}

// In a notebook's frame, a plain link would lead to the notebook's own address.
addEventListener("click", (event) => {
  const href = (event.target as Element).closest("a")?.getAttribute("href");
  if (!href?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(href);
});
addEventListener("hashchange", show);
fill(
  banner,
  header(() => level, focusHeading),
);
fill(footer, `Made by threestar ${summary.version}.`);
await show();
