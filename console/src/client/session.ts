// One session on the server, which renews its own token.
import { authorization, call, HttpError, request, SqlError } from "./http";
import { Result, type Reply } from "./result";

/** An empty name means that there is none. */
export interface Context {
  role: string;
  warehouse: string;
  database: string;
  schema: string;
}

export interface SessionState {
  id: number;
  user: string;
  token: string;
  masterToken: string;
  context: Context;
}

interface LoginReply {
  token: string;
  masterToken: string;
  sessionId: number;
  displayUserName: string;
  sessionInfo: Record<`${keyof Context}Name`, string | null>;
}

interface RunOptions {
  signal?: AbortSignal;
  parameters?: Record<string, string>;
}

const sessionGone = "390111";
const tokenExpired = "390112";
const stillRunning = ["333333", "333334"];

export async function logIn(user: string, password: string, parameters: object = {}): Promise<SessionState> {
  const login = { CLIENT_APP_ID: "TarnConsole", LOGIN_NAME: user, PASSWORD: password, SESSION_PARAMETERS: parameters };
  const { data } = await call<LoginReply>("session/v1/login-request", null, { data: login });
  const info = data.sessionInfo;
  return {
    id: data.sessionId,
    user: data.displayUserName,
    token: data.token,
    masterToken: data.masterToken,
    context: {
      role: info.roleName ?? "",
      warehouse: info.warehouseName ?? "",
      database: info.databaseName ?? "",
      schema: info.schemaName ?? "",
    },
  };
}

export class Session {
  constructor(
    readonly state: SessionState,
    private readonly events: { changed(): void; ended(): void } = { changed() {}, ended() {} },
  ) {}

  /** Aborting the signal cancels the statement on the server, which then fails it. */
  async run(sqlText: string, { signal, parameters }: RunOptions = {}): Promise<Result> {
    signal?.throwIfAborted();
    let reply = await this.send<Reply>("queries/v1/query-request", { sqlText, parameters, asyncExec: !!signal });
    const path = `queries/${reply.data.queryId}`;
    // If this request fails, so does the wait below.
    const cancel = () => void this.send(`${path}/abort-request`, {}).catch(() => undefined);
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    try {
      while (stillRunning.includes(reply.code ?? "")) reply = await this.send<Reply>(`${path}/result`);
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
    this.state.context = {
      role: reply.data.finalRoleName ?? "",
      warehouse: reply.data.finalWarehouseName ?? "",
      database: reply.data.finalDatabaseName ?? "",
      schema: reply.data.finalSchemaName ?? "",
    };
    this.events.changed();
    return new Result(reply.data);
  }

  download(path: string): Promise<Response> {
    return this.withToken((token) => request(path, { headers: authorization(token) }));
  }

  /** Never fails: a session that cannot be reached ends by itself when it has been idle. */
  async close(): Promise<void> {
    await call("session?delete=true", this.state.token, {}).catch(() => undefined);
  }

  private send<Data>(path: string, body?: object) {
    return this.withToken((token) => call<Data>(path, token, body));
  }

  private async withToken<T>(attempt: (token: string) => Promise<T>): Promise<T> {
    try {
      return await attempt(this.state.token).catch(async (error: unknown) => {
        const isExpired =
          error instanceof SqlError ? error.code === tokenExpired : error instanceof HttpError && error.status === 401;
        if (!isExpired) throw error;
        await this.renew();
        return attempt(this.state.token);
      });
    } catch (error) {
      if (error instanceof SqlError && error.code === sessionGone) this.events.ended();
      throw error;
    }
  }

  private async renew(): Promise<void> {
    const { data } = await call<{ sessionToken: string }>("session/token-request", this.state.masterToken, {});
    this.state.token = data.sessionToken;
    this.events.changed();
  }
}
