// A grid that makes elements only for the rows in view, so that a result of any length scrolls.
import type { Rows } from "../client/result";
import { isNumeric, type Cell } from "../client/values";
import { fill, h } from "./dom";
import { count, shorten } from "./format";
import { report } from "./widgets";

const rowHeight = 28;
// Browsers cap an element's height. Beyond this, a pixel of scrolling passes more than a pixel of rows.
const mostPixels = 8_000_000;
const sampledRows = 100;
const fetchDelay = 60;

const oneLine = (cell: Cell) => (cell === null ? "NULL" : shorten(cell, 300).replace(/\s*\n\s*/g, " "));

function columnWidths(rows: Rows): string {
  const sample = Array.from({ length: Math.min(rows.count, sampledRows) }, (_, i) => rows.at(i));
  const widths = rows.columns.map((column, i) => {
    const longest = Math.max(column.name.length, ...sample.map((row) => oneLine(row?.[i] ?? null).length));
    return Math.min(Math.max(longest, 10), 60);
  });
  return [count(rows.count).length, ...widths].map((width) => `calc(${width}ch + 26px)`).join(" ");
}

class Grid {
  private readonly body = h("div", { role: "rowgroup" });
  private readonly view = h("div", "grid-view");
  private readonly scroller = h("div", { class: "grid-scroller", role: "grid", tabindex: 0, "aria-label": "Rows" });
  private readonly detail = h("pre", { class: "grid-detail", hidden: true, "aria-live": "polite" });
  readonly element = h("div", "grid", this.scroller, this.detail);
  private selected?: { row: number; column: number };
  private fetchTimer = 0;

  constructor(private readonly rows: Rows) {
    const headings = rows.columns.map((column) =>
      h(
        "div",
        { role: "columnheader", class: isNumeric(column) && "number", title: `${column.name}: ${column.type}` },
        column.name,
      ),
    );
    this.view.append(h("div", { class: "grid-row grid-head", role: "row" }, h("div"), ...headings), this.body);
    this.view.style.setProperty("--columns", columnWidths(rows));
    const extent = h("div", "grid-extent", this.view);
    extent.style.height = `${Math.min((rows.count + 1) * rowHeight, mostPixels)}px`;
    this.scroller.append(extent);
    this.scroller.ariaRowCount = String(rows.count + 1);
    this.scroller.onscroll = () => this.draw();
    this.scroller.onkeydown = (event) => this.press(event);
    new ResizeObserver(() => this.draw()).observe(this.scroller);
  }

  private get rowsInView(): number {
    return this.scroller.clientHeight / rowHeight - 1;
  }

  private get rowsPerPixel(): number {
    const range = this.scroller.scrollHeight - this.scroller.clientHeight;
    return range > 0 ? (this.rows.count - this.rowsInView) / range : 0;
  }

  private draw(): void {
    const top = Math.max(this.scroller.scrollTop * this.rowsPerPixel, 0);
    const first = Math.floor(top);
    const length = Math.min(Math.ceil(this.rowsInView) + 1, this.rows.count - first);
    const indexes = Array.from({ length }, (_, i) => first + i);
    this.view.style.height = `${this.scroller.clientHeight}px`;
    this.body.style.marginTop = `${(first - top) * rowHeight}px`;
    fill(this.body, ...indexes.map((index) => this.drawRow(index)));
    this.drawDetail();
    // The delay spares the chunks that a drag of the scroll bar only passes.
    clearTimeout(this.fetchTimer);
    const absent = indexes.find((index) => !this.rows.at(index));
    if (absent === undefined) return;
    this.fetchTimer = setTimeout(() => void this.rows.load(absent).then(() => this.draw(), report), fetchDelay);
  }

  private drawRow(row: number): HTMLElement {
    const values = this.rows.at(row);
    const cells = this.rows.columns.map((type, column) => {
      const value = values ? (values[column] ?? null) : "…";
      const cell = h("div", { role: "gridcell" }, oneLine(value));
      cell.classList.toggle("number", isNumeric(type));
      cell.classList.toggle("null", value === null);
      if (this.selected?.row === row && this.selected.column === column) cell.ariaSelected = "true";
      cell.onclick = () => this.select(row, column);
      return cell;
    });
    const heading = h("div", { role: "rowheader", class: "number" }, count(row + 1));
    return h("div", { class: "grid-row", role: "row", "aria-rowindex": row + 2 }, heading, ...cells);
  }

  private drawDetail(): void {
    if (!this.selected) return;
    const value = this.rows.at(this.selected.row)?.[this.selected.column];
    const text = value === undefined ? "…" : (value ?? "NULL");
    if (this.detail.textContent !== text) this.detail.textContent = text;
  }

  private select(row: number, column: number): void {
    const within = (value: number, size: number) => Math.max(0, Math.min(value, size - 1));
    this.selected = { row: within(row, this.rows.count), column: within(column, this.rows.columns.length) };
    this.detail.hidden = false;
    const { rowsPerPixel, scroller } = this;
    if (rowsPerPixel > 0) {
      const least = Math.ceil((this.selected.row + 1 - this.rowsInView) / rowsPerPixel);
      scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, least), Math.floor(this.selected.row / rowsPerPixel));
    }
    this.draw();
    const cell = this.body.querySelector<HTMLElement>("[aria-selected]");
    if (!cell) return;
    const leftmost = cell.offsetLeft + cell.offsetWidth - scroller.clientWidth;
    const rightmost = cell.offsetLeft - (this.body.querySelector<HTMLElement>("[role=rowheader]")?.offsetWidth ?? 0);
    scroller.scrollLeft = Math.min(Math.max(scroller.scrollLeft, leftmost), rightmost);
  }

  private press(event: KeyboardEvent): void {
    const page = Math.floor(this.rowsInView);
    const moves: Record<string, [number, number]> = {
      ArrowUp: [-1, 0],
      ArrowDown: [1, 0],
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      PageUp: [-page, 0],
      PageDown: [page, 0],
      Home: [-Infinity, 0],
      End: [Infinity, 0],
    };
    const move = moves[event.key];
    if (move && this.rows.count > 0) {
      event.preventDefault();
      const { row, column } = this.selected ?? { row: -1, column: 0 };
      this.select(row + move[0], column + move[1]);
    } else if (event.key === "c" && (event.ctrlKey || event.metaKey) && this.selected && getSelection()?.isCollapsed) {
      getSelection()?.selectAllChildren(this.detail); // the browser then copies it, also without HTTPS
    }
  }
}

export function grid(rows: Rows): HTMLElement {
  return new Grid(rows).element;
}
