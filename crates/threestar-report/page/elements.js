// The data, and small pieces of the page. Text reaches the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter((child) => child !== null && child !== false));
  return element;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const canvas = (width, height, label, ...children) =>
  svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": label }, children);

const range = (length) => Array.from({ length }, (_, index) => index);
const largest = (values) => values.reduce((one, other) => Math.max(one, other), -Infinity);
const smallest = (values) => -largest(values.map((value) => -value));
const count = (value) => value.toLocaleString("en");
const percent = (value) => (value === null ? "" : `${Math.round(100 * value)}%`);
const digits = (value) => (value === null ? "" : value.toLocaleString("en", { maximumSignificantDigits: 3 }));
const clipped = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

const PALETTE = ["#3b78d8", "#f08a24", "#35a56b", "#dc4b55", "#8d66c9", "#1fb0c2", "#e2b714", "#e377b5", "#94684f", "#8fb83a"];
const colour = (community) => PALETTE[community] ?? `hsl(${(community * 137.508) % 360} 52% ${50 + (community % 3) * 8}%)`;
const communityLabel = (community) => data.communities[community]?.label ?? "";

function nodeAt(place) {
  const [side, id, label, degree, confidence, memberships, ...rest] = data.nodes[place];
  const shares = range(rest.length / 2).map((at) => ({ community: rest[2 * at], share: rest[2 * at + 1] / 1000 }));
  return { place, side, type: data.types[side], id, label: label || id, degree, confidence, memberships, shares };
}

const dot = (community) => html("span", { class: "dot", style: `background:${colour(community)}` });
const communityLink = (community) =>
  html("a", { href: `#community/${community}` }, dot(community), html("small", {}, `${community} `), html("bdi", {}, communityLabel(community)));
const nodeLink = (node) => html("a", { href: `#node/${node.place}`, title: node.label }, html("bdi", {}, node.label));
const shareBar = (node) =>
  html("span", { class: "bar" }, node.shares.map(({ community, share }) =>
    html("span", { style: `width:${100 * share}%;background:${colour(community)}`, title: `${percent(share)} in ${communityLabel(community)}` })));

const note = (text) => html("p", { class: "note" }, text);
const section = (title, remark, ...content) => html("section", {}, html("h2", {}, title), note(remark), content);
const wide = (element) => filled(element, { class: "wide" }, []);
const figures = (pairs) =>
  wide(html("section", {}, html("div", { class: "figures" }, pairs.filter(([value]) => value).map(([value, name]) => html("div", {}, html("b", {}, value), name)))));

// The first `texts` columns hold text, and the rest numbers.
function table(header, rows, texts = 1) {
  const row = (tag, cells) => html("tr", {}, cells.map((cell, at) => html(tag, at < texts ? { class: "text" } : {}, cell)));
  return html("table", {}, row("th", header), rows.map((cells) => row("td", cells)));
}
