// The runs of a task graph, from TASK_HISTORY.
import type { Fields, Lake } from "../client/lake";
import { identifier, literal } from "../sql/quote";
import type { Task } from "./graph";

export type TaskRun = Fields<
  "name" | "state" | "error_message" | "scheduled_time" | "graph_run_group_id" | "started" | "ended"
>;

export interface GraphRun {
  id: string;
  scheduled: string;
  state: string;
  milliseconds?: number;
  /** By name; the last attempt of each. */
  tasks: Map<string, TaskRun>;
}

const mostRuns = 50;
const statesByWeight = ["EXECUTING", "FAILED", "CANCELLED", "SCHEDULED", "SUCCEEDED", "SKIPPED"];

function summarize(id: string, rows: TaskRun[]): GraphRun {
  const tasks = new Map(rows.map((row) => [row.name, row]));
  const states = [...tasks.values()].map((row) => row.state);
  const state = statesByWeight.find((wanted) => states.some((one) => one.startsWith(wanted))) ?? "";
  const times = rows.flatMap((row) => (row.started && row.ended ? [Number(row.started), Number(row.ended)] : []));
  const milliseconds = times.length > 0 ? Math.max(...times) - Math.min(...times) : undefined;
  return { id, scheduled: rows[0]?.scheduled_time ?? "", state, milliseconds, tasks };
}

/** The newest first. */
export async function runsOf(lake: Lake, root: Task, signal: AbortSignal): Promise<GraphRun[]> {
  const rows = await lake.records<keyof TaskRun>(
    `SELECT name, state, error_message, scheduled_time, graph_run_group_id,
       DATE_PART(epoch_millisecond, query_start_time) AS started, DATE_PART(epoch_millisecond, completed_time) AS ended
     FROM TABLE(${identifier(root.database)}.INFORMATION_SCHEMA.TASK_HISTORY(ROOT_TASK_ID => ${literal(root.id)}, RESULT_LIMIT => 10000))
     ORDER BY scheduled_time, attempt_number`,
    signal,
  );
  const groups = new Map<string, TaskRun[]>();
  for (const row of rows) groups.set(row.graph_run_group_id, [...(groups.get(row.graph_run_group_id) ?? []), row]);
  return [...groups]
    .slice(-mostRuns)
    .reverse()
    .map(([id, members]) => summarize(id, members));
}
