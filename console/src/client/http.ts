// Requests in the drivers' protocol. Paths are relative, so they stay on the page's own server, also behind a proxy.

interface Envelope<Data> {
  success: boolean;
  code: string | null;
  message: string | null;
  data: Data & { line?: number; pos?: number };
}

export class SqlError extends Error {
  constructor(
    message: string,
    readonly code: string,
    /** Lines count from 1, and characters from 0. */
    readonly position?: { line: number; column: number },
  ) {
    super(message);
  }
}

export class HttpError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export async function request(path: string, options: RequestInit): Promise<Response> {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const refusal = (await response.json().catch(() => ({}))) as { message?: string };
  throw new HttpError(refusal.message ?? `The server answered with status ${response.status}.`, response.status);
}

export function authorization(token: string): Record<string, string> {
  return { Authorization: `Snowflake Token="${token}"` };
}

/** A POST if there is a body, and else a GET. */
export async function call<Data>(path: string, token: string | null, body?: object): Promise<Envelope<Data>> {
  const response = await request(path, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(token && authorization(token)) },
    body: body && JSON.stringify(body),
    cache: "no-store",
  });
  const reply = (await response.json()) as Envelope<Data>;
  if (reply.success) return reply;
  const { line, pos = 0 } = reply.data;
  throw new SqlError(reply.message ?? "", reply.code ?? "", line ? { line, column: pos } : undefined);
}
