// The spectrum, and a folksonomy's rank test.

import { type RankTest, summary } from "../data.ts";
import { type Child, svg } from "../elements.ts";
import { count, digits, range } from "../text.ts";
import { BLUE, canvas, frame, GREY, label } from "./frame.ts";

const LEFT = 56;
const BOTTOM = 260;

type Scale = (value: number) => number;

/** It spans its ticks. */
interface Axis {
  name: string;
  ticks: number[];
  transform?: Scale;
}

function scale({ ticks, transform = (value) => value }: Axis, from: number, to: number): Scale {
  const [first, last] = [ticks[0], ticks[ticks.length - 1]].map(transform);
  return (value) => from + ((to - from) * (transform(value) - first)) / (last - first);
}

/** Round numbers from 0 to at least `most`. */
function ticksTo(most: number): number[] {
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = power * ([1, 2, 5].find((factor) => 6 * factor * power >= most) ?? 10);
  return range(Math.ceil(most / step) + 1).map((place) => place * step);
}

const rule = (y: number, width: number, style: Record<string, string | number>) =>
  svg("line", { x1: LEFT - 6, x2: width, y1: y, y2: y, ...style });

type Marks = (x: Scale, y: Scale, width: number) => Child;

function chart(name: string, across: Axis, up: Axis, marks: Marks): HTMLElement {
  return frame(name, (width) => {
    const x = scale(across, LEFT, width - 22);
    const y = scale(up, BOTTOM, 10);
    return canvas(
      width,
      BOTTOM + 42,
      up.ticks.map((tick) => [
        rule(y(tick), width, { stroke: GREY, "stroke-opacity": 0.25 }),
        label(LEFT - 10, y(tick), digits(tick), "end"),
      ]),
      across.ticks.map((tick) => label(x(tick), BOTTOM + 14, count(tick), "middle")),
      label(width / 2, BOTTOM + 33, across.name, "middle"),
      svg("g", { transform: "rotate(-90)" }, label(-BOTTOM / 2, 7, up.name, "middle")),
      marks(x, y, width),
    );
  });
}

export function spectrum(): HTMLElement {
  const { values, threshold } = summary.spectrum;
  const across = { name: "rank", ticks: ticksTo(Math.max(values.length, 5)) };
  const up = { name: "eigenvalue", ticks: ticksTo(Math.max(values[0], threshold ?? 0, 1e-6)) };
  const r = values.length > 60 ? 2.5 : 4;
  return chart("Eigenvalues", across, up, (x, y, width) => [
    threshold !== null && [
      rule(y(threshold), width, { stroke: "#d55e00", "stroke-dasharray": "5 4" }),
      label(width, y(threshold) - 10, "where noise ends", "end"),
    ],
    values.map((value, rank) => {
      const standsOut = threshold === null ? rank < summary.k : value > threshold;
      const dot = { cx: x(rank + 1), cy: y(Math.max(value, 0)), r, fill: standsOut ? BLUE : GREY };
      return svg("circle", dot, svg("title", {}, `${rank + 1}: ${digits(value)}`));
    }),
  ]);
}

export function rankTest(test: RankTest): HTMLElement {
  const points = test.points.filter(([degree]) => degree > 0);
  const decades = Math.ceil(Math.log10(Math.max(10, ...points.map(([degree]) => degree))));
  const ticks = range(decades + 1).map((power) => 10 ** power);
  const across = { name: `triples of the ${summary.types[2].name}`, ticks, transform: Math.log };
  return chart("Purity", across, { name: "purity", ticks: ticksTo(1) }, (x, y) =>
    points.map(([degree, purity, isPure]) => {
      const style = { fill: isPure ? BLUE : GREY, "fill-opacity": 0.5 };
      return svg("circle", { cx: x(degree), cy: y(purity), r: 2.2, ...style });
    }),
  );
}
