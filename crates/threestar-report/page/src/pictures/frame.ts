// What all pictures share. Each is drawn at the width that it has, so its text keeps its size.

import { button, type Child, html, svg } from "../elements.ts";
import { savePicture } from "../save.ts";

const FONT_SIZE = 12;
export const LINE_HEIGHT = 15;
export const GREY = "#8a94a6";
export const BLUE = "#2f7fd0";

const FONT_FAMILY = "Helvetica, Arial, sans-serif";
const ruler = html("canvas").getContext("2d") as CanvasRenderingContext2D;
ruler.font = `${FONT_SIZE}px ${FONT_FAMILY}`;

export const widthOf = (text: string): number => ruler.measureText(text).width;

/** `text`, cut to fit in `width`. */
export function fitted(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const letters = [...text].slice(0, width / 2);
  while (letters.length > 0 && widthOf(`${letters.join("")}…`) > width) letters.pop();
  return `${letters.join("").replace(/[ ,]+$/, "")}…`;
}

/** One line, whose middle is at the height `y`. */
export function label(x: number, y: number, text: string, anchor = "start"): SVGTextElement {
  return svg("text", { x, y: y + 0.35 * FONT_SIZE, "text-anchor": anchor }, text);
}

export function canvas(width: number, height: number, ...children: Child[]): SVGSVGElement {
  const font = { "font-family": FONT_FAMILY, "font-size": FONT_SIZE, fill: "currentColor" };
  return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...font }, children);
}

/** A picture that is drawn again when its width changes, with its `tools` and a button to save it. */
export function frame(name: string, draw: (width: number) => SVGSVGElement, tools?: Child) {
  const holder = html("div", { class: "picture" });
  let picture: SVGSVGElement;
  let drawnAt = 0;
  const redraw = () => {
    const width = holder.clientWidth;
    if (width === 0 || width === drawnAt) return;
    drawnAt = width;
    picture = draw(width);
    picture.role = "group";
    picture.ariaLabel = name;
    holder.replaceChildren(picture);
  };
  // Drawing changes the holder's height, which an observer may not do while it reports.
  new ResizeObserver(() => requestAnimationFrame(redraw)).observe(holder);
  const save = button("Save SVG", () => savePicture(name, picture), {
    "aria-label": `Save SVG of ${name}`,
  });
  return html("figure", {}, html("div", { class: "tools" }, tools, save), holder);
}
