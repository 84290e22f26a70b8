// The rows of a statement. Those beyond the first chunk stay on the server until they are wanted.
import { request } from "./http";
import { rowReader, type Column, type Row } from "./values";

export interface Reply {
  queryId: string;
  parameters: { name: string; value: unknown }[];
  finalRoleName: string | null;
  finalWarehouseName: string | null;
  finalDatabaseName: string | null;
  finalSchemaName: string | null;
  rowtype?: Column[];
  rowset?: Row[];
  chunks?: { rowCount: number }[];
  chunkHeaders?: Record<string, string>;
  /** Only for PUT and GET. */
  stageInfo?: { presignedUrl?: string };
}

export interface Rows {
  readonly columns: Column[];
  readonly count: number;
  /** Undefined until `load` has fetched it. */
  at(index: number): Row | undefined;
  load(index: number): Promise<unknown>;
}

export function fixedRows(columns: Column[], rows: Row[]): Rows {
  return { columns, count: rows.length, at: (index) => rows[index], load: () => Promise.resolve() };
}

const mostKeptChunks = 4;

export class Result implements Rows {
  readonly columns: Column[];
  readonly count: number;
  private readonly starts = [0];
  private readonly kept = new Map<number, Row[]>();
  private readonly pending = new Map<number, Promise<Row[]>>();
  private readonly read: (row: Row) => Row;

  constructor(readonly reply: Reply) {
    this.columns = reply.rowtype ?? [];
    this.count = reply.rowset?.length ?? 0;
    for (const chunk of reply.chunks ?? []) {
      this.starts.push(this.count);
      this.count += chunk.rowCount;
    }
    const zone = reply.parameters.find(({ name }) => name === "TIMEZONE")?.value;
    this.read = rowReader(this.columns, typeof zone === "string" ? zone : "UTC");
  }

  at(index: number): Row | undefined {
    const chunk = this.chunkOf(index);
    const row = this.atHand(chunk)?.[index - (this.starts[chunk] ?? 0)];
    return row && this.read(row);
  }

  load(index: number): Promise<unknown> {
    return this.fetch(this.chunkOf(index));
  }

  async *batches(most = Infinity): AsyncGenerator<Row[]> {
    for (const [chunk, start] of this.starts.entries()) {
      if (start < most) yield (await this.fetch(chunk)).slice(0, most - start).map(this.read);
    }
  }

  async rows(most = Infinity): Promise<Row[]> {
    const batches = [];
    for await (const batch of this.batches(most)) batches.push(batch);
    return batches.flat();
  }

  private chunkOf(index: number): number {
    return this.starts.findLastIndex((start) => start <= index);
  }

  private atHand(chunk: number): Row[] | undefined {
    return chunk === 0 ? (this.reply.rowset ?? []) : this.kept.get(chunk);
  }

  private async fetch(chunk: number): Promise<Row[]> {
    const known = this.atHand(chunk) ?? this.pending.get(chunk);
    if (known) return known;
    const download = this.download(chunk).finally(() => this.pending.delete(chunk));
    this.pending.set(chunk, download);
    return download;
  }

  private async download(chunk: number): Promise<Row[]> {
    const response = await request(`results/${this.reply.queryId}/json/${chunk}`, {
      headers: this.reply.chunkHeaders,
      cache: "no-store",
    });
    const rows = JSON.parse(`[${await response.text()}]`) as Row[];
    this.kept.set(chunk, rows);
    for (const old of [...this.kept.keys()].slice(0, -mostKeptChunks)) this.kept.delete(old);
    return rows;
  }
}
