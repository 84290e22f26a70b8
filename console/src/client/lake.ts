// A user's connection. It has two sessions, so that the console's own look-ups neither change the worksheet's
// LAST_QUERY_ID nor join its transaction. The second follows the roles and the warehouse of the first.
import { identifier } from "../sql/quote";
import { isOneOf, tokenize } from "../sql/tokens";
import type { Result } from "./result";
import { logIn, Session, type Context, type SessionState } from "./session";

export const lookupTag = "tarn-console";
const storageKey = "tarn.sessions";

export type Sessions = Record<"worksheet" | "lookups", SessionState>;
export type Fields<Name extends string> = Record<Name, string>;

export async function openSessions(user: string, password: string): Promise<Sessions> {
  const worksheet = await logIn(user, password);
  try {
    return { worksheet, lookups: await logIn(user, password, { QUERY_TAG: lookupTag }) };
  } catch (error) {
    await new Session(worksheet).close();
    throw error;
  }
}

/** Those of this tab, from before a reload. */
export function savedSessions(): Sessions | null {
  return JSON.parse(sessionStorage.getItem(storageKey) ?? "null") as Sessions | null;
}

export class Lake {
  /** Called when a statement may have changed the context or the catalog. */
  readonly listeners = new Set<() => void>();
  private readonly worksheet: Session;
  private readonly lookups: Session;
  private isOpen = true;

  constructor(sessions: Sessions, onEnded: () => void) {
    const events = {
      changed: () => {
        if (this.isOpen) sessionStorage.setItem(storageKey, JSON.stringify(sessions));
      },
      ended: () => {
        if (!this.isOpen) return;
        void this.close();
        onEnded();
      },
    };
    this.worksheet = new Session(sessions.worksheet, events);
    this.lookups = new Session(sessions.lookups, events);
    events.changed();
  }

  get user(): string {
    return this.worksheet.state.user;
  }

  get context(): Context {
    return this.worksheet.state.context;
  }

  get worksheetId(): number {
    return this.worksheet.state.id;
  }

  /** Runs a statement in the worksheet's session. */
  async run(sql: string, signal?: AbortSignal): Promise<Result> {
    const result = await this.worksheet.run(sql, { signal });
    const [first, second] = tokenize(sql.slice(0, 100));
    if (isOneOf(first, "USE") && isOneOf(second, "SECONDARY")) await this.lookups.run(sql);
    if (!isOneOf(first, "SELECT", "WITH", "SHOW")) this.announce();
    return result;
  }

  /** Runs what the user asked for with a button. Unlike a look-up, it is listed in their history. */
  async act(sql: string): Promise<Result> {
    await this.follow();
    const result = await this.lookups.run(sql, { parameters: { QUERY_TAG: "" } });
    this.announce();
    return result;
  }

  async lookUp(sql: string, signal?: AbortSignal): Promise<Result> {
    await this.follow();
    return this.lookups.run(sql, { signal });
  }

  /** The rows of a look-up, by their columns' names in lower case. NULL is empty text. */
  async records<Name extends string>(sql: string, signal?: AbortSignal): Promise<Fields<Name>[]> {
    const result = await this.lookUp(sql, signal);
    const names = result.columns.map((column) => column.name.toLowerCase());
    const rows = await result.rows();
    return rows.map((row) => Object.fromEntries(names.map((name, i) => [name, row[i] ?? ""])) as Fields<Name>);
  }

  async value(sql: string, signal?: AbortSignal): Promise<string> {
    return (await this.lookUp(sql, signal)).at(0)?.[0] ?? "";
  }

  download(path: string): Promise<Response> {
    return this.lookups.download(path);
  }

  async close(): Promise<void> {
    this.isOpen = false;
    sessionStorage.removeItem(storageKey);
    await Promise.all([this.worksheet.close(), this.lookups.close()]);
  }

  private announce(): void {
    for (const listener of this.listeners) listener();
  }

  private async follow(): Promise<void> {
    for (const kind of ["role", "warehouse"] as const) {
      const wanted = this.context[kind];
      if (!wanted || wanted === this.lookups.state.context[kind]) continue;
      await this.lookups.run(`USE ${kind} ${identifier(wanted)}`).catch((error: unknown) => {
        // A new role may have no use of the warehouse, which look-ups can do without.
        if (kind === "role") throw error;
      });
    }
  }
}
