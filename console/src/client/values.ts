// Turns the cells of a JSON result into the text that people read.

export type Cell = string | null;
export type Row = Cell[];

export interface Column {
  name: string;
  type: string;
}

const zoneBias = 1440;
const pad = (value: number) => String(value).padStart(2, "0");

export function isNumeric(column: Column): boolean {
  return column.type === "fixed" || column.type === "real";
}

function isoText(seconds: number): string {
  const date = new Date(seconds * 1000);
  return Number.isNaN(date.getTime()) ? `${seconds} s` : date.toISOString().slice(0, -5).replace("T", " ");
}

/** The fraction counts forward from the second, also before 1970. It keeps milliseconds, and what else is not zero. */
function splitSeconds(text: string): [seconds: number, fraction: string] {
  const [whole = "", digits = ""] = text.split(".");
  const borrows = text.startsWith("-") && Number(digits) > 0;
  const forward = borrows ? String(10 ** digits.length - Number(digits)).padStart(digits.length, "0") : digits;
  return [Number(whole) - Number(borrows), forward && `.${forward.replace(/(?<=\d{3})0+$/, "")}`];
}

function timestampText(text: string, offsetAt?: (seconds: number) => number): string {
  const [seconds, fraction] = splitSeconds(text);
  if (!offsetAt) return isoText(seconds) + fraction;
  const minutes = offsetAt(seconds);
  const zone = (minutes < 0 ? "-" : "+") + pad(Math.floor(Math.abs(minutes) / 60)) + pad(Math.abs(minutes) % 60);
  return `${isoText(seconds + minutes * 60)}${fraction} ${zone}`;
}

/** Falls back on UTC, which names the same instant, if the browser does not know the zone. */
function offsetsOf(timeZone: string): (seconds: number) => number {
  let format: Intl.DateTimeFormat | undefined;
  return (seconds) => {
    if (timeZone === "UTC") return 0;
    try {
      format ??= new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
      const [, sign = "+", hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(seconds * 1000)) ?? [];
      return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
    } catch {
      return 0;
    }
  };
}

function readerOf(column: Column, timeZone: string): (text: string) => string {
  switch (column.type) {
    case "boolean":
      return (text) => (text === "1" ? "TRUE" : "FALSE");
    case "date":
      return (text) => isoText(Number(text) * 86400).replace(" 00:00:00", "");
    case "time":
      return (text) => timestampText(text).slice("1970-01-01 ".length);
    case "timestamp_ntz":
      return (text) => timestampText(text);
    case "timestamp_ltz": {
      const offsetAt = offsetsOf(timeZone);
      return (text) => timestampText(text, offsetAt);
    }
    case "timestamp_tz":
      return (text) => {
        const [instant = "", zone] = text.split(" ");
        return timestampText(instant, () => Number(zone) - zoneBias);
      };
    default:
      return (text) => text;
  }
}

export function rowReader(columns: Column[], timeZone: string): (row: Row) => Row {
  const readers = columns.map((column) => readerOf(column, timeZone));
  return (row) => readers.map((read, i) => (typeof row[i] === "string" ? read(row[i]) : null));
}
