// A bar or line chart of one series, as wide as the place that it is put in.
import { fill, h, svg } from "./dom";
import { shorten } from "./format";

export interface Point {
  label: string;
  value: number | null;
  /** Marks a place where a value was expected. */
  isMissing?: boolean;
}

export interface Series {
  title: string;
  kind: "bar" | "line";
  points: Point[];
  formatTick: (value: number) => string;
  formatValue: (value: number) => string;
  isWhole?: boolean;
}

const margin = { left: 64, right: 36, top: 10, bottom: 26 };
const characterWidth = 7;
const longestLabel = 22;

function ticksOf({ points, isWhole }: Series): number[] {
  const values = points.map((point) => point.value ?? 0);
  const least = Math.min(0, ...values);
  const most = Math.max(0, ...values) || (least < 0 ? 0 : 1);
  const rough = Math.max((most - least) / 5, isWhole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(least / step);
  return Array.from({ length: Math.ceil(most / step) - first + 1 }, (_, i) => (first + i) * step);
}

function draw(series: Series, width: number, height: number): SVGElement {
  const { points } = series;
  const ticks = ticksOf(series);
  const [least, most] = [Math.min(...ticks), Math.max(...ticks)];
  const plotHeight = height - margin.top - margin.bottom;
  const slot = (width - margin.left - margin.right) / points.length;
  const x = (index: number) => margin.left + (index + 0.5) * slot;
  const y = (value: number) => margin.top + ((most - value) / (most - least)) * plotHeight;
  const labelLength = Math.min(Math.max(...points.map((point) => point.label.length)), longestLabel);
  const labelEvery = Math.ceil(((labelLength + 3) * characterWidth) / slot);

  const axis = ticks.flatMap((tick) => [
    svg("line", { class: "rule", x1: margin.left, x2: width - margin.right, y1: y(tick), y2: y(tick) }),
    svg("text", { x: margin.left - 8, y: y(tick) + 4, "text-anchor": "end" }, series.formatTick(tick)),
  ]);
  const mark = (value: number, index: number) => {
    if (series.kind === "line")
      return svg("circle", { class: "mark", cx: x(index), cy: y(value), r: slot > 8 ? 3 : 1 });
    const barWidth = Math.min(slot > 4 ? slot * 0.76 : slot, 72);
    const barHeight = Math.max(Math.abs(y(value) - y(0)), value === 0 ? 0 : 1);
    const top = value > 0 ? y(0) - barHeight : y(0);
    return svg("rect", {
      class: "mark",
      x: x(index) - barWidth / 2,
      y: top,
      width: barWidth,
      height: barHeight,
      rx: 2,
    });
  };
  const marks = points.map(({ label, value, isMissing }, index) => {
    const bandWidth = Math.max(slot, isMissing ? 3 : 0);
    return svg(
      "g",
      { class: isMissing ? "point missing" : "point" },
      svg("title", {}, `${label}: ${isMissing ? "missing" : value === null ? "NULL" : series.formatValue(value)}`),
      svg("rect", { class: "band", x: x(index) - bandWidth / 2, y: margin.top, width: bandWidth, height: plotHeight }),
      value !== null && mark(value, index),
      index % labelEvery === 0 &&
        svg("text", { x: x(index), y: height - 8, "text-anchor": "middle" }, shorten(label, longestLabel)),
    );
  });
  const steps = points.map(({ value }, i) =>
    value === null ? "" : `${typeof points[i - 1]?.value === "number" ? "L" : "M"}${x(i)} ${y(value)}`,
  );
  const line = series.kind === "line" && svg("path", { class: "line", d: steps.join("") });
  return svg("svg", { width, height, role: "img", "aria-label": series.title }, ...axis, line, ...marks);
}

export function chart(series: Series): HTMLElement {
  const box = h("div", "chart");
  new ResizeObserver(() => {
    if (box.clientWidth > margin.left + margin.right) fill(box, draw(series, box.clientWidth, box.clientHeight));
  }).observe(box);
  return box;
}
