// CSV that a spreadsheet opens without running any of it.
import type { Result } from "../client/result";
import { isNumeric, type Cell } from "../client/values";

// Where the list separator is a semicolon or a tab, a spreadsheet also starts cells within a quoted field.
const formulaStart = /(^|[;\t\r\n])(?=[\s"]{0,255}[=+\-@＝＋－＠])/g;
const plainNumber = /^-?\d[\d.]*(e[+-]?\d+)?$/i;
const byteOrderMark = "\uFEFF";

function csvField(cell: Cell, isNumber = false): string {
  if (cell === null) return "";
  if (isNumber && plainNumber.test(cell)) return cell;
  return `"${cell.replace(formulaStart, "$1'").replaceAll('"', '""')}"`;
}

export async function csvOf(result: Result): Promise<BlobPart[]> {
  const numeric = result.columns.map(isNumeric);
  const parts: BlobPart[] = [byteOrderMark, result.columns.map((column) => csvField(column.name)).join(","), "\r\n"];
  for await (const rows of result.batches()) {
    // A browser may move blobs to disk.
    parts.push(
      new Blob([rows.map((row) => `${row.map((cell, i) => csvField(cell, numeric[i])).join(",")}\r\n`).join("")]),
    );
  }
  return parts;
}
