// What a folder of a stage holds, and which of its files wait for a refresh. The server groups and compares the
// files, so a folder may have far more of them than a browser could hold.
import { showInAccount, type Shown } from "../client/catalog";
import type { Lake } from "../client/lake";
import { fullName, literal, shownName, stagePath, tableFunction } from "../sql/quote";
import { isOneOf, tokenize } from "../sql/tokens";

export type Stage = Shown<"url" | "directory_enabled">;

/** A directory table or an external table: something that knows only the files that were registered with it. */
export interface Registry {
  label: string;
  refresh: string;
  /** Below the stage's root. */
  folder: string;
  /** Queries of paths below that root: the registered files with their sizes, and those that PATTERN admits. */
  registered: string;
  admitted?: string;
}

export interface Entry {
  /** A folder's ends in a slash. */
  name: string;
  files: number;
  bytes: number;
  modified: string;
  /** By registry: how many of the files it should have, and how many of those it lacks. */
  expected: number[];
  unregistered: number[];
}

export interface Listing {
  registries: Registry[];
  total: Entry;
  entries(filter: string): Promise<Entry[]>;
}

export const mostEntries = 1000;

const withSlash = (path: string) => (path === "" || path.endsWith("/") ? path : `${path}/`);
const after = (column: string, prefix: string) => `SUBSTR(${column}, LENGTH(${literal(prefix)}) + 1)`;

/** Runs a statement, and gives a table of its result for later queries. */
async function kept(lake: Lake, sql: string, signal: AbortSignal): Promise<string> {
  return `TABLE(RESULT_SCAN(${literal((await lake.lookUp(sql, signal)).reply.queryId)}))`;
}

async function list(lake: Lake, stage: Stage, folder: string, signal: AbortSignal, pattern = ""): Promise<string> {
  const files = await kept(lake, `LIST ${stagePath(stage, folder)} ${pattern}`, signal);
  const path = after('"name"', withSlash(stage.url || `${stage.name}/`));
  return `(SELECT ${path} AS path, "size" AS size, "last_modified" AS modified FROM ${files})`;
}

async function directoryRegistry(lake: Lake, stage: Stage, folder: string, signal: AbortSignal): Promise<Registry> {
  const sql = `SELECT relative_path AS path, size FROM DIRECTORY(${stagePath(stage)}) WHERE STARTSWITH(relative_path, ${literal(folder)})`;
  const refresh = `ALTER STAGE ${fullName(stage)} REFRESH`;
  return { label: "the directory table", refresh, folder: "", registered: await kept(lake, sql, signal) };
}

async function patternClauseOf(lake: Lake, table: Shown<never>): Promise<string | undefined> {
  const tokens = tokenize(await lake.value(`SELECT GET_DDL('TABLE', ${literal(fullName(table))})`));
  const text = tokens.findLast((token, i) => token.kind === "string" && isOneOf(tokens[i - 2], "PATTERN"))?.text;
  return text && `PATTERN = ${text}`;
}

async function tableRegistries(lake: Lake, stage: Stage, folder: string, signal: AbortSignal) {
  const root = withSlash(stage.url);
  // In a bucket, registered names start at the bucket's root.
  const belowBucket = root.replace(/^(file:.*|azure:\/\/[^/]*\/[^/]*\/|\w+:\/\/[^/]*\/)/s, "");
  const tables = await showInAccount<"stage" | "location" | "table_format" | "invalid">(lake, "EXTERNAL TABLES");
  return tables
    .filter(
      (table) =>
        table.stage === `@${shownName(stage)}` && table.table_format !== "DELTA" && !/true/i.test(table.invalid),
    )
    .map((table) => ({ table, location: table.location.slice(root.length) }))
    .filter(({ location }) => location.startsWith(folder) || folder.startsWith(location))
    .map(async ({ table, location }): Promise<Registry> => {
      const sql = `SELECT ${after("file_name", belowBucket)} AS path, file_size AS size
        FROM ${tableFunction("EXTERNAL_TABLE_FILES", table)} WHERE STARTSWITH(path, ${literal(folder)})`;
      const pattern = await patternClauseOf(lake, table);
      return {
        label: table.name,
        refresh: `ALTER EXTERNAL TABLE ${fullName(table)} REFRESH`,
        folder: location,
        registered: await kept(lake, sql, signal),
        admitted:
          pattern && (await list(lake, stage, location.length > folder.length ? location : folder, signal, pattern)),
      };
    });
}

/** Leaves out those whose files the role may not see. */
async function registriesOf(lake: Lake, stage: Stage, folder: string, signal: AbortSignal): Promise<Registry[]> {
  const attempts = await tableRegistries(lake, stage, folder, signal);
  if (stage.directory_enabled === "Y") attempts.push(directoryRegistry(lake, stage, folder, signal));
  return (await Promise.allSettled(attempts)).flatMap((attempt) =>
    attempt.status === "fulfilled" ? [attempt.value] : [],
  );
}

export async function listFolder(lake: Lake, stage: Stage, folder: string, signal: AbortSignal): Promise<Listing> {
  const [files, registries] = await Promise.all([
    list(lake, stage, folder, signal),
    registriesOf(lake, stage, folder, signal),
  ]);
  const counts = registries.map(({ folder: location, admitted }, i) => {
    const isExpected = `STARTSWITH(f.path, ${literal(location)})${admitted ? ` AND a${i}.path IS NOT NULL` : ""}`;
    return `, COUNT_IF(${isExpected}) AS expected${i}, COUNT_IF(${isExpected} AND r${i}.path IS NULL) AS unregistered${i}`;
  });
  const joins = registries.map(
    ({ registered, admitted }, i) =>
      ` LEFT JOIN ${registered} r${i} ON r${i}.path = f.path AND r${i}.size = f.size` +
      (admitted ? ` LEFT JOIN ${admitted} a${i} ON a${i}.path = f.path` : ""),
  );
  const summarize = async (name: string, rest: string): Promise<Entry[]> => {
    const rows = await lake.records<string>(
      `SELECT ${name} AS entry, COUNT(*) AS files, SUM(f.size) AS bytes,
         MAX(TRY_TO_TIMESTAMP_NTZ(SUBSTR(f.modified, 6), 'DD MON YYYY HH24:MI:SS "GMT"')) AS modified${counts.join("")}
       FROM ${files} f${joins.join("")} ${rest}`,
      signal,
    );
    return rows.map((row) => ({
      name: row.entry ?? "",
      files: Number(row.files),
      bytes: Number(row.bytes),
      modified: row.modified ?? "",
      expected: registries.map((_, i) => Number(row[`expected${i}`])),
      unregistered: registries.map((_, i) => Number(row[`unregistered${i}`])),
    }));
  };
  const below = after("f.path", folder);
  const name = `IFF(CONTAINS(${below}, '/'), SPLIT_PART(${below}, '/', 1) || '/', ${below})`;
  const [total] = (await summarize("''", "")) as [Entry];
  const entries = (filter: string) =>
    summarize(
      name,
      `WHERE entry <> '' AND CONTAINS(LOWER(entry), LOWER(${literal(filter)}))
       GROUP BY entry ORDER BY ENDSWITH(entry, '/') DESC, entry LIMIT ${mostEntries + 1}`,
    );
  return { registries, total, entries };
}
