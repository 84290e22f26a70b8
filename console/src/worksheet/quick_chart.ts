import type { Result } from "../client/result";
import { isNumeric } from "../client/values";
import { chart } from "../ui/chart";
import { fill, h, type Child } from "../ui/dom";
import { compact, count } from "../ui/format";
import { emptyState, field, options } from "../ui/widgets";

const mostPoints = 1000;

export async function quickChart(result: Result): Promise<Child[]> {
  const { columns } = result;
  if (!columns.some(isNumeric) || result.count === 0) {
    return [emptyState("table", "Nothing to draw", "A chart needs rows, and a column of numbers.")];
  }
  const rows = await result.rows(mostPoints);
  const firstLabels = Math.max(
    columns.findIndex((column) => !isNumeric(column)),
    0,
  );
  const x = h(
    "select",
    {},
    ...columns.map(({ name }, i) => h("option", { value: i, selected: i === firstLabels }, name)),
  );
  const y = h("select", {}, ...columns.map((column, i) => isNumeric(column) && h("option", { value: i }, column.name)));
  y.selectedIndex = y.length - 1;
  const isOverTime = /^(date|time)/.test(columns[firstLabels]?.type ?? "");
  const kind = h("select", {}, ...options(["Bars", "Line"], isOverTime ? "Line" : "Bars"));
  const place = h("div", "slot");
  const draw = () => {
    const [xAt, yAt] = [Number(x.value), Number(y.value)];
    const points = rows.map((row) => {
      const value = Number(row[yAt] ?? NaN);
      return { label: row[xAt] ?? "NULL", value: Number.isFinite(value) ? value : null };
    });
    const title = `${columns[yAt]?.name ?? ""} by ${columns[xAt]?.name ?? ""}`;
    fill(
      place,
      chart({ title, points, kind: kind.value === "Line" ? "line" : "bar", formatTick: compact, formatValue: String }),
    );
  };
  const note = result.count > mostPoints && h("span", "muted", `The first ${count(mostPoints)} rows`);
  const controls = h("div", "bar inset", field("Chart", kind), field("Across", x), field("Up", y), note);
  controls.onchange = draw;
  draw();
  return [controls, place];
}
