// CodeMirror, set up for Tarn's SQL. Its colours are in styles/editor.css.
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  insertBracket,
  type CompletionSource,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { keywordCompletionSource, SQLDialect } from "@codemirror/lang-sql";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import {
  EditorView,
  highlightActiveLineGutter,
  keymap,
  lineNumbers,
  placeholder,
  type KeyBinding,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { SqlError } from "../client/http";
import { reservedWords } from "../sql/quote";
import type { Span } from "../sql/script";
import { tokenize } from "../sql/tokens";

const otherKeywords = `add after asc begin call commit copy declare desc describe directory end exclude execute explain external
  file_format function iceberg if limit list location matched materialized merge offset outer over partition pattern pipe
  procedure refresh replace resume return role rollback schedule show stage stream suspend task truncate url use warehouse`;

const dialect = SQLDialect.define({
  keywords: [...reservedWords, ...otherKeywords.split(/\s+/)].join(" ").toLowerCase(),
  types:
    "array binary boolean date float int number object string time timestamp timestamp_ltz timestamp_ntz timestamp_tz varchar variant",
  backslashEscapes: true,
  doubleDollarQuotedStrings: true,
  slashComments: true,
});

// Left to itself, Chromium would carry the colour of the replaced text over in a style attribute, which the content
// security policy forbids.
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    if (inputType !== "insertText" || !data || state.selection.main.empty) return false;
    const typed = { userEvent: "input.type", scrollIntoView: true };
    view.dispatch(insertBracket(state, data) ?? state.update(state.replaceSelection(data), typed));
    return true;
  },
});

interface EditorOptions {
  text: string;
  keys: KeyBinding[];
  complete: CompletionSource;
  onChange: (text: string) => void;
}

export function createEditor({ text, keys, complete, onChange }: EditorOptions): EditorView {
  return new EditorView({
    doc: text,
    extensions: [
      EditorView.cspNonce.of(document.querySelector<HTMLElement>("link[rel=stylesheet]")?.nonce ?? ""),
      EditorView.contentAttributes.of({ "aria-label": "SQL" }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) onChange(update.state.doc.toString());
      }),
      keymap.of([
        ...keys,
        { key: "Tab", run: acceptCompletion },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      dialect,
      syntaxHighlighting(classHighlighter),
      autocompletion({ override: [complete, keywordCompletionSource(dialect, true)], icons: false }),
      lineNumbers(),
      highlightActiveLineGutter(),
      history(),
      bracketMatching(),
      closeBrackets(),
      typeOverSelection,
      placeholder("SELECT …"),
    ],
  });
}

export function clearError(editor: EditorView): void {
  editor.dispatch(setDiagnostics(editor.state, []));
}

/** The token that the server points at, or else the whole statement. */
function placeOf(error: SqlError, sql: string): Span {
  if (!error.position) return { from: 0, to: sql.length };
  const lines = sql.split("\n").slice(0, error.position.line);
  // The server counts code points.
  const start = Array.from(lines.pop() ?? "")
    .slice(0, error.position.column)
    .join("");
  const offset = [...lines, start].join("\n").length;
  const tokens = tokenize(sql);
  const token = tokens.find(({ to }) => to > offset) ?? tokens.at(-1);
  return token ?? { from: 0, to: sql.length };
}

/** Returns the line of the worksheet that is marked. */
export function markError(editor: EditorView, statement: Span, error: SqlError, message: string): number {
  const place = placeOf(error, editor.state.sliceDoc(statement.from, statement.to));
  const [from, to] = [statement.from + place.from, statement.from + place.to];
  editor.dispatch(setDiagnostics(editor.state, [{ from, to, severity: "error", message }]), {
    effects: EditorView.scrollIntoView(from, { yMargin: 30 }),
  });
  return editor.state.doc.lineAt(from).number;
}
