// Shows a staged file. The type of what the browser renders comes from this module, never from the file.
import type { Lake } from "../client/lake";
import type { ObjectName } from "../sql/quote";
import { h, saveFile, type Child } from "../ui/dom";
import { bytes } from "../ui/format";
import { badge, button, emptyState, errorBox, openDialog, Slot } from "../ui/widgets";
import { propose, sampleGrid } from "./proposal";
import { download } from "./transfer";

const imageTypes = new Map([
  ...["png", "gif", "jpeg", "webp", "avif", "bmp"].map((name) => [name, `image/${name}`] as const),
  ["jpg", "image/jpeg"],
]);
const tabular = /\.(csv|tsv|psv|json|jsonl|ndjson|parquet|avro|orc)(\.(gz|bz2|zst|br|deflate))?$|\.(gz|bz2|zst)$/i;
const mostFetchedBytes = 50_000_000;
const mostTextBytes = 100_000;

function blobUrl(blob: Blob, type: string, signal: AbortSignal): string {
  const url = URL.createObjectURL(new Blob([blob], { type }));
  signal.addEventListener("abort", () => URL.revokeObjectURL(url));
  return url;
}

function picture(src: string, alt: string): HTMLElement {
  const image = h("img", { src, alt });
  image.onerror = () => image.replaceWith(errorBox("This file is not an image that the browser can read."));
  return h("div", "picture", image);
}

async function render(blob: Blob, path: string, signal: AbortSignal): Promise<Child> {
  const extension = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  const imageType = imageTypes.get(extension);
  if (imageType) return picture(blobUrl(blob, imageType, signal), path);
  // Opened in a tab of its own, a blob would be a page of this origin; a data URL is not.
  if (extension === "svg") return picture(`data:image/svg+xml,${encodeURIComponent(await blob.text())}`, path);
  if (extension === "pdf") return h("iframe", { src: blobUrl(blob, "application/pdf", signal), title: path });
  const text = await blob.slice(0, mostTextBytes).text();
  if (text.includes("\0"))
    return emptyState("file", "No preview", "This file is neither a table, a picture, a PDF nor text.");
  return h("pre", "code file-text", text, blob.size > mostTextBytes && "\n…");
}

export function openPreview(lake: Lake, stage: ObjectName, path: string, size: number): void {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const summary = (...details: Child[]) =>
    h(
      "div",
      "bar strip",
      h("span", "muted", bytes(size)),
      h("span", "bar grow", ...details),
      button("Download", async () => saveFile(name, [await download(lake, stage, path)])),
    );
  const asTable = async (signal: AbortSignal) => {
    const proposal = await propose(lake, stage, path, signal);
    const doubts = proposal.doubts && h("div", "inset", h("div", "notice warning", proposal.doubts));
    return [summary(badge(proposal.kind), h("span", "muted", "The first rows")), doubts, sampleGrid(proposal)];
  };
  const asFile = async (signal: AbortSignal) =>
    size > mostFetchedBytes
      ? emptyState("file", "Too large to preview", `The limit is ${bytes(mostFetchedBytes)}.`)
      : render(await download(lake, stage, path), path, signal);
  const content = new Slot();
  content.show(async (signal) => {
    if (!tabular.test(path)) return [summary(), await asFile(signal)];
    return asTable(signal).catch(async (error: unknown) => [
      summary(),
      h("div", "inset", errorBox(error)),
      await asFile(signal),
    ]);
  });
  openDialog(name, content);
}
