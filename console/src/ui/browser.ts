// The layout of screens that list objects on the left and show one on the right.
import { isSameObject } from "../client/catalog";
import type { Lake } from "../client/lake";
import type { ObjectName } from "../sql/quote";
import { fill, h, type Child } from "./dom";
import { count } from "./format";
import { icon, type IconName } from "./icons";
import { linkTo, type Route } from "./route";
import { button, emptyState, searchBox, Slot } from "./widgets";

/** What a screen is given. The signal is aborted when the user leaves it. */
export interface Visit {
  lake: Lake;
  route: Route;
  signal: AbortSignal;
  openInWorksheet: (sql: string) => void;
}

interface Listing<T> {
  noun: string;
  icon: IconName;
  objects: T[];
  kindOf: (object: T) => string;
  show: (object: T) => Promise<Child[]> | Child[];
  whenEmpty: { text: string; example: string };
}

const mostListed = 500;

export function heading(object: ObjectName, ...extras: Child[]): HTMLElement {
  const place = h("div", "muted", `${object.database}.${object.schema}`);
  return h("header", "bar heading", h("div", "grow", place, h("h1", {}, object.name)), ...extras);
}

function sidebar<T extends ObjectName>(screen: string, listing: Listing<T>, chosen: ObjectName): HTMLElement {
  const filter = searchBox(`Find a ${listing.noun}`);
  const links = h("div", "links");
  const placeOf = (object?: ObjectName) => object && `${object.database}.${object.schema}`;
  const draw = () => {
    const wanted = filter.value.toLowerCase();
    const found = listing.objects.filter((o) => `${placeOf(o) ?? ""}.${o.name}`.toLowerCase().includes(wanted));
    const items = found
      .slice(0, mostListed)
      .flatMap((object, i) => [
        placeOf(object) !== placeOf(found[i - 1]) && h("h3", {}, placeOf(object)),
        h(
          "a",
          { href: linkTo(screen, object), title: object.name, "aria-current": isSameObject(object, chosen) && "true" },
          icon(listing.icon),
          h("span", "grow clipped", object.name),
          h("small", {}, listing.kindOf(object)),
        ),
      ]);
    fill(links, ...items, found.length > mostListed && h("h3", {}, `and ${count(found.length - mostListed)} more`));
  };
  const element = h("aside", { class: "sidebar", "data-noun": listing.noun }, filter, links);
  takeOver(document.querySelector(`.sidebar[data-noun=${listing.noun}]`), filter, links);
  filter.oninput = draw;
  draw();
  return element;
}

/** Choosing an object draws the screen anew. The list keeps its filter, its place and the keyboard's focus. */
function takeOver(earlier: Element | null, filter: HTMLInputElement, links: HTMLElement): void {
  filter.value = earlier?.querySelector("input")?.value ?? "";
  const top = earlier?.querySelector(".links")?.scrollTop ?? 0;
  const hadFocus = earlier?.contains(document.activeElement);
  requestAnimationFrame(() => {
    const chosen = links.querySelector<HTMLElement>("[aria-current]");
    links.scrollTop = top;
    chosen?.scrollIntoView({ block: "nearest" });
    if (hadFocus) chosen?.focus();
  });
}

export function objectBrowser<T extends ObjectName>(visit: Visit, listing: Listing<T>): Child[] {
  const { objects, noun, whenEmpty } = listing;
  const { database, schema, role } = visit.lake.context;
  const first = objects.find((object) => object.database === database && object.schema === schema) ?? objects[0];
  if (!first) {
    const example = [
      h("pre", "code", whenEmpty.example),
      button("Open in the worksheet", () => visit.openInWorksheet(whenEmpty.example), "primary"),
    ];
    return [
      emptyState(
        listing.icon,
        `No ${noun}s yet`,
        whenEmpty.text,
        `If there are some, the role ${role} cannot see them.`,
        ...example,
      ),
    ];
  }
  const wanted = visit.route.object ?? first;
  const chosen = objects.find((object) => isSameObject(object, wanted));
  const detail = new Slot("detail").show(() =>
    chosen
      ? listing.show(chosen)
      : [emptyState(listing.icon, `No such ${noun}`, `${wanted.name} does not exist, or this role cannot see it.`)],
  );
  return [h("div", "browser", sidebar(visit.route.screen, listing, wanted), detail)];
}
