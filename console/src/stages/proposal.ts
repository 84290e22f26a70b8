// What the server makes of the files under a path.
import type { Lake } from "../client/lake";
import { fixedRows } from "../client/result";
import type { Row } from "../client/values";
import { literal, stagePath, type ObjectName } from "../sql/quote";
import { grid } from "../ui/grid";

export interface Proposal {
  kind: string;
  format: string;
  doubts: string;
  columns: { name: string; type: string; partition: boolean }[];
  rows: Row[];
  statements: string[];
}

export async function propose(lake: Lake, stage: ObjectName, path: string, signal: AbortSignal, tableSql?: string) {
  const table = tableSql ? `, ${literal(tableSql)}` : "";
  return JSON.parse(
    await lake.value(`SELECT SYSTEM$PROPOSE_TABLE(${stagePath(stage, path)}${table})`, signal),
  ) as Proposal;
}

export function sampleGrid({ columns, rows }: Proposal): HTMLElement {
  const typed = columns.map(({ name, type }) => ({ name, type: /^(NUMBER|FLOAT)/.test(type) ? "fixed" : type }));
  return grid(fixedRows(typed, rows));
}
