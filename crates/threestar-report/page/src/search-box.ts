// The search box, with its list of the first matches.

import { address, go, nodeAddress } from "./address.ts";
import { communityName } from "./communities.ts";
import { nodeLabel } from "./data.ts";
import { type Child, fill, html, note } from "./elements.ts";
import type { Level } from "./level.ts";
import { typeMark } from "./nodes.ts";
import { SEARCH_COVERS, search } from "./search.ts";
import { counted, sentences } from "./text.ts";

const NODES_LISTED = 7;
const COMMUNITIES_LISTED = 3;

function matches(level: Level, query: string): Child {
  const option = (href: string, ...content: Child[]) =>
    html("a", { href, role: "option", tabindex: -1 }, content);
  const { nodes, communities } = search(level, query);
  const total = nodes.length + communities.length;
  const remark = sentences(total === 0 && "No match.", SEARCH_COVERS);
  return [
    nodes
      .slice(0, NODES_LISTED)
      .map((node) =>
        option(nodeAddress(level.k, node), html("bdi", {}, nodeLabel(node)), typeMark(node)),
      ),
    communities
      .slice(0, COMMUNITIES_LISTED)
      .map((own) => option(address(level.k, "community", own), communityName(level, own))),
    (nodes.length > NODES_LISTED || communities.length > COMMUNITIES_LISTED) &&
      option(
        address(level.k, "search", query),
        html("b", {}, `All ${counted(total, "match", "matches")}`),
      ),
    remark && note(remark),
  ];
}

export function searchBox(level: () => Level): HTMLElement {
  const list = html("div", { id: "matches", role: "listbox", "aria-label": "Matches", hidden: "" });
  const input = html("input", {
    type: "search",
    role: "combobox",
    placeholder: "Search nodes and communities",
    autocomplete: "off",
    "aria-label": "Search",
    "aria-controls": list.id,
    "aria-expanded": "false",
  });
  let chosen: HTMLAnchorElement | undefined;

  function choose(option?: HTMLAnchorElement): void {
    if (chosen) chosen.ariaSelected = null;
    chosen = option;
    if (chosen) chosen.ariaSelected = "true";
    input.ariaActiveDescendantElement = chosen ?? null;
  }

  function show(query: string): void {
    choose();
    fill(list, query && matches(level(), query));
    list.hidden = !query;
    input.ariaExpanded = `${!list.hidden}`;
  }

  function step(by: number): void {
    if (list.hidden) show(input.value.trim());
    const options = [...list.querySelectorAll("a")];
    const next = chosen ? options.indexOf(chosen) + by : Math.min(by, 0);
    choose(options.at(next % options.length));
  }

  function submit(): void {
    const query = input.value.trim();
    if (!query) return;
    const { k } = level();
    const { certain } = search(level(), query);
    const found = certain === undefined ? address(k, "search", query) : nodeAddress(k, certain);
    go(chosen?.getAttribute("href") ?? found);
  }

  const keys = new Map([
    ["ArrowDown", () => step(1)],
    ["ArrowUp", () => step(-1)],
    ["Enter", submit],
    ["Escape", () => show("")],
  ]);
  input.addEventListener("keydown", (event) => {
    const act = keys.get(event.key);
    if (!act || event.isComposing) return;
    event.preventDefault();
    act();
  });
  input.addEventListener("input", () => show(input.value.trim()));
  input.addEventListener("blur", () => show(""));
  // Otherwise a click on a match would first close the list.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    input.select();
    input.focus();
  });
  return html("div", { class: "search", role: "search" }, input, list);
}
