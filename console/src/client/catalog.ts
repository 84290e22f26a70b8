// Look-ups that several screens share.
import { identifier, type ObjectName } from "../sql/quote";
import type { Fields, Lake } from "./lake";

export type Shown<Name extends string> = ObjectName & Fields<Name>;

export async function showInAccount<Name extends string>(lake: Lake, kind: string): Promise<Shown<Name>[]> {
  const rows = await lake.records<Name | "database_name" | "schema_name" | "name">(`SHOW ${kind} IN ACCOUNT`);
  return rows.map((row) => ({ ...row, database: row.database_name, schema: row.schema_name }));
}

export async function showNames(lake: Lake, what: string): Promise<string[]> {
  return (await lake.records<"name">(`SHOW ${what}`)).map((row) => row.name);
}

export function isSameObject(a: ObjectName, b: ObjectName): boolean {
  return a.database === b.database && a.schema === b.schema && a.name === b.name;
}

/** Any database's will do for the history of queries. */
export async function informationSchema(lake: Lake): Promise<string> {
  const names = await showNames(lake, "DATABASES");
  const database = names.find((name) => name === lake.context.database) ?? names[0];
  return database ? `${identifier(database)}.INFORMATION_SCHEMA` : "INFORMATION_SCHEMA";
}
