// Small pieces of the page. Text reaches it only as text nodes.

export type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | number>;

export interface Page {
  title: string;
  /** In place of the title, at the top. */
  heading?: Child;
  content: Child;
}

function flattened(child: Child): (Node | string)[] {
  return Array.isArray(child) ? child.flatMap(flattened) : child ? [child] : [];
}

export function fill<E extends Element>(element: E, ...children: Child[]): E {
  element.replaceChildren();
  for (const child of flattened(children)) element.append(child);
  return element;
}

function made<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  return fill(element, children);
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return made(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return made(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(label: Child, act: () => void, attributes: Attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", act);
  return element;
}

export const link = (href: string, ...children: Child[]) => html("a", { href }, children);
export const code = (text: string) => html("code", {}, text);
export const note = (...children: Child[]) => html("p", { class: "note" }, children);

/** Says what the page had to leave out here. */
export const omission = (...children: Child[]) => html("p", { class: "omission" }, children);

export function section(title: string, remark: Child, ...content: Child[]): HTMLElement {
  const heading = html("h2", {}, title);
  return html("section", { "aria-label": title }, heading, remark && note(remark), content);
}

/** A section that shares its row with another, on a wide screen. */
export function half(element: HTMLElement): HTMLElement {
  element.classList.add("half");
  return element;
}

export const joined = (children: Child[], separator = ", "): Child[] =>
  children.map((child, place) => [place > 0 && separator, child]);

/** Large numbers, each with its name and its meaning. */
export function figures(all: [value: string, name: string, meaning?: string][]): HTMLElement {
  const tiles = all.map(([value, name, meaning]) =>
    html("div", {}, html("b", {}, value), ` ${name}`, meaning && note(meaning)),
  );
  return html("section", { class: "figures", "aria-label": "Figures" }, tiles);
}
