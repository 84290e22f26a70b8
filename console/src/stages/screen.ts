// The stage browser.
import { showInAccount } from "../client/catalog";
import { heading, objectBrowser, type Visit } from "../ui/browser";
import { h, type Child } from "../ui/dom";
import { bytes, count, plural, toTheSecond } from "../ui/format";
import { icon } from "../ui/icons";
import { linkTo } from "../ui/route";
import { badge, button, emptyState, report, searchBox, Slot, table, toast } from "../ui/widgets";
import { listFolder, mostEntries, type Entry, type Listing, type Stage } from "./listing";
import { openTableMaker } from "./make_table";
import { openPreview } from "./preview";
import { upload } from "./transfer";

function breadcrumbs(stage: Stage, folder: string): HTMLElement {
  const parts = folder.split("/").slice(0, -1);
  const links = parts.flatMap((part, i) => [
    "/",
    h("a", { href: linkTo("stages", stage, `${parts.slice(0, i + 1).join("/")}/`) }, part),
  ]);
  return h(
    "nav",
    { class: "crumbs grow", "aria-label": "Folder" },
    h("a", { href: linkTo("stages", stage) }, `@${stage.name}`),
    ...links,
  );
}

function registration(entry: Entry, { registries }: Listing): Child {
  if (!entry.expected.some(Boolean)) return undefined;
  const lacking = registries.filter((_, i) => entry.unregistered[i]);
  if (lacking.length === 0) return h("span", "muted", "Registered");
  const mark = badge(
    entry.name.endsWith("/") ? `${count(Math.max(...entry.unregistered))} not registered` : "Not registered",
    "warning",
  );
  mark.title = `With ${lacking.map(({ label }) => label).join(", ")}`;
  return mark;
}

class FolderView {
  private readonly files = new Slot("scrolls");
  private readonly filter = searchBox("Find in this folder");

  constructor(
    private readonly visit: Visit,
    private readonly stage: Stage,
    private readonly folder: string,
  ) {
    visit.signal.addEventListener("abort", () => this.files.abort());
  }

  draw(): Child[] {
    const { stage, folder } = this;
    const makeTable = button(
      "Make a table from this folder",
      () => openTableMaker(this.visit, stage, folder),
      "primary",
    );
    const origin = h("span", "muted clipped", stage.url || "Internal stage");
    const uploads = stage.url ? h("span", "muted", "Only internal stages take uploads") : this.uploadControls();
    const tools = h("div", "bar strip", breadcrumbs(stage, folder), this.filter, uploads);
    return [heading(stage, origin, makeTable), tools, this.reload()];
  }

  private reload(): HTMLElement {
    return this.files.show(async (signal) => {
      const listing = await listFolder(this.visit.lake, this.stage, this.folder, signal);
      if (listing.total.files === 0) {
        const advice = this.stage.url
          ? `Nothing is under ${this.stage.url}${this.folder}.`
          : "Drop files here, or choose Upload.";
        return [emptyState("folder", "No files here", advice)];
      }
      const entries = new Slot("natural");
      this.filter.oninput = () =>
        entries.show(async () => this.entryTable(await listing.entries(this.filter.value), listing));
      entries.element.append(...this.entryTable(await listing.entries(this.filter.value), listing));
      return [...this.reminders(listing), entries.element];
    });
  }

  private reminders({ registries, total }: Listing): Child[] {
    return registries.map(({ label, refresh }, i) => {
      const waiting = total.unregistered[i] ?? 0;
      const register = async () => {
        const failure = (await (await this.visit.lake.act(refresh)).rows()).find((row) => row[1] === "REGISTER_FAILED");
        if (failure) report(`${failure[0] ?? ""} was not registered: ${failure[2] ?? ""}`);
        this.reload();
      };
      const text = `${plural(waiting, "file")} here ${waiting === 1 ? "is" : "are"} not registered with ${label} yet.`;
      return (
        waiting > 0 && h("div", "notice warning bar reminder", h("span", "grow", text), button("Register", register))
      );
    });
  }

  private entryTable(entries: Entry[], listing: Listing): Node[] {
    const rows = entries.slice(0, mostEntries).map((entry) => {
      const path = this.folder + entry.name;
      const isFolder = entry.name.endsWith("/");
      const opener = isFolder
        ? h("a", { href: linkTo("stages", this.stage, path) }, entry.name)
        : button(entry.name, () => openPreview(this.visit.lake, this.stage, path, entry.bytes), "link");
      const name = h("span", "bar", icon(isFolder ? "folder" : "file"), opener);
      return [
        name,
        registration(entry, listing),
        isFolder && count(entry.files),
        bytes(entry.bytes),
        toTheSecond(entry.modified),
      ];
    });
    const more =
      entries.length > mostEntries ? ` Only the first ${count(mostEntries)} names are listed; search for others.` : "";
    const total = `${plural(listing.total.files, "file")}, ${bytes(listing.total.bytes)} in all.${more}`;
    return [table(["Name", "", "Files#", "Size#", "Modified (UTC)#"], rows), h("p", "muted inset", total)];
  }

  private uploadControls(): HTMLElement {
    const picker = h("input", { type: "file", multiple: true, hidden: true });
    const subfolder = h("input", { placeholder: "Into a new folder", "aria-label": "Into a new folder", size: 14 });
    const send = (files?: FileList | null) => {
      const inner = subfolder.value
        .split("/")
        .map((part) => part.trim() && `${part.trim()}/`)
        .join("");
      this.uploadAll([...(files ?? [])], this.folder + inner).catch(report);
    };
    picker.onchange = () => {
      send(picker.files);
      picker.value = "";
    };
    const target = this.files.element;
    target.ondragover = (event) => {
      event.preventDefault();
      target.classList.add("dropping");
    };
    target.ondragleave = () => target.classList.remove("dropping");
    target.ondrop = (event) => {
      event.preventDefault();
      target.classList.remove("dropping");
      send(event.dataTransfer?.files);
    };
    return h(
      "span",
      "bar",
      picker,
      subfolder,
      button("Upload", () => picker.click()),
    );
  }

  private async uploadAll(files: File[], folder: string): Promise<void> {
    let sent = 0;
    try {
      for (const file of files) {
        toast(`Uploading ${file.name}…`);
        const put = (replace: boolean) => upload(this.visit.lake, this.stage, folder, file, replace);
        if ((await put(false)) || (confirm(`${file.name} is already there. Replace it?`) && (await put(true)))) sent++;
      }
      toast(`Uploaded ${plural(sent, "file")}.`);
    } finally {
      this.reload();
    }
  }
}

export async function stagesScreen(visit: Visit): Promise<Child[]> {
  return objectBrowser<Stage>(visit, {
    noun: "stage",
    icon: "folder",
    objects: await showInAccount(visit.lake, "STAGES"),
    kindOf: (stage) => /^\w+/.exec(stage.url)?.[0] ?? "internal",
    show: (stage) => new FolderView(visit, stage, visit.route.path).draw(),
    whenEmpty: {
      text: "A stage is a place for files: a bucket, a folder, or the lake itself.",
      example: "CREATE STAGE inbox DIRECTORY = (ENABLE = TRUE)",
    },
  });
}
