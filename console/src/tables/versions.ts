// The snapshots of an Iceberg table, or the commits of a Delta table.
import type { Lake } from "../client/lake";
import { tableFunction, type ObjectName } from "../sql/quote";
import { h, type Child } from "../ui/dom";
import { count, toTheSecond } from "../ui/format";
import { badge, emptyState, table } from "../ui/widgets";

const mostVersions = 1000;

function details(json: string): HTMLElement {
  const entries = Object.entries(JSON.parse(json || "{}") as Record<string, unknown>);
  const facts = entries.map(([name, value]) =>
    h("span", {}, h("span", "muted", `${name} `), typeof value === "string" ? value : JSON.stringify(value)),
  );
  return h("div", "facts", ...facts);
}

export async function versionsPage(lake: Lake, name: ObjectName, signal: AbortSignal): Promise<Child[]> {
  const versions = await lake.records<"version" | "committed_at" | "operation" | "details">(
    `SELECT * FROM ${tableFunction("TABLE_VERSIONS", name)} LIMIT ${mostVersions}`,
    signal,
  );
  if (versions.length === 0) return [emptyState("history", "No versions", "Nothing has been written to this table.")];
  const rows = versions.map((row) => [
    toTheSecond(row.committed_at),
    h("code", {}, row.version),
    badge(row.operation),
    details(row.details),
  ]);
  const note = versions.length === mostVersions && h("p", "muted inset", `The latest ${count(mostVersions)} versions.`);
  return [table(["Committed", "Version", "Operation", "Details"], rows), note];
}
