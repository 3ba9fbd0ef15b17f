// Names for discs, as far as there is room for them.

import { type Child, svg } from "../elements.ts";
import { fitted, LINE_HEIGHT, label, widthOf } from "./frame.ts";

/** Names may cover this fraction of a picture. */
const NAMED_AREA = 0.25;

export interface Spot {
  x: number;
  y: number;
  r: number;
}

/** A way to name a disc: its lines, and the sides to try, of which -1 is above, 0 on it and 1 below. */
export interface Form {
  lines: string[];
  sides: number[];
}

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

const overlap = (one: Box, other: Box): boolean =>
  one.x < other.x + other.width &&
  other.x < one.x + one.width &&
  one.y < other.y + other.height &&
  other.y < one.y + one.height;

/** `text` in at most `most` lines of this `width`, broken at spaces. */
export function wrapped(text: string, width: number, most: number): string[] {
  const lines: string[] = [];
  for (const word of text.trim().split(/\s+/)) {
    const last = lines.length - 1;
    if (last >= 0 && widthOf(`${lines[last]} ${word}`) <= width) lines[last] += ` ${word}`;
    else if (lines.length < most) lines.push(word);
    else {
      lines[last] = lines[last].endsWith(",") ? lines[last].slice(0, -1) : `${lines[last]} ${word}`;
      break;
    }
  }
  return lines.map((line) => fitted(line, width));
}

export class Labels {
  readonly elements: Child[] = [];
  readonly #taken: Box[] = [];
  #areaLeft: number;

  constructor(
    readonly width: number,
    readonly height: number,
  ) {
    this.#areaLeft = NAMED_AREA * width * height;
  }

  keepClear({ x, y, r }: Spot): void {
    this.#taken.push({ x: x - 0.7 * r, y: y - 0.7 * r, width: 1.4 * r, height: 1.4 * r });
  }

  /** Writes the first of the `forms` that fits. */
  add(spot: Spot, forms: Form[]): void {
    for (const { lines, sides } of forms) {
      const width = Math.max(...lines.map(widthOf)) + 6;
      const height = lines.length * LINE_HEIGHT;
      const x = Math.max(0, Math.min(spot.x - width / 2, this.width - width));
      const box = sides
        .map((side) => ({
          x,
          y: spot.y + side * (spot.r + height / 2) - height / 2,
          width,
          height,
        }))
        .find((own) => this.#isFree(own));
      if (!box) continue;
      this.#taken.push(box);
      this.#areaLeft -= width * height;
      this.elements.push(
        svg("rect", { ...box, rx: 4, class: "plate", fill: "#fff", opacity: 0.78 }),
        lines.map((line, row) =>
          label(x + width / 2, box.y + (row + 0.5) * LINE_HEIGHT, line, "middle"),
        ),
      );
      return;
    }
  }

  #isFree(box: Box): boolean {
    return (
      box.width * box.height <= this.#areaLeft &&
      box.y >= 0 &&
      box.y + box.height <= this.height &&
      !this.#taken.some((other) => overlap(box, other))
    );
  }
}
