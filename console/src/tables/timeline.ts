// Lays partitions out along one axis. If that is time, the periods that have no files get a place too.

export type Values = Record<string, string | number | boolean | null>;

export interface Partition {
  values: Values;
  files: number;
  bytes: number;
}

export interface Axis {
  name: string;
  labelOf: (values: Values) => string | null;
}

export interface Bucket {
  label: string;
  files: number;
  bytes: number;
  /** How many periods without files it stands for. */
  missing: number;
}

interface Unit {
  name: string;
  /** Counts periods from some start. NaN for a label of another unit. */
  parse: (label: string) => number;
  format: (period: number) => string;
}

const hour = 3_600_000;
// A longer gap takes one place, so that a stray date far from the others does not flatten the picture.
const longestDrawnGap = 62;
const iso = (milliseconds: number) => new Date(milliseconds).toISOString();

function timeOf(pattern: RegExp, label: string): number {
  const [, year, month = "01", day = "01", hours = "00"] = pattern.exec(label) ?? [];
  return year ? Date.parse(`${year}-${month}-${day}T${hours}:00:00Z`) : NaN;
}

const units: Unit[] = [
  {
    name: "day",
    parse: (label) => timeOf(/^([12]\d{3})[-/]?(\d\d)[-/]?(\d\d)(?:[ T]00:00:00(?:\.0+)?)?$/, label) / (24 * hour),
    format: (days) => iso(days * 24 * hour).slice(0, 10),
  },
  {
    name: "hour",
    parse: (label) => timeOf(/^(\d{4})-(\d\d)-(\d\d)[- T](\d\d)(?::00(?::00(?:\.0+)?)?)?$/, label) / hour,
    format: (hours) =>
      `${iso(hours * hour)
        .slice(0, 13)
        .replace("T", " ")}:00`,
  },
  {
    name: "month",
    parse: (label) => {
      const date = new Date(timeOf(/^(\d{4})-(\d\d)(?:-01)?$/, label));
      return date.getUTCFullYear() * 12 + date.getUTCMonth();
    },
    format: (months) => iso(Date.UTC(Math.floor(months / 12), months % 12)).slice(0, 7),
  },
];

// Dates that all begin a month are months.
function unitOf(labels: string[]): Unit | undefined {
  const fitting = units.filter(
    (unit) => labels.length > 0 && labels.every((label) => !Number.isNaN(unit.parse(label))),
  );
  return (labels.length > 1 && fitting.find((unit) => unit.name === "month")) || fitting[0];
}

const textOf = (value: Values[string] | undefined) => (value === null || value === undefined ? null : String(value));

/** Folders such as year=2026/month=1/day=2 are one date. */
function calendarAxis(keys: string[]): Axis[] {
  const found = ["year", "month", "day", "hour"].map((part) => keys.find((key) => key.toLowerCase() === part));
  const parts = found.slice(0, [...found, undefined].indexOf(undefined)) as string[];
  const labelOf = (values: Values) => {
    const texts = parts.map((part) => textOf(values[part]));
    return texts.includes(null) ? null : texts.map((text) => text?.padStart(2, "0")).join("-");
  };
  return parts.length > 1 ? [{ name: parts.join(", "), labelOf }] : [];
}

/** Those of time come first. */
export function axesOf(partitions: Partition[]): Axis[] {
  const keys = [...new Set(partitions.flatMap(({ values }) => Object.keys(values)))];
  const axes = [
    ...calendarAxis(keys),
    ...keys.map((name) => ({ name, labelOf: (values: Values) => textOf(values[name]) })),
  ];
  const ofTime = axes.filter((axis) => unitOf(partitions.flatMap(({ values }) => axis.labelOf(values) ?? [])));
  return [...new Set([...ofTime, ...axes])];
}

function withGaps(buckets: Bucket[], unit: Unit): Bucket[] {
  const gap = (label: string, missing: number) => ({ label, files: 0, bytes: 0, missing });
  return buckets.flatMap((bucket, i) => {
    const period = unit.parse(bucket.label);
    const first = unit.parse(buckets[i - 1]?.label ?? bucket.label) + 1;
    const length = Math.max(period - first, 0);
    const gaps =
      length > longestDrawnGap
        ? [gap(`${unit.format(first)} to ${unit.format(period - 1)}`, length)]
        : Array.from({ length }, (_, step) => gap(unit.format(first + step), 1));
    return [...gaps, { ...bucket, label: unit.format(period) }];
  });
}

export function layOut(partitions: Partition[], axis: Axis): { buckets: Bucket[]; unit?: string } {
  const sums = new Map<string | null, Bucket>();
  for (const { values, files, bytes } of partitions) {
    const label = axis.labelOf(values);
    const sum = sums.get(label);
    sums.set(label, {
      label: label ?? "NULL",
      files: files + (sum?.files ?? 0),
      bytes: bytes + (sum?.bytes ?? 0),
      missing: 0,
    });
  }
  const ofNull = sums.get(null);
  const { compare } = new Intl.Collator("en", { numeric: true }) as { compare: (a: string, b: string) => number };
  const known = [...sums.values()].filter((bucket) => bucket !== ofNull).sort((a, b) => compare(a.label, b.label));
  const unit = unitOf(known.map(({ label }) => label));
  return { buckets: [...(unit ? withGaps(known, unit) : known), ...(ofNull ? [ofNull] : [])], unit: unit?.name };
}
