// The small parts that screens are made of.
import { fill, h, type Child } from "./dom";
import { icon, type IconName } from "./icons";

const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export function errorBox(error: unknown): HTMLElement {
  return h("div", { class: "notice bad", role: "alert" }, messageOf(error));
}

export function toast(message: string, tone: "good" | "bad" = "good"): void {
  const box = h("div", { class: `toast notice ${tone}`, role: tone === "bad" ? "alert" : "status" }, message);
  document.querySelector(".toast")?.remove();
  (document.querySelector("dialog[open]") ?? document.body).append(box);
  box.onclick = () => box.remove();
  setTimeout(() => box.remove(), tone === "bad" ? 15_000 : 5000);
}

export function report(error: unknown): void {
  toast(messageOf(error), "bad");
}

/** It ignores clicks while its action runs, and reports a failure. */
export function button(label: string, action: () => unknown, classes = ""): HTMLButtonElement {
  const element = h("button", { type: "button", class: classes }, label);
  element.onclick = async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      report(error);
    }
    element.ariaBusy = null;
  };
  return element;
}

export function options(values: string[], chosen?: string): HTMLOptionElement[] {
  return values.map((value) => h("option", { value, selected: value === chosen }, value));
}

export function field(label: string, control: HTMLElement): HTMLElement {
  control.ariaLabel = label;
  return h("label", "field", h("span", {}, label), control);
}

export function searchBox(label: string): HTMLInputElement {
  return h("input", { type: "search", placeholder: label, "aria-label": label });
}

export function badge(text: string, tone = ""): HTMLElement {
  return h("span", `badge ${tone}`, text);
}

export function toneOf(state: string): string {
  if (/^SUCCE/.test(state)) return "good";
  if (/^FAILED/.test(state)) return "bad";
  return state === "RUNNING" || state === "EXECUTING" ? "busy" : "";
}

export function stateBadge(state: string): HTMLElement {
  return badge(state.toLowerCase().replace(/_.*/, ""), toneOf(state));
}

export function emptyState(picture: IconName, title: string, ...details: Child[]): HTMLElement {
  return h(
    "div",
    "empty",
    icon(picture),
    h("h2", {}, title),
    ...details.map((d) => (typeof d === "string" ? h("p", {}, d) : d)),
  );
}

export function figures(values: Record<string, string>): HTMLElement {
  const entries = Object.entries(values);
  return h("dl", "figures", ...entries.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))));
}

/** A heading that ends in `#` is that of a column of numbers. */
export function table(headings: string[], rows: Child[][]): HTMLTableElement {
  const classOf = (i: number) => (headings[i]?.endsWith("#") ? "number" : "");
  const head = h("tr", {}, ...headings.map((text, i) => h("th", classOf(i), text.replace(/#$/, ""))));
  const body = rows.map((cells) => h("tr", {}, ...cells.map((cell, i) => h("td", classOf(i), cell))));
  return h("table", "list", h("thead", {}, head), h("tbody", {}, ...body));
}

/** A place for content that has to be fetched. Only the latest request is shown; earlier ones are aborted. */
export class Slot {
  readonly element: HTMLElement;
  private latest = new AbortController();

  constructor(classes = "") {
    this.element = h("div", `slot ${classes}`);
  }

  show(load: (signal: AbortSignal) => Promise<Child[]> | Child[]): HTMLElement {
    this.abort();
    const { signal } = (this.latest = new AbortController());
    this.element.ariaBusy = "true";
    void (async () => load(signal))()
      .catch((error: unknown) => [errorBox(error)])
      .then((children) => {
        if (signal.aborted) return;
        this.element.ariaBusy = null;
        fill(this.element, ...children);
      });
    return this.element;
  }

  abort(): void {
    this.latest.abort();
  }
}

/** Opens the first tab. The bar and the panel are for the caller to place. */
export function tabs(pages: Record<string, (signal: AbortSignal) => Promise<Child[]> | Child[]>) {
  const panel = new Slot("panel");
  panel.element.role = "tabpanel";
  const buttons = Object.entries(pages).map(([label, load]) => {
    const tab = h("button", { type: "button", role: "tab" }, label);
    tab.onclick = () => {
      for (const other of buttons) other.ariaSelected = String(other === tab);
      panel.show(load);
    };
    return tab;
  });
  buttons[0]?.click();
  return { bar: h("div", { class: "tabs", role: "tablist" }, ...buttons), panel };
}

export function openDialog(title: string, content: Slot): HTMLDialogElement {
  const close = button("Close", () => dialog.close());
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h("header", "bar", h("h2", "grow", title), close),
    content.element,
  );
  dialog.onclose = () => {
    content.abort();
    dialog.remove();
  };
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
