// Saving tables and pictures as files.

import { summary } from "./data.ts";
import { html, svg } from "./elements.ts";

export type Value = string | number | null;

function download(name: string, type: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function fileName(name: string, ending: string): string {
  const words = `${summary.title.slice(0, 40)} ${name}`.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  return `${words?.join("-")}.${ending}`;
}

function csv(rows: Value[][]): string {
  const cell = (value: Value) =>
    typeof value === "string" ? `"${value.replaceAll('"', '""')}"` : (value ?? "");
  return rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}

/** For a spreadsheet, which needs the mark to read UTF-8, and would run text that starts like a formula. */
export function saveTable(name: string, rows: Value[][]): void {
  const inert = (value: Value) =>
    typeof value === "string" && /^(?!-\d+$)\s*[=+\-@]/.test(value) ? `'${value}` : value;
  download(fileName(name, "csv"), "text/csv", `\ufeff${csv(rows.map((row) => row.map(inert)))}`);
}

/** For `threestar rename`, so nothing is altered. */
export function saveNames(rows: Value[][]): void {
  download("names.csv", "text/csv", `community,label\r\n${csv(rows)}`);
}

/** The `picture` as it is now, in dark ink on white. */
export function savePicture(name: string, picture: SVGSVGElement): void {
  const copy = picture.cloneNode(true) as SVGSVGElement;
  for (const anchor of copy.querySelectorAll("a")) anchor.replaceWith(...anchor.childNodes);
  copy.prepend(svg("rect", { width: "100%", height: "100%", fill: "#fff" }));
  copy.removeAttribute("style");
  // XML has no way to write most control characters.
  const text = new XMLSerializer()
    .serializeToString(copy)
    .replace(/[^\P{Cc}\n]|[\ufffe\uffff]/gu, " ");
  download(fileName(name, "svg"), "image/svg+xml", text);
}
