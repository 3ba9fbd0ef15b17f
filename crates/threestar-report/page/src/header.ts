// The bar at the top: the pages, the levels, the search and the theme.

import { type Address, address, currentAddress, go } from "./address.ts";
import { summary } from "./data.ts";
import { button, type Child, fill, html, link } from "./elements.ts";
import type { Level } from "./level.ts";
import { searchBox } from "./search-box.ts";
import { TERMS } from "./terms.ts";
import { counted, twoDecimals } from "./text.ts";

const TABS = {
  "": "Overview",
  communities: "Communities",
  nodes: "Nodes",
  bridges: "Bridges",
  hierarchy: "Hierarchy",
};

const title = html("a", { class: "title" }, summary.title);
const tabs = html("nav", { "aria-label": "Pages" });

export const levelChoice = html(
  "select",
  { "aria-label": "Level", title: TERMS.level },
  summary.levels.map(({ k, stability }) =>
    html(
      "option",
      { value: k },
      counted(k, "community", "communities"),
      stability !== null && `, stability ${twoDecimals(stability)}`,
    ),
  ),
);

levelChoice.addEventListener("change", () => {
  const k = Number(levelChoice.value);
  const { page, parts } = currentAddress();
  // A community's number means nothing at another level.
  if (["node", "search"].includes(page)) go(address(k, page, ...parts));
  else go(address(k, Object.hasOwn(TABS, page) ? page : "communities"));
});

function switchTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

export function header(level: () => Level, skip: () => void): Child {
  return [
    button("Skip to the content", skip, { class: "skip" }),
    title,
    tabs,
    summary.levels.length > 1 && levelChoice,
    searchBox(level),
    button("◐", switchTheme, { class: "theme", "aria-label": "Light or dark theme" }),
  ];
}

export function updateHeader({ page }: Address, level: Level): void {
  title.href = address(level.k, "");
  levelChoice.value = `${level.k}`;
  const links = Object.entries(TABS).map(([own, name]) => {
    const tab = link(address(level.k, own), name);
    tab.ariaCurrent = own === page ? "page" : null;
    return tab;
  });
  fill(tabs, links);
}
