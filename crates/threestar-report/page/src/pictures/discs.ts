// A picture of linked discs that zooms, by pointer or by keyboard.

import { select } from "d3-selection";
import { type D3ZoomEvent, type ZoomTransform, zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import type { Disc, Layout } from "../data.ts";
import { button, type Child, fill, svg } from "../elements.ts";
import { canvas, frame, GREY } from "./frame.ts";
import { Labels, type Spot } from "./labels.ts";

const MARGIN = 20;
const MOST_ZOOM = 80;
const MOST_SCALE = 7;
const MOST_SPREAD_SCALE = 1.2;
const ZOOM_STEP = 1.6;
const PAN_STEP = 60;

/** A disc in view, where it lies on the screen. */
export type InView = Spot & { item: number };

export interface Discs {
  name: string;
  layout: Layout;
  /** Whether the discs grow more slowly than the zoom, which makes room for names. */
  doesSpread?: boolean;
  paint(disc: Disc): Child;
  label(labels: Labels, discs: InView[]): void;
  /** What goes below, for a picture of this width. */
  legend?(width: number): { height: number; content: Child };
}

function linesOf(layout: Layout): SVGGElement {
  const lines = layout.lines.map(([one, other, width]) => {
    const [from, to] = [layout.discs[one], layout.discs[other]];
    const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
    return svg("line", { ...ends, "stroke-width": width, "vector-effect": "non-scaling-stroke" });
  });
  const stroke = { stroke: GREY, "stroke-opacity": layout.lineOpacity };
  return svg("g", stroke, lines);
}

function zoomable(discs: Discs, width: number) {
  const { layout } = discs;
  const height = Math.round(Math.min(Math.max(0.78 * width, 340), 560));
  const [across, down] = layout.size;
  const scale = Math.min((width - 2 * MARGIN) / across, (height - 2 * MARGIN) / down, MOST_SCALE);
  const whole = zoomIdentity
    .translate((width - scale * across) / 2, (height - scale * down) / 2)
    .scale(scale);

  const marks = layout.discs.map((disc) => svg("g", {}, discs.paint(disc)));
  const plane = svg("g", {}, linesOf(layout), marks);
  const names = svg("g", { "pointer-events": "none" });
  const legend = discs.legend?.(width);
  const picture = canvas(
    width,
    height + (legend?.height ?? 0),
    svg("svg", { width, height }, plane, names),
    legend && svg("g", { transform: `translate(0 ${height})` }, legend.content),
  );

  function show(zoomed: ZoomTransform): void {
    const view = zoomed.translate(whole.x, whole.y).scale(whole.k);
    plane.setAttribute("transform", `${view}`);
    const shrink = discs.doesSpread ? Math.min(1, MOST_SPREAD_SCALE / scale) * zoomed.k ** -0.7 : 1;
    for (const [place, { x, y }] of discs.doesSpread ? layout.discs.entries() : []) {
      const around = `translate(${x * (1 - shrink)} ${y * (1 - shrink)}) scale(${shrink})`;
      marks[place].setAttribute("transform", around);
    }
    const inView = layout.discs.flatMap(({ item, x, y, r }) => {
      const spot = { x: view.applyX(x), y: view.applyY(y), r: view.k * shrink * r };
      const isInside = spot.x >= 0 && spot.x <= width && spot.y >= 0 && spot.y <= height;
      return item !== null && isInside ? { item, ...spot } : [];
    });
    const labels = new Labels(width, height);
    discs.label(labels, inView);
    fill(names, labels.elements);
    // Until it is zoomed, a finger on the picture scrolls the page.
    picture.style.touchAction = zoomed.k > 1 ? "none" : "pan-y";
  }

  const extent: [[number, number], [number, number]] = [
    [0, 0],
    [width, height],
  ];
  const behaviour = zoom<SVGSVGElement, unknown>()
    .extent(extent)
    .translateExtent(extent)
    .scaleExtent([1, MOST_ZOOM])
    .filter((event) => event.touches?.length !== 1 || zoomTransform(picture).k > 1)
    .on("zoom", (event: D3ZoomEvent<SVGSVGElement, unknown>) => show(event.transform));
  const selection = select(picture).call(behaviour);
  show(zoomIdentity);

  const pan = (right: number, below: number) => {
    const step = -PAN_STEP / zoomTransform(picture).k;
    behaviour.translateBy(selection, right * step, below * step);
  };
  const keys = new Map([
    ["+", () => behaviour.scaleBy(selection, ZOOM_STEP)],
    ["=", () => behaviour.scaleBy(selection, ZOOM_STEP)],
    ["-", () => behaviour.scaleBy(selection, 1 / ZOOM_STEP)],
    ["0", () => behaviour.transform(selection, zoomIdentity)],
    ["ArrowLeft", () => pan(-1, 0)],
    ["ArrowRight", () => pan(1, 0)],
    ["ArrowUp", () => pan(0, -1)],
    ["ArrowDown", () => pan(0, 1)],
  ]);
  picture.tabIndex = 0;
  picture.addEventListener("keydown", (event) => {
    if (!keys.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys.get(event.key)?.();
  });
  return { picture, keys };
}

export function discPicture(discs: Discs): HTMLElement {
  let drawn: ReturnType<typeof zoomable>;
  const tool = (key: string, sign: string, name: string) =>
    button(sign, () => drawn.keys.get(key)?.(), { "aria-label": name, title: `${name} (${key})` });
  const draw = (width: number) => {
    drawn = zoomable(discs, width);
    return drawn.picture;
  };
  const tools = [
    tool("+", "+", "Zoom in"),
    tool("-", "−", "Zoom out"),
    tool("0", "Reset", "Reset"),
  ];
  return frame(discs.name, draw, tools);
}
