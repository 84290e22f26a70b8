// A statement's rows, chart and figures.
import { informationSchema } from "../client/catalog";
import type { Lake } from "../client/lake";
import type { Result } from "../client/result";
import { literal } from "../sql/quote";
import { fill, h, saveFile, type Child } from "../ui/dom";
import { bytes, count, duration, plural } from "../ui/format";
import { grid } from "../ui/grid";
import { badge, button, tabs } from "../ui/widgets";
import { csvOf } from "./csv";
import { quickChart } from "./quick_chart";

async function scanFigures(lake: Lake, queryId: string): Promise<Child[]> {
  const [query] = await lake.records<"partitions_scanned" | "partitions_total" | "bytes_scanned" | "engine">(
    `SELECT partitions_scanned, partitions_total, bytes_scanned, engine
     FROM TABLE(${await informationSchema(lake)}.QUERY_HISTORY_BY_SESSION(SESSION_ID => ${lake.worksheetId}, RESULT_LIMIT => 1000))
     WHERE query_id = ${literal(queryId)}`,
  );
  if (!query) return [];
  const [read, total] = [Number(query.partitions_scanned), Number(query.partitions_total)];
  const engine = query.engine === "TRINO" && badge("Trino");
  if (total === 0) return [engine];
  const share = h("span");
  share.style.width = `${(100 * read) / total}%`;
  const text = `${count(read)} of ${plural(total, "file")} read, ${count(total - read)} pruned`;
  return [h("span", "meter", share), h("span", {}, `${text} · ${bytes(Number(query.bytes_scanned))}`), engine];
}

export function resultView(lake: Lake, result: Result, milliseconds: number): Child[] {
  const { bar, panel } = tabs({ Rows: () => [grid(result)], Chart: () => quickChart(result) });
  const scan = h("span", "bar muted");
  // The rows are worth showing even if the history cannot be read.
  scanFigures(lake, result.reply.queryId).then(
    (children) => fill(scan, ...children),
    () => undefined,
  );
  const summary = h(
    "span",
    { class: "muted grow", role: "status" },
    `${plural(result.count, "row")} · ${duration(milliseconds)}`,
  );
  const download = button("Download CSV", async () => saveFile("result.csv", await csvOf(result)));
  return [h("div", "bar strip", bar, summary, scan, download), panel.element];
}
