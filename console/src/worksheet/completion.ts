// Completes names from the catalog that the role can see.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { showInAccount, showNames } from "../client/catalog";
import type { Lake } from "../client/lake";
import { identifier, qualified, typedName } from "../sql/quote";
import { statementAt } from "../sql/script";
import { isOneOf, tokenize, type Token } from "../sql/tokens";

const isName = (token?: Token): token is Token => token?.kind === "word" || token?.kind === "name";

interface Mention {
  path: string[];
  alias?: string;
}

/** The dotted name that ends at this token. */
function pathEndingAt(tokens: Token[], index: number): string[] {
  const token = tokens[index];
  if (!isName(token)) return [];
  return [...(isOneOf(tokens[index - 1], ".") ? pathEndingAt(tokens, index - 2) : []), typedName(token.text)];
}

/** Names that stand where a table may. */
function mentionsIn(tokens: Token[]): Mention[] {
  let isInFrom = false;
  return tokens.flatMap((token, start) => {
    if (isOneOf(token, "FROM", "SELECT", "WHERE", "BY")) isInFrom = isOneOf(token, "FROM");
    if (!isOneOf(token, "FROM", "JOIN", "INTO", "UPDATE", "USING") && !(isInFrom && token.text === ",")) return [];
    let end = start + 1;
    while (isOneOf(tokens[end + 1], ".")) end += 2;
    const alias = tokens[end + (isOneOf(tokens[end + 1], "AS") ? 2 : 1)];
    return [{ path: pathEndingAt(tokens, end), alias: isName(alias) ? typedName(alias.text) : undefined }];
  });
}

function offer(name: string, type: string, boost: number, detail = type): Completion {
  return { label: name, apply: identifier(name), type, detail, boost };
}

export class Completer {
  private readonly cache = new Map<string, Promise<Completion[]>>();

  constructor(private readonly lake: Lake) {
    lake.listeners.add(() => this.cache.clear());
  }

  readonly source = async ({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> => {
    const script = state.doc.toString();
    const span = statementAt(script, pos) ?? { from: pos, to: pos };
    const tokens = tokenize(script).filter((token) => token.from >= span.from && token.to <= span.to);
    const index = tokens.findLastIndex((token) => token.from < pos);
    const typed = (tokens[index]?.to ?? -1) >= pos ? tokens[index] : undefined;
    if (typed?.text.startsWith("@"))
      return { from: typed.from + 1, options: await this.stages(), validFor: /^[\w$.]*$/ };
    if (typed?.kind !== "word" && typed?.text !== "." && !explicit) return null;
    const before = typed?.kind === "word" ? index - 1 : index;
    const qualifier = isOneOf(tokens[before], ".") ? pathEndingAt(tokens, before - 1) : [];
    const lists =
      qualifier.length > 0
        ? this.within(qualifier, mentionsIn(tokens))
        : this.anywhere(tokens[before], mentionsIn(tokens));
    return {
      from: typed?.kind === "word" ? typed.from : pos,
      options: (await Promise.all(lists)).flat(),
      validFor: /^[\w$]*$/,
    };
  };

  private anywhere(previous: Token | undefined, mentions: Mention[]): Promise<Completion[]>[] {
    const { database, schema } = this.lake.context;
    const objects = [this.tables(database, schema), this.schemas(database), this.databases()];
    if (isOneOf(previous, "FROM", "JOIN", "INTO", "UPDATE", "TABLE")) return objects;
    return [...mentions.map(({ path }) => this.columns(path)), ...objects, this.functions()];
  }

  private within(qualifier: string[], mentions: Mention[]): Promise<Completion[]>[] {
    const [first = "", second] = qualifier;
    if (second !== undefined)
      return [this.columns(qualifier), ...(qualifier.length === 2 ? [this.tables(first, second)] : [])];
    const table = mentions.find(({ path, alias }) => alias === first || path.at(-1) === first);
    return table ? [this.columns(table.path)] : [this.tables(this.lake.context.database, first), this.schemas(first)];
  }

  /** A name that is half typed, or that the role cannot see, has nothing to offer. */
  private cached(key: string, load: (key: string) => Promise<Completion[]>): Promise<Completion[]> {
    const list = this.cache.get(key) ?? load(key).catch(() => []);
    this.cache.set(key, list);
    return list;
  }

  private names(what: string, type: string, boost: number): Promise<Completion[]> {
    return this.cached(what, async () => (await showNames(this.lake, what)).map((name) => offer(name, type, boost)));
  }

  private databases() {
    return this.names("DATABASES", "database", 0);
  }

  private schemas(database: string) {
    return this.names(`SCHEMAS IN DATABASE ${identifier(database)}`, "schema", 1);
  }

  private tables(database: string, schema: string) {
    return this.names(`TERSE OBJECTS IN SCHEMA ${qualified(database, schema)}`, "table", 2);
  }

  private columns(path: string[]) {
    const { database, schema } = this.lake.context;
    const table = qualified(...[database, schema].slice(0, Math.max(3 - path.length, 0)), ...path);
    return this.cached(`DESCRIBE TABLE ${table}`, async (sql) => {
      const columns = await this.lake.records<"name" | "type">(sql);
      return columns.map(({ name, type }) => offer(name, "column", 3, type.toLowerCase().replace(/\(.*/, "")));
    });
  }

  private functions() {
    return this.cached("FUNCTIONS", async (what) =>
      [...new Set(await showNames(this.lake, what))].map((name) => ({
        ...offer(name, "function", -2),
        ...(/^\w+$/.test(name) && name === name.toUpperCase() && { apply: name }),
      })),
    );
  }

  private stages() {
    return this.cached("STAGES", async (what) =>
      (await showInAccount(this.lake, what)).map(({ database, schema, name }) => {
        const isHere = database === this.lake.context.database && schema === this.lake.context.schema;
        return { label: isHere ? identifier(name) : qualified(database, schema, name), detail: "stage" };
      }),
    );
  }
}
