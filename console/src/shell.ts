// The bar at the top, and the screen that the address names.
import type { Lake } from "./client/lake";
import { historyScreen } from "./history/screen";
import { pickers } from "./pickers";
import { stagesScreen } from "./stages/screen";
import { tablesScreen } from "./tables/screen";
import { tasksScreen } from "./tasks/screen";
import { h } from "./ui/dom";
import { icon } from "./ui/icons";
import { currentRoute } from "./ui/route";
import { button, Slot } from "./ui/widgets";
import { Worksheet } from "./worksheet/screen";

const worksheet = { id: "worksheet", title: "Worksheet", icon: "worksheet", load: undefined } as const;
const screens = [
  worksheet,
  { id: "stages", title: "Stages", icon: "folder", load: stagesScreen },
  { id: "tables", title: "Tables", icon: "table", load: tablesScreen },
  { id: "tasks", title: "Tasks", icon: "tasks", load: tasksScreen },
  { id: "history", title: "History", icon: "history", load: historyScreen },
] as const;

export class Shell {
  readonly element: HTMLElement;
  private readonly links = screens.map((screen) => h("a", { href: `#${screen.id}` }, icon(screen.icon), screen.title));
  private readonly screen = new Slot("screen");
  // It is hidden rather than removed, so that its statement, result and undo history last.
  private readonly worksheet: Worksheet;

  constructor(
    private readonly lake: Lake,
    logOut: () => Promise<void>,
  ) {
    this.worksheet = new Worksheet(lake);
    const brand = h("div", "brand", h("img", { src: "console/icon.svg", alt: "" }), "Tarn");
    const account = h("div", "bar", h("span", "user clipped", lake.user), button("Log out", logOut, "quiet"));
    const top = h(
      "header",
      "top",
      brand,
      h("nav", { "aria-label": "Screens" }, ...this.links),
      pickers(lake, () => this.show()),
      account,
    );
    this.element = h("div", "shell", top, h("main", {}, this.worksheet.element, this.screen.element));
    window.onhashchange = () => this.show();
    queueMicrotask(() => this.show());
  }

  dispose(): void {
    window.onhashchange = null;
    this.screen.abort();
    this.worksheet.dispose();
  }

  private show(): void {
    const route = currentRoute();
    const current = screens.find(({ id }) => id === route.screen) ?? worksheet;
    for (const link of this.links) link.ariaCurrent = link.hash === `#${current.id}` ? "page" : null;
    document.title = `${current.title} · Tarn`;
    document.querySelector("dialog")?.close();
    this.worksheet.element.hidden = current !== worksheet;
    this.screen.element.hidden = current === worksheet;
    const openInWorksheet = (sql: string) => {
      this.worksheet.append(sql);
      location.hash = worksheet.id;
    };
    this.screen.show((signal) => current.load?.({ lake: this.lake, route, signal, openInWorksheet }) ?? []);
    if (current === worksheet) this.worksheet.focus();
  }
}
