// A table's files and bytes by partition.
import type { Lake } from "../client/lake";
import { tableFunction, type ObjectName } from "../sql/quote";
import { chart } from "../ui/chart";
import { fill, h, type Child } from "../ui/dom";
import { bytes, compact, count, plural } from "../ui/format";
import { emptyState, field, figures, options } from "../ui/widgets";
import { axesOf, layOut, type Axis, type Bucket, type Partition, type Values } from "./timeline";

const mostBars = 2000;
const mostNamedGaps = 10;

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

function verdict(buckets: Bucket[], unit: string): HTMLElement {
  const gaps = buckets.filter((bucket) => bucket.missing > 0);
  if (gaps.length === 0) return h("div", "notice good", `No ${unit} is missing between the first and the last.`);
  const missing = sum(gaps.map((gap) => gap.missing));
  const latest = gaps.slice(-mostNamedGaps).map((gap) => gap.label);
  const names = [...(gaps.length > mostNamedGaps ? ["…"] : []), ...latest].join(", ");
  return h("div", "notice bad", `${plural(missing, unit)} ${missing === 1 ? "has" : "have"} no files: ${names}`);
}

function picture(partitions: Partition[], axis: Axis): Child[] {
  const { buckets, unit } = layOut(partitions, axis);
  const measure = (
    title: string,
    key: "bytes" | "files",
    formatTick: (value: number) => string,
    formatValue = formatTick,
  ) => {
    const points = buckets
      .slice(-mostBars)
      .map((bucket) => ({ label: bucket.label, value: bucket[key], isMissing: bucket.missing > 0 }));
    return h(
      "section",
      "card",
      h("h3", {}, title),
      chart({ title, kind: "bar", points, formatTick, formatValue, isWhole: true }),
    );
  };
  return [
    unit && verdict(buckets, unit),
    buckets.length > mostBars &&
      h("p", "muted", `The last ${count(mostBars)} of ${count(buckets.length)} values are drawn.`),
    measure("Bytes", "bytes", bytes),
    measure("Files", "files", compact, (files) => plural(files, "file")),
  ];
}

export async function partitionsPage(lake: Lake, table: ObjectName, signal: AbortSignal): Promise<Child[]> {
  const sql = `SELECT * FROM ${tableFunction("TABLE_PARTITIONS", table)}`;
  const partitions = (await lake.records<"partition_values" | "file_count" | "bytes">(sql, signal)).map((row) => ({
    values: JSON.parse(row.partition_values) as Values,
    files: Number(row.file_count),
    bytes: Number(row.bytes),
  }));
  const files = sum(partitions.map((partition) => partition.files));
  if (files === 0)
    return [emptyState("table", "No files", "None has been written to this table, or registered with it.")];
  const size = sum(partitions.map((partition) => partition.bytes));
  const totals = figures({
    Partitions: count(partitions.length),
    Files: count(files),
    Size: bytes(size),
    "Average file": bytes(size / files),
  });
  const axes = axesOf(partitions);
  const menu = h("select", {}, ...options(axes.map((axis) => axis.name)));
  const place = h("div", "stack");
  const draw = () => {
    const axis = axes[menu.selectedIndex];
    fill(place, ...(axis ? picture(partitions, axis) : [h("div", "notice", "This table is not partitioned.")]));
  };
  menu.onchange = draw;
  draw();
  return [h("div", "stack inset", h("div", "bar", totals, axes.length > 1 && field("By", menu)), place)];
}
