// The menus of role, warehouse, database and schema.
import { showNames } from "./client/catalog";
import type { Lake } from "./client/lake";
import type { Context } from "./client/session";
import { identifier, qualified } from "./sql/quote";
import { fill, h } from "./ui/dom";
import { field, options, report } from "./ui/widgets";

async function choicesOf(lake: Lake, kind: keyof Context): Promise<string[]> {
  if (kind === "role") return JSON.parse(await lake.value("SELECT CURRENT_AVAILABLE_ROLES()")) as string[];
  if (kind !== "schema") return showNames(lake, `${kind.toUpperCase()}S`);
  const { database } = lake.context;
  return database ? showNames(lake, `SCHEMAS IN DATABASE ${identifier(database)}`) : [];
}

function picker(lake: Lake, label: string, kind: keyof Context, onRoleChange: () => void): HTMLElement {
  const menu = h("select");
  const draw = (choices: string[]) => {
    const current = lake.context[kind];
    const none = !current && h("option", { value: "", selected: true, disabled: true }, "None");
    fill(menu, none, ...options(!current || choices.includes(current) ? choices : [current, ...choices], current));
  };
  let timer = 0;
  // Waits, so that a script of many statements causes few look-ups. A role may lose sight of its database.
  const refresh = () => {
    clearTimeout(timer);
    timer = setTimeout(() => void choicesOf(lake, kind).then(draw, () => draw([])), 50);
  };
  menu.onchange = async () => {
    const name = kind === "schema" ? qualified(lake.context.database, menu.value) : identifier(menu.value);
    menu.ariaBusy = "true";
    await lake.run(`USE ${kind.toUpperCase()} ${name}`).catch(report);
    menu.ariaBusy = null;
    menu.value = lake.context[kind];
    if (kind === "role") onRoleChange();
  };
  lake.listeners.add(refresh);
  draw([]);
  refresh();
  return field(label, menu);
}

export function pickers(lake: Lake, onRoleChange: () => void): HTMLElement {
  const kinds = { Role: "role", Warehouse: "warehouse", Database: "database", Schema: "schema" } as const;
  return h("div", "pickers", ...Object.entries(kinds).map(([label, kind]) => picker(lake, label, kind, onRoleChange)));
}
