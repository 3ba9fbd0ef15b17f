// The rates at which communities link.

import { address } from "../address.ts";
import { svg } from "../elements.ts";
import type { Level } from "../level.ts";
import { digits, range } from "../text.ts";
import { BLUE, canvas, fitted, frame, GREY, label, widthOf } from "./frame.ts";

const TOP = 20;
const DECADES = 3;

/** The rates from the communities of one `type` of node. */
export function heatMap(level: Level, name: string, type: number): HTMLElement {
  const { side } = level.data.heatMap;
  const rates = level.data.heatMap.rates.filter(([own]) => own === type);
  const highest = Math.max(...rates.map(([, , , rate]) => rate));
  const shade = (rate: number) => ({
    fill: BLUE,
    "fill-opacity": 0.08 + 0.92 * Math.max(0, 1 + Math.log10(rate / highest) / DECADES),
  });
  return frame(name, (width) => {
    const left = Math.round(0.34 * width);
    const across = Math.min((width - left) / side, 52);
    const down = Math.max(Math.min(across, 36), 14);
    const bottom = TOP + down * side;
    const numbered = Math.ceil((widthOf(`${side}`) + 3) / across);
    const cells = rates.map(([, source, target, rate]) => {
      const box = { x: left + target * across, y: TOP + source * down };
      const tip = `${level.title(source)}\nto ${level.title(target)}\nrate ${digits(rate)}`;
      const size = { width: across - 0.6, height: down - 0.6 };
      return svg("rect", { ...box, ...size, ...shade(rate) }, svg("title", {}, tip));
    });
    const names = range(side).map((community) => [
      svg(
        "a",
        { href: address(level.k, "community", community), tabindex: -1 },
        label(0, TOP + (community + 0.5) * down, fitted(level.title(community), left - 6)),
      ),
      community % numbered === 0 &&
        label(left + (community + 0.5) * across, TOP / 2, `${community}`, "middle"),
    ]);
    const key = range(rates.length > 0 ? DECADES + 1 : 0).map((decade) => {
      const x = (decade * Math.min(width, 420)) / (DECADES + 1);
      const rate = highest / 10 ** decade;
      return [
        svg("rect", { x, y: bottom + 12, width: 12, height: 12, ...shade(rate) }),
        label(x + 16, bottom + 18, rate < 1e-4 ? rate.toExponential(2) : digits(rate)),
      ];
    });
    const grid = { x: left, y: TOP, width: across * side, height: down * side };
    const border = svg("rect", { ...grid, fill: "none", stroke: GREY, "stroke-opacity": 0.3 });
    return canvas(width, bottom + 28, border, cells, names, key);
  });
}
