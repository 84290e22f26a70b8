// "Make a table from this folder": the proposal, its rows and its DDL, before anything is created.
import { fullName, typedName, type ObjectName } from "../sql/quote";
import type { Visit } from "../ui/browser";
import { h, type Child } from "../ui/dom";
import { linkTo } from "../ui/route";
import { badge, button, field, openDialog, Slot, table, toast } from "../ui/widgets";
import { propose, sampleGrid, type Proposal } from "./proposal";

const typingDelay = 300;

function suggestedName(stage: ObjectName, folder: string): string {
  const last = folder.split("/").findLast((part) => part !== "" && !part.includes("=")) ?? stage.name;
  return last
    .toUpperCase()
    .replace(/\W+/g, "_")
    .replace(/^_+|_+$/g, "")
    .replace(/^(?=\d|$)/, "T_");
}

const scriptOf = (proposal: Proposal) => proposal.statements.map((statement) => `${statement};`).join("\n\n");

function describe(proposal: Proposal): Child[] {
  const columns = proposal.columns.map(({ name, type, partition }) => [
    name,
    type,
    partition && badge("partition", "busy"),
  ]);
  return [
    proposal.doubts && h("div", "notice warning", proposal.doubts),
    h(
      "section",
      {},
      h("h3", {}, "Format ", badge(proposal.kind)),
      proposal.format && h("pre", "code", proposal.format),
      h("h3", {}, "Columns"),
      table(["Name", "Type", ""], columns),
    ),
    h(
      "section",
      {},
      h("h3", {}, "First rows"),
      h("div", "slot sample", sampleGrid(proposal)),
      h("h3", {}, "SQL"),
      h("pre", "code script", scriptOf(proposal)),
    ),
  ];
}

export function openTableMaker({ lake, openInWorksheet }: Visit, stage: ObjectName, folder: string): void {
  const { database, schema } = lake.context.schema ? lake.context : stage;
  const name = h("input", { value: suggestedName(stage, folder), spellcheck: "false" });
  const details = new Slot("proposal");
  // Only what is on the screen can be created.
  let shown: { proposal: Proposal; target: ObjectName } | undefined;
  const setShown = (value: typeof shown) => {
    shown = value;
    create.disabled = edit.disabled = !value;
  };
  const edit = button("Open in the worksheet", () => {
    if (shown) openInWorksheet(scriptOf(shown.proposal));
  });
  const createTable = async () => {
    if (!shown) return;
    const { proposal, target } = shown;
    for (const statement of proposal.statements) await lake.act(statement);
    dialog.close();
    location.hash = linkTo("tables", target);
    toast(`Created ${target.name}.`);
  };
  const create = button("Create table", createTable, "primary");
  const refresh = () =>
    details.show(async (signal) => {
      const target = { database, schema, name: typedName(name.value.trim()) };
      if (!target.name) throw new Error("Give the table a name.");
      const proposal = await propose(lake, stage, folder, signal, fullName(target));
      if (!signal.aborted) setShown({ proposal, target });
      return describe(proposal);
    });
  let timer = 0;
  name.oninput = () => {
    setShown(undefined);
    details.abort();
    clearTimeout(timer);
    timer = setTimeout(refresh, typingDelay);
  };
  setShown(undefined);
  const content = new Slot();
  content.show((signal) => {
    signal.addEventListener("abort", () => details.abort());
    const place = h("span", "muted grow", `in ${database}.${schema}`);
    return [h("div", "bar strip", field("Table name", name), place, edit, create), refresh()];
  });
  const dialog = openDialog(`A table from @${stage.name}/${folder}`, content);
}
