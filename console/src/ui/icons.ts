import { svg } from "./dom";

const outlines = {
  worksheet: "M2 3h12v10H2zM4.5 6.5l2 1.5-2 1.5M8.5 10h3",
  folder: "M1.5 3.5h4.5l1.5 2h7v7.5h-13z",
  file: "M3.5 1.5h6l3 3v10h-9zM9.5 1.5v3h3",
  table: "M2 3h12v10H2zM2 6.5h12M6.5 6.5V13",
  tasks: "M1.5 6h4v4h-4zM10.5 2h4v4h-4zM10.5 10h4v4h-4zM5.5 8H8M10.5 4H8v8h2.5",
  history: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 5v3l2 1.5",
};

export type IconName = keyof typeof outlines;

export function icon(name: IconName): SVGElement {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: outlines[name] }));
}
