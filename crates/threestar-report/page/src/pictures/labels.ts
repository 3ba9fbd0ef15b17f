// Names for discs, as far as there is room for them.

import { type Child, svg } from "../elements.ts";
import { LINE_HEIGHT, label, widthOf } from "./frame.ts";

/** The names of this many discs, the first, may lie over other discs. */
export const foremost = (labels: Labels): number => labels.width / 50;

const SIDES = [
  [0, -1],
  [0, 1],
  [1, 0],
  [-1, 0],
];

export interface Spot {
  x: number;
  y: number;
  r: number;
}

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

const around = (x: number, y: number, width: number, height: number): Box => ({
  x: x - width / 2,
  y: y - height / 2,
  width,
  height,
});

const overlap = (one: Box, other: Box): boolean =>
  one.x < other.x + other.width &&
  other.x < one.x + one.width &&
  one.y < other.y + other.height &&
  other.y < one.y + one.height;

/** `text` in at most `most` lines, which are broken at spaces where they would pass this `width`. */
export function wrapped(text: string, width: number, most: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(/(?<!^\d+:)\s+/)) {
    const last = lines.length - 1;
    if (last >= 0 && widthOf(`${lines[last]} ${word}`) <= width) {
      lines[last] += ` ${word}`;
    } else if (lines.length < most) {
      lines.push(word);
    } else {
      lines[last] = lines[last].replace(/,$|(.)$/u, (_, letter) => (letter ? `${letter}…` : ""));
      break;
    }
  }
  return lines;
}

export class Labels {
  readonly elements: Child[] = [];
  readonly #taken: Box[] = [];

  constructor(
    readonly width: number,
    readonly height: number,
  ) {}

  /** No later name will hide these `spots`. */
  keepClear(spots: Spot[]): void {
    for (const { x, y, r } of spots) this.#taken.push(around(x, y, 1.4 * r, 1.4 * r));
  }

  /** Writes the `lines` on the `spot`, if they fit. */
  addInside({ x, y, r }: Spot, lines: string[], ink: string): boolean {
    const box = around(x, y, Math.max(...lines.map(widthOf)), lines.length * LINE_HEIGHT);
    const fits = Math.hypot(box.width, box.height - 4) <= 2 * r && this.#isFree(box);
    if (fits) this.#write(box, lines, ink);
    return fits;
  }

  /** Writes a `line` on the first side of the `spot` that is free, if one is. */
  addBeside({ x, y, r }: Spot, line: string): boolean {
    const width = widthOf(line) + 6;
    const boxes = SIDES.map(([right, below]) =>
      around(x + right * (r + width / 2), y + below * (r + LINE_HEIGHT / 2), width, LINE_HEIGHT),
    );
    const box = boxes.find((own) => this.#isFree(own));
    if (!box) return false;
    this.elements.push(svg("rect", { ...box, rx: 4, class: "plate", fill: "#fff", opacity: 0.8 }));
    this.#write(box, [line], "currentColor");
    return true;
  }

  #isFree(box: Box): boolean {
    const isInside =
      box.x >= 0 &&
      box.y >= 0 &&
      box.x + box.width <= this.width &&
      box.y + box.height <= this.height;
    return isInside && !this.#taken.some((other) => overlap(box, other));
  }

  #write(box: Box, lines: string[], fill: string): void {
    this.#taken.push(box);
    const line = (text: string, row: number) =>
      label(box.x + box.width / 2, box.y + (row + 0.5) * LINE_HEIGHT, text, "middle");
    this.elements.push(svg("g", { fill }, lines.map(line)));
  }
}
