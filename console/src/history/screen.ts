// The latest statements that the role may see.
import { informationSchema } from "../client/catalog";
import { lookupTag, type Fields } from "../client/lake";
import { literal } from "../sql/quote";
import type { Visit } from "../ui/browser";
import { h, type Child } from "../ui/dom";
import { bytes, count, duration, shorten, toTheSecond } from "../ui/format";
import {
  button,
  emptyState,
  errorBox,
  field,
  figures,
  openDialog,
  options,
  searchBox,
  Slot,
  stateBadge,
  table,
} from "../ui/widgets";

type Query = Fields<
  | "query_id"
  | "query_text"
  | "user_name"
  | "role_name"
  | "warehouse_name"
  | "execution_status"
  | "error_message"
  | "start_time"
  | "total_elapsed_time"
  | "bytes_scanned"
  | "rows_produced"
  | "partitions_scanned"
  | "partitions_total"
  | "engine"
>;

const mostQueries = 200;
const statusPrefixes: Record<string, string> = { Any: "", Succeeded: "SUCCESS", Failed: "FAILED", Running: "RUNNING" };

function filesRead(query: Query): string {
  const total = Number(query.partitions_total);
  return total > 0 ? `${count(Number(query.partitions_scanned))} of ${count(total)}` : "";
}

function openQuery({ lake, openInWorksheet }: Visit, query: Query): void {
  const cancel = async () => {
    await lake.act(`SELECT SYSTEM$CANCEL_QUERY(${literal(query.query_id)})`);
    dialog.close();
  };
  const content = new Slot("stack inset scrolls");
  content.show(() => [
    figures({
      Role: query.role_name,
      Warehouse: query.warehouse_name || "None",
      Engine: query.engine,
      Took: duration(Number(query.total_elapsed_time)),
      Scanned: bytes(Number(query.bytes_scanned)),
    }),
    query.error_message && errorBox(query.error_message),
    h("pre", "code", query.query_text),
    h(
      "div",
      "bar",
      h("code", "muted grow", query.query_id),
      query.execution_status === "RUNNING" && button("Cancel", cancel, "danger"),
      button("Open in the worksheet", () => openInWorksheet(query.query_text), "primary"),
    ),
  ]);
  const dialog = openDialog(`Statement of ${toTheSecond(query.start_time)}`, content);
  dialog.classList.add("small");
}

function queryTable(visit: Visit, queries: Query[]): HTMLElement {
  const rows = queries.map((query) => [
    toTheSecond(query.start_time),
    stateBadge(query.execution_status),
    button(shorten(query.query_text, 200), () => openQuery(visit, query), "link statement clipped"),
    query.user_name,
    duration(Number(query.total_elapsed_time)),
    query.rows_produced && count(Number(query.rows_produced)),
    filesRead(query),
  ]);
  return table(["Started", "Status", "Statement", "User", "Took#", "Rows#", "Files read#"], rows);
}

export async function historyScreen(visit: Visit): Promise<Child[]> {
  const schema = await informationSchema(visit.lake);
  const search = searchBox("Find in the SQL");
  const status = h("select", {}, ...options(Object.keys(statusPrefixes)));
  const withLookups = h("input", { type: "checkbox" });
  const list = new Slot("scrolls");
  const reload = () =>
    list.show(async (signal) => {
      const queries = await visit.lake.records<keyof Query>(
        `SELECT * FROM TABLE(${schema}.QUERY_HISTORY(RESULT_LIMIT => 10000))
         WHERE CONTAINS(LOWER(query_text), LOWER(${literal(search.value)}))
           AND STARTSWITH(execution_status, ${literal(statusPrefixes[status.value] ?? "")})
           ${withLookups.checked ? "" : `AND query_tag <> ${literal(lookupTag)}`}
         ORDER BY start_time DESC LIMIT ${mostQueries}`,
        signal,
      );
      if (queries.length > 0) return [queryTable(visit, queries)];
      const isFiltered = search.value !== "" || status.selectedIndex > 0;
      return [
        emptyState(
          "history",
          "No statements",
          isFiltered ? "None matches the filters." : "What you and your drivers run is listed here.",
        ),
      ];
    });
  let timer = 0;
  search.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(reload, 200);
  };
  status.onchange = withLookups.onchange = () => void reload();
  const lookups = h("label", "field", withLookups, h("span", {}, "Include the console's look-ups"));
  const controls = [lookups, field("Status", status), search, button("Refresh", reload)];
  return [h("header", "bar heading", h("h1", "grow", "Query history"), ...controls), reload()];
}
