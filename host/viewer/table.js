import { clamp, dispatchKey, make } from "./dom.js";
import { formatShare } from "./format.js";

const TABLE_ROW_HEIGHT = 25; // as in panels.css
const SPARE_ROWS = 8;
// Browsers cannot scroll through much more than 16 million pixels.
const MOST_ROWS = 500000;

/**
 * A column has either `text`, or `value` and `format`. Rows are known by number.
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: number) => string} [text]
 * @property {(row: number) => number} [value] NaN leaves the cell blank
 * @property {(value: number) => string} [format] formatShare also draws a bar
 */

/** A sortable, searchable table that builds only the rows in view. */
export class Table {
  /** @type {number[]} */
  rows = [];
  chosen = -1;

  /**
   * @param {HTMLElement} frame the element that scrolls
   * @param {Column[]} columns
   * @param {{column: number, descending: boolean}} order
   * @param {(row: number) => void} onChoose
   */
  constructor(frame, columns, order, onChoose) {
    this.frame = frame;
    this.columns = columns;
    this.order = order;
    this.onChoose = onChoose;
    this.headings = columns.map((column, index) => {
      const button = make("button", { onclick: () => this.sortBy(index) }, column.title);
      return make("th", { className: column.value ? "number" : "", scope: "col" }, button);
    });
    this.body = make("tbody", { onclick: (event) => this.click(event) });
    const head = make("thead", {}, make("tr", {}, ...this.headings));
    this.table = make("table", { role: "grid" }, head, this.body);
    this.note = make("p", { className: "empty" });
    frame.append(this.table, this.note);
    frame.tabIndex = 0;
    frame.addEventListener("scroll", () => this.draw());
    frame.addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => this.draw()).observe(frame);
  }

  /**
   * @param {number[]} rows
   * @param {string} search in lower case; keeps the rows that have it in a text column
   * @param {string} whenEmpty
   */
  show(rows, search, whenEmpty) {
    /** @param {number} row */
    const matches = (row) =>
      this.columns.some(({ text }) => text?.(row).toLowerCase().includes(search));
    this.rows = search ? rows.filter(matches) : rows;
    this.note.hidden = this.rows.length > 0 && this.rows.length <= MOST_ROWS;
    if (this.rows.length) this.note.textContent = "There are more: search, or select a range.";
    else this.note.textContent = rows.length ? "Nothing matches the search." : whenEmpty;
    this.sort();
  }

  /** @param {number} column */
  sortBy(column) {
    const again = column === this.order.column;
    const descending = again ? !this.order.descending : !this.columns[column].text;
    this.order = { column, descending };
    this.frame.scrollTop = 0;
    this.sort();
  }

  sort() {
    const { column, descending } = this.order;
    const { text, value } = this.columns[column];
    const sign = descending ? -1 : 1;
    const { compare } = new Intl.Collator("en", { numeric: true });
    if (text) this.rows.sort((a, b) => sign * compare(text(a), text(b)));
    if (value) this.rows.sort((a, b) => sign * ((value(a) || 0) - (value(b) || 0)));
    for (const heading of this.headings) heading.ariaSort = null;
    this.headings[column].ariaSort = descending ? "descending" : "ascending";
    this.draw();
  }

  draw() {
    const count = Math.min(this.rows.length, MOST_ROWS);
    const fitting = Math.ceil(this.frame.clientHeight / TABLE_ROW_HEIGHT) + 2 * SPARE_ROWS;
    const top = Math.floor(this.frame.scrollTop / TABLE_ROW_HEIGHT) - SPARE_ROWS;
    const first = clamp(top, 0, count - fitting);
    const last = Math.min(first + fitting, count);
    this.table.ariaRowCount = String(count + 1);
    this.body.replaceChildren(
      spacerRow(first),
      ...this.rows.slice(first, last).map((row) => this.buildRow(row)),
      spacerRow(count - last),
    );
  }

  /** @param {number} row */
  buildRow(row) {
    const cells = this.columns.map((column) => buildCell(column, row));
    const element = make("tr", { ariaSelected: String(row === this.chosen) }, ...cells);
    element.dataset.row = String(row);
    return element;
  }

  /**
   * Marks a row and scrolls to it.
   * @param {number} row
   */
  reveal(row) {
    this.chosen = row;
    const top = this.rows.indexOf(row) * TABLE_ROW_HEIGHT;
    const least = top + 2 * TABLE_ROW_HEIGHT - this.frame.clientHeight;
    if (top >= 0) this.frame.scrollTop = Math.min(Math.max(this.frame.scrollTop, least), top);
    this.draw();
  }

  /** @param {number} row */
  choose(row) {
    this.reveal(row);
    this.onChoose(row);
  }

  /** @param {MouseEvent} event */
  click({ target }) {
    const row = target instanceof Element ? target.closest("tr")?.dataset.row : undefined;
    if (row) this.choose(Number(row));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (!this.rows.length) return;
    const page = Math.floor(this.frame.clientHeight / TABLE_ROW_HEIGHT) - 1;
    const last = Math.min(this.rows.length, MOST_ROWS) - 1;
    /** @param {number} step */
    const move = (step) => () =>
      this.choose(this.rows[clamp(this.rows.indexOf(this.chosen) + step, 0, last)]);
    dispatchKey(event, {
      ArrowDown: move(1),
      ArrowUp: move(-1),
      PageDown: move(page),
      PageUp: move(-page),
      Home: move(-Infinity),
      End: move(Infinity),
    });
  }
}

/** @param {number} rows */
function spacerRow(rows) {
  const row = make("tr", { ariaHidden: "true" });
  row.style.height = `${rows * TABLE_ROW_HEIGHT}px`;
  return row;
}

/**
 * @param {Column} column
 * @param {number} row
 */
function buildCell({ text, value, format }, row) {
  if (text) return make("td", { title: text(row) }, text(row));
  const number = value?.(row) ?? NaN;
  const cell = make("td", { className: "number" }, format && !isNaN(number) ? format(number) : "");
  if (format === formatShare && number > 0) {
    cell.classList.add("share");
    cell.style.setProperty("--share", formatShare(Math.min(number, 1)));
  }
  return cell;
}
