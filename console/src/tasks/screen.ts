// Task graphs, each coloured by one of its runs.
import { showInAccount } from "../client/catalog";
import { fullName } from "../sql/quote";
import { heading, objectBrowser, type Visit } from "../ui/browser";
import { fill, h, type Child } from "../ui/dom";
import { duration, plural, toTheSecond } from "../ui/format";
import { badge, button, errorBox, openDialog, Slot, stateBadge, table, toast, toneOf } from "../ui/widgets";
import { Graphs, type Task } from "./graph";
import { runsOf, type GraphRun, type TaskRun } from "./runs";

const pollInterval = 1000;
// No task is executing just after EXECUTE TASK, or between one task and the next.
const quietPolls = 10;

function openTask(task: Task, run?: TaskRun): void {
  const content = new Slot("stack inset scrolls");
  content.show(() => [
    run?.error_message && errorBox(run.error_message),
    task.condition && h("pre", "code", `WHEN ${task.condition}`),
    h("pre", "code", task.definition),
  ]);
  openDialog(task.name, content).classList.add("small");
}

function taskNode(task: Task, run?: TaskRun): HTMLElement {
  const state = run?.state.toLowerCase().replace(/_.*/, "") ?? (task.state === "suspended" ? "suspended" : "not run");
  const time = run?.started && run.ended ? ` · ${duration(Number(run.ended) - Number(run.started))}` : "";
  const node = button("", () => openTask(task, run), `node ${toneOf(run?.state ?? "")}`);
  node.title = task.name;
  node.append(h("strong", "clipped", task.name), h("small", {}, state + time));
  return node;
}

function runTable(runs: GraphRun[], chosen: GraphRun | undefined, choose: (run: GraphRun) => void): HTMLElement {
  if (runs.length === 0) return h("div", "notice", "No runs in the last 7 days.");
  const rows = runs.map((run) => {
    const opener = button(toTheSecond(run.scheduled), () => choose(run), "link");
    if (run === chosen) opener.ariaCurrent = "true";
    const failure = [...run.tasks.values()].find((task) => task.state.startsWith("FAILED"));
    const error = failure && h("span", "wraps", `${failure.name}: ${failure.error_message}`);
    return [
      opener,
      stateBadge(run.state),
      String(run.tasks.size),
      run.milliseconds !== undefined && duration(run.milliseconds),
      error,
    ];
  });
  return table(["Run", "State", "Tasks#", "Took#", "Error"], rows);
}

async function graphView({ lake, signal }: Visit, graphs: Graphs, root: Task): Promise<Child[]> {
  const body = h("div", "stack inset");
  let runs: GraphRun[] = [];
  let chosenId: string | undefined;
  const draw = () => {
    const chosen = runs.find((run) => run.id === chosenId) ?? runs.find((run) => run.state !== "SCHEDULED");
    const choose = (run: GraphRun) => {
      chosenId = run.id;
      draw();
      body.querySelector<HTMLElement>("[aria-current]")?.focus({ preventScroll: true });
    };
    fill(
      body,
      graphs.draw(root, (task) => taskNode(task, chosen?.tasks.get(task.name))),
      runTable(runs, chosen, choose),
    );
  };
  let lastSeen = "";
  let pollsLeft = 0;
  const reload = async () => {
    runs = await runsOf(lake, root, signal);
    const seen = JSON.stringify(runs.map((run) => [...run.tasks]));
    if (seen !== lastSeen) draw();
    lastSeen = seen;
    // Only while something runs: an idle tab must not keep its session alive, nor fill the history of queries.
    if (runs.some((run) => run.state === "EXECUTING")) pollsLeft = quietPolls;
    if (pollsLeft-- > 0) reloadSoon(pollInterval);
  };
  let timer = 0;
  const reloadSoon = (delay: number) => {
    clearTimeout(timer);
    timer = setTimeout(() => void reload().catch((error: unknown) => fill(body, errorBox(error))), delay);
  };
  const execute = async () => {
    await lake.act(`EXECUTE TASK ${fullName(root)}`);
    toast(`Started ${root.name}.`);
    chosenId = undefined;
    pollsLeft = quietPolls;
    reloadSoon(pollInterval / 4);
  };
  await reload();
  const trigger = h("span", "muted", root.schedule || (root.condition ? "Triggered" : "No schedule"));
  const state = badge(root.state, root.state === "started" ? "good" : "");
  return [
    heading(root, trigger, state, button("Refresh", reload), button("Run now", execute, "primary")),
    h("div", "slot scrolls", body),
  ];
}

export async function tasksScreen(visit: Visit): Promise<Child[]> {
  const graphs = new Graphs(await showInAccount(visit.lake, "TASKS"));
  return objectBrowser(visit, {
    noun: "task",
    icon: "tasks",
    objects: graphs.roots,
    kindOf: (root) => plural(graphs.membersOf(root).length, "task"),
    show: (root) => graphView(visit, graphs, root),
    whenEmpty: {
      text: "A task runs SQL on a schedule, when a stream has rows, or after other tasks.",
      example: "CREATE TASK hourly SCHEDULE = '1 HOURS' AS SELECT 1",
    },
  });
}
