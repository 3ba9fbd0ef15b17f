// A table that sorts, filters, grows and saves.

import { summary } from "./data.ts";
import { button, type Child, figures, fill, html, note } from "./elements.ts";
import { saveTable, type Value } from "./save.ts";
import { count, folded, hasWordsOf, percent, range } from "./text.ts";

const MOST_ADDED = 500;
const COLLATOR = new Intl.Collator("en", { numeric: true });

export interface Column<Row> {
  name: string;
  meaning?: string;
  /** What is saved, and by default what is shown and sorted by. */
  value(row: Row): Value;
  /** Makes it a column of numbers. */
  format?(value: number): string;
  cell?(row: Row): Child;
  order?(row: Row): Value;
  /** Whether the filter looks in it. */
  isSearched?: boolean;
  isOnlySaved?: boolean;
}

export interface Table<Row> {
  /** For screen readers, and for the saved file. */
  name: string;
  rows: Row[];
  columns: Column<Row>[];
  /** How many rows show at first. */
  length?: number;
  /** A row's type of node, if the reader may choose one. */
  typeOf?(row: Row): number;
}

function sorted<Row>(rows: Row[], column: Column<Row>, sign: number): Row[] {
  const keyed = rows.map((row) => ({ row, key: (column.order ?? column.value)(row) }));
  keyed.sort(({ key: one }, { key: other }) => {
    if (one === null || other === null) return Number(one === null) - Number(other === null);
    const areNumbers = typeof one === "number" && typeof other === "number";
    return sign * (areNumbers ? one - other : COLLATOR.compare(`${one}`, `${other}`));
  });
  return keyed.map(({ row }) => row);
}

const alignment = <Row>(column: Column<Row>) => ({ class: column.format ? "number" : "text" });

function textOf<Row>(column: Column<Row>, row: Row): string {
  const value = column.value(row);
  return typeof value === "number" ? (column.format ?? count)(value) : (value ?? "");
}

function cell<Row>(column: Column<Row>, row: Row): HTMLElement {
  const content = column.cell ? column.cell(row) : textOf(column, row);
  return html("td", { ...alignment(column), "data-name": column.name }, content);
}

class TableView<Row> {
  readonly #table: Table<Row>;
  readonly #columns: Column<Row>[];
  readonly #headers: HTMLElement[];
  readonly #filter: HTMLInputElement;
  readonly #types = html("select", { "aria-label": "Type of node" });
  readonly #body = html("tbody");
  readonly #status = html("span", { role: "status" });
  readonly #more = button("", () => this.#grow());
  readonly #keys = new Map<Row, string>();
  #ordered: Row[];
  #matching: Row[] = [];
  #length: number;

  constructor(table: Table<Row>) {
    this.#table = table;
    this.#columns = table.columns.filter((column) => !column.isOnlySaved);
    this.#ordered = table.rows;
    this.#length = table.length ?? 25;
    this.#headers = this.#columns.map((column, place) =>
      html(
        "th",
        { scope: "col", ...alignment(column) },
        button(column.name, () => this.#sort(place), { title: column.meaning ?? "Sort" }),
      ),
    );
    const label = `Filter ${table.name}`;
    this.#filter = html("input", { type: "search", placeholder: "Filter", "aria-label": label });
    this.#filter.addEventListener("input", () => this.#select());
    this.#types.addEventListener("change", () => this.#select());
  }

  element(): HTMLElement {
    const { name, rows, typeOf } = this.#table;
    const present = new Set(typeOf && rows.map(typeOf));
    const types = range(summary.types.length).filter((type) => present.has(type));
    fill(
      this.#types,
      html("option", { value: "" }, "All types"),
      types.map((type) => html("option", { value: type }, summary.types[type].name)),
    );
    this.#select();
    const save = button("Save CSV", () => this.#save(), { "aria-label": `Save CSV of ${name}` });
    const head = html("thead", {}, html("tr", {}, this.#headers));
    const terms = this.#columns.filter((column) => column.meaning);
    return html(
      "div",
      { class: "table" },
      html("div", { class: "tools" }, this.#filter, types.length > 1 && this.#types, save),
      html("div", { class: "scroller" }, html("table", { "aria-label": name }, head, this.#body)),
      html("div", { class: "rest" }, this.#status, this.#more),
      terms.length > 0 &&
        note(terms.map((term) => [html("dfn", {}, `${term.name}:`), ` ${term.meaning} `])),
    );
  }

  #sort(place: number): void {
    const column = this.#columns[place];
    const before = this.#headers[place].ariaSort;
    // Numbers start with the largest, and text with A.
    const isAscending = before ? before === "descending" : !column.format;
    for (const header of this.#headers) header.ariaSort = null;
    this.#headers[place].ariaSort = isAscending ? "ascending" : "descending";
    this.#ordered = sorted(this.#table.rows, column, isAscending ? 1 : -1);
    this.#select();
  }

  #key(row: Row): string {
    let key = this.#keys.get(row);
    if (key === undefined) {
      const searched = this.#table.columns.filter((column) => column.isSearched);
      key = searched.map((column) => folded(`${column.value(row)}`)).join("\n");
      this.#keys.set(row, key);
    }
    return key;
  }

  #select(): void {
    const query = this.#filter.value.trim();
    const type = this.#types.value;
    const matches = hasWordsOf(query);
    this.#matching = this.#ordered.filter(
      (row) =>
        (!type || this.#table.typeOf?.(row) === Number(type)) &&
        (!query || matches(this.#key(row))),
    );
    this.#show();
  }

  #show(): void {
    const shown = this.#matching.slice(0, this.#length);
    const cells = (row: Row) => this.#columns.map((column) => cell(column, row));
    fill(
      this.#body,
      shown.map((row) => html("tr", {}, cells(row))),
    );
    const all = this.#table.rows.length;
    const matching = this.#matching.length;
    const filtered = matching < all ? ` that match, out of ${count(all)}` : "";
    this.#status.textContent =
      shown.length < all ? `${count(shown.length)} of ${count(matching)} rows${filtered}` : "";
    this.#more.textContent = `Show ${count(Math.min(matching - shown.length, MOST_ADDED))} more`;
    this.#more.hidden = shown.length === matching;
  }

  #grow(): void {
    const first = this.#length;
    this.#length += MOST_ADDED;
    this.#show();
    this.#body.rows[first].querySelector("a")?.focus();
  }

  #save(): void {
    const { name, columns } = this.#table;
    const header = columns.map((own) => (own.format === percent ? `${own.name} (%)` : own.name));
    saveTable(name, [header, ...this.#matching.map((row) => columns.map((own) => own.value(row)))]);
  }
}

export const table = <Row>(content: Table<Row>): HTMLElement => new TableView(content).element();

/** The same `columns`, for rows of another kind that hold theirs. */
export function through<Row, Inner>(
  columns: Column<Inner>[],
  inner: (row: Row) => Inner,
): Column<Row>[] {
  return columns.map(({ value, cell, order, ...rest }) => ({
    ...rest,
    value: (row) => value(inner(row)),
    cell: cell && ((row) => cell(inner(row))),
    order: order && ((row) => order(inner(row))),
  }));
}

/** The numbers of one `row`, as large figures. */
export function figuresOf<Row>(columns: Column<Row>[], row: Row): HTMLElement {
  const known = columns.filter((column) => column.value(row) !== null);
  return figures(known.map((own) => [textOf(own, row), own.name.toLowerCase(), own.meaning]));
}
