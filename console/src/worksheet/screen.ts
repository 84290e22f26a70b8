// The editor, and the running of its statements one by one.
import type { EditorView } from "@codemirror/view";
import { SqlError } from "../client/http";
import type { Lake } from "../client/lake";
import type { Result } from "../client/result";
import { splitScript, statementAt, type Span } from "../sql/script";
import { tokenize } from "../sql/tokens";
import { fill, h, type Child } from "../ui/dom";
import { duration, shorten } from "../ui/format";
import { button, emptyState, errorBox, field } from "../ui/widgets";
import { Completer } from "./completion";
import { clearError, createEditor, markError } from "./editor";
import { resultView } from "./result_view";

const modifier = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";
const cancelledCode = "000604";

function keyHints(): HTMLElement {
  const hints = {
    [`${modifier} Enter`]: "Run the statement at the cursor, or the selection",
    [`${modifier} Shift Enter`]: "Run all",
    "Ctrl Space": "Complete a name",
    Esc: "Cancel",
  };
  return h(
    "dl",
    "hints",
    ...Object.entries(hints).flatMap(([keys, text]) => [h("dt", {}, h("kbd", {}, keys)), h("dd", {}, text)]),
  );
}

export class Worksheet {
  readonly element: HTMLElement;
  private readonly editor: EditorView;
  private readonly output = h("section", { class: "slot", "aria-label": "Result" });
  private readonly runButton = button("Run", () => this.run(this.chosenStatements()), "primary");
  private readonly runAllButton = button("Run all", () => this.run(splitScript(this.text)));
  private readonly cancelButton = button("Cancel", () => this.running?.abort(), "danger");
  private readonly progress = h("span", "muted grow");
  private readonly chooser = h("span");
  private running?: AbortController;

  constructor(private readonly lake: Lake) {
    const draftKey = `tarn.worksheet.${lake.user}`;
    const press = (target: HTMLButtonElement) => () => {
      target.click();
      return true;
    };
    this.editor = createEditor({
      text: sessionStorage.getItem(draftKey) ?? "",
      complete: new Completer(lake).source,
      onChange: (text) => sessionStorage.setItem(draftKey, text),
      keys: [
        { key: "Mod-Enter", run: press(this.runButton), shift: press(this.runAllButton) },
        { key: "Escape", run: () => this.running !== undefined && press(this.cancelButton)() },
      ],
    });
    const controls = h(
      "div",
      "bar strip",
      this.runButton,
      this.runAllButton,
      this.cancelButton,
      this.progress,
      this.chooser,
    );
    this.element = h("div", "slot", controls, h("div", "editor", this.editor.dom), this.output);
    this.output.append(emptyState("worksheet", "Results appear here", keyHints()));
    this.setRunning(undefined);
  }

  focus(): void {
    this.editor.focus();
  }

  dispose(): void {
    this.editor.destroy();
  }

  append(sql: string): void {
    const kept = this.text.trimEnd();
    const last = tokenize(kept).at(-1);
    const closing = last && last.text !== ";" ? [{ from: last.to, insert: ";" }] : [];
    const script = sql.replace(/;?\s*$/, ";");
    this.editor.dispatch({
      changes: [...closing, { from: kept.length, to: this.text.length, insert: (kept && "\n\n") + script }],
    });
    // Several statements are selected, so that Run takes them all.
    const head = this.text.length;
    const anchor = splitScript(script).length > 1 ? head - this.editor.state.toText(script).length : head;
    this.editor.dispatch({ selection: { anchor, head }, scrollIntoView: true });
  }

  private get text(): string {
    return this.editor.state.doc.toString();
  }

  private chosenStatements(): Span[] {
    const { from, to } = this.editor.state.selection.main;
    if (from < to)
      return splitScript(this.text.slice(from, to)).map((span) => ({ from: from + span.from, to: from + span.to }));
    const statement = statementAt(this.text, from);
    return statement ? [statement] : [];
  }

  private setRunning(running: AbortController | undefined): void {
    this.running = running;
    this.runButton.disabled = this.runAllButton.disabled = running !== undefined;
    this.cancelButton.hidden = !running;
    this.output.ariaBusy = running ? "true" : null;
    this.progress.textContent = "";
  }

  private async run(statements: Span[]): Promise<void> {
    this.focus();
    if (statements.length === 0) return;
    const script = this.text;
    const running = new AbortController();
    const outcomes: { sql: string; view: () => Child[] }[] = [];
    const start = performance.now();
    clearError(this.editor);
    this.setRunning(running);
    const ticker = setInterval(() => {
      const step = statements.length > 1 ? ` ${outcomes.length + 1} of ${statements.length}` : "";
      this.progress.textContent = `Running${step} · ${duration(performance.now() - start)}`;
    }, 100);
    for (const statement of statements) {
      const sql = script.slice(statement.from, statement.to);
      try {
        const [result, milliseconds] = await this.timed(sql, running.signal);
        outcomes.push({ sql, view: () => resultView(this.lake, result, milliseconds) });
      } catch (error) {
        const box = this.explain(error, running.signal, this.text === script ? statement : undefined);
        outcomes.push({ sql, view: () => [h("div", "inset", box)] });
        break;
      }
    }
    clearInterval(ticker);
    this.setRunning(undefined);
    this.present(outcomes);
  }

  private async timed(sql: string, signal: AbortSignal): Promise<[Result, number]> {
    const start = performance.now();
    const result = await this.lake.run(sql, signal);
    if (result.reply.stageInfo)
      throw new Error("PUT and GET cannot reach your disk from a browser. Use the Stages screen.");
    return [result, performance.now() - start];
  }

  /** `statement` is undefined if the text has been edited since. */
  private explain(error: unknown, signal: AbortSignal, statement?: Span): HTMLElement {
    if (signal.aborted && (error === signal.reason || (error instanceof SqlError && error.code === cancelledCode))) {
      return h("div", { class: "notice", role: "status" }, "Cancelled.");
    }
    if (!(error instanceof SqlError) || !statement) return errorBox(error);
    // That position is within the statement, not the worksheet.
    const message = error.message.replace(/ \(line \d+ at position \d+\)$/, "");
    return errorBox(`Error ${error.code} on line ${markError(this.editor, statement, error, message)}\n${message}`);
  }

  private present(outcomes: { sql: string; view: () => Child[] }[]): void {
    const menu = h("select", {}, ...outcomes.map(({ sql }, i) => h("option", {}, `${i + 1}. ${shorten(sql, 60)}`)));
    const show = () => fill(this.output, ...(outcomes[menu.selectedIndex]?.view() ?? []));
    menu.selectedIndex = outcomes.length - 1;
    menu.onchange = show;
    fill(this.chooser, outcomes.length > 1 && field("Result of", menu));
    show();
  }
}
