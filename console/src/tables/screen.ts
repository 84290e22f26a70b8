// Tables and views: their partitions, history, columns and rows.
import { showInAccount, type Shown } from "../client/catalog";
import type { Lake } from "../client/lake";
import { fullName, type ObjectName } from "../sql/quote";
import { heading, objectBrowser, type Visit } from "../ui/browser";
import { h, type Child } from "../ui/dom";
import { grid } from "../ui/grid";
import { badge, button, table, tabs } from "../ui/widgets";
import { partitionsPage } from "./partitions";
import { versionsPage } from "./versions";

type Table = Shown<"kind">;

async function listTables(lake: Lake): Promise<Table[]> {
  const [objects, external] = await Promise.all([
    showInAccount<"kind" | "is_iceberg">(lake, "OBJECTS"),
    showInAccount<"table_format">(lake, "EXTERNAL TABLES"),
  ]);
  const externalKinds = new Map(
    external.map((row) => [fullName(row), row.table_format === "DELTA" ? "Delta" : "external"]),
  );
  return objects.map((row) => ({
    ...row,
    kind:
      row.is_iceberg === "Y"
        ? "Iceberg"
        : (externalKinds.get(fullName(row)) ?? row.kind.toLowerCase().replace("_", " ")),
  }));
}

async function columnsPage(lake: Lake, name: ObjectName): Promise<Child[]> {
  const columns = await lake.records<"name" | "type" | "expression" | "comment">(`DESCRIBE TABLE ${fullName(name)}`);
  const rows = columns.map((column) => [column.name, column.type, h("code", {}, column.expression), column.comment]);
  return [table(["Name", "Type", "Expression", "Comment"], rows)];
}

function tableView({ lake, signal: leaving, openInWorksheet }: Visit, object: Table): Child[] {
  const hasVersions = object.kind === "Iceberg" || object.kind === "Delta";
  const hasFiles = hasVersions || object.kind === "external";
  const sample = `SELECT * FROM ${fullName(object)} LIMIT 100`;
  const { bar, panel } = tabs({
    ...(hasFiles && { Partitions: (signal: AbortSignal) => partitionsPage(lake, object, signal) }),
    ...(hasVersions && { Versions: (signal: AbortSignal) => versionsPage(lake, object, signal) }),
    Columns: () => columnsPage(lake, object),
    Rows: async (signal) => [grid(await lake.lookUp(sample, signal))],
  });
  leaving.addEventListener("abort", () => panel.abort());
  return [
    heading(
      object,
      badge(object.kind),
      button("Query", () => openInWorksheet(sample)),
    ),
    h("div", "bar strip", bar),
    panel.element,
  ];
}

export async function tablesScreen(visit: Visit): Promise<Child[]> {
  return objectBrowser(visit, {
    noun: "table",
    icon: "table",
    objects: await listTables(visit.lake),
    kindOf: (object) => object.kind,
    show: (object) => tableView(visit, object),
    whenEmpty: {
      text: "Make one from a folder on the Stages screen, or with SQL.",
      example: "CREATE ICEBERG TABLE orders (id INT, placed DATE) PARTITION BY (DAY(placed))",
    },
  });
}
