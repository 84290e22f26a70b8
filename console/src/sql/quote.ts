// The only way that a name, a path or other text gets into SQL.

export interface ObjectName {
  database: string;
  schema: string;
  name: string;
}

const reserved = new Set(
  `ACCOUNT ALL ALTER AND ANY AS ASOF BETWEEN BY CASE CAST CHECK COLUMN CONNECT CONNECTION CONSTRAINT CREATE CROSS CURRENT
  CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER DATABASE DELETE DISTINCT DROP ELSE EXCEPT EXISTS FALSE FOLLOWING
  FOR FROM FULL GRANT GROUP HAVING ILIKE IN INCREMENT INNER INSERT INTERSECT INTO IS JOIN LATERAL LEFT LIKE LOCALTIME
  LOCALTIMESTAMP MINUS NATURAL NOT NULL OF ON OR ORDER QUALIFY REGEXP REVOKE RIGHT RLIKE ROW ROWS SAMPLE SCHEMA SELECT SET
  SOME START TABLE TABLESAMPLE THEN TO TRIGGER TRUE TRY_CAST UNION UNIQUE UPDATE USING VALUES VIEW WHEN WHENEVER WHERE
  WINDOW WITH`.split(/\s+/),
);

export const reservedWords: readonly string[] = [...reserved];

export function literal(text: string): string {
  return `'${text.replaceAll("\\", "\\\\").replaceAll("'", "''")}'`;
}

const quoted = (name: string) => `"${name.replaceAll('"', '""')}"`;
const isPlain = (name: string) => /^[A-Z_][A-Z0-9_$]*$/.test(name);

export function identifier(name: string): string {
  return isPlain(name) && !reserved.has(name) ? name : quoted(name);
}

export function qualified(...parts: string[]): string {
  return parts.map(identifier).join(".");
}

export function fullName(object: ObjectName): string {
  return qualified(object.database, object.schema, object.name);
}

/** As SHOW spells one object within the row of another. It is for comparing, since reserved words stay bare. */
export function shownName(object: ObjectName): string {
  return [object.database, object.schema, object.name].map((part) => (isPlain(part) ? part : quoted(part))).join(".");
}

export function stagePath(stage: ObjectName, path = ""): string {
  return literal(`@${fullName(stage)}${path && "/"}${path}`);
}

/** The name that typed text stands for: a plain word is put in upper case, and other text is taken as it is. */
export function typedName(text: string): string {
  if (/^".+"$/s.test(text)) return text.slice(1, -1).replaceAll('""', '"');
  return /^[a-z_][\w$]*$/i.test(text) ? text.toUpperCase() : text;
}

/** A call of one of INFORMATION_SCHEMA's functions of a table, for a FROM clause. */
export function tableFunction(name: string, table: ObjectName): string {
  return `TABLE(${identifier(table.database)}.INFORMATION_SCHEMA.${name}(TABLE_NAME => ${literal(fullName(table))}))`;
}
