// Finds the statements of a script by the rules of src/sql/script.cpp: a semicolon within a block ends nothing.
import { isOneOf, tokenize, type Token } from "./tokens";

export interface Span {
  from: number;
  to: number;
}

class Blocks {
  private readonly open: ("declarations" | "block" | "case statement" | "case expression")[] = [];
  private previous?: Token;
  private definesRoutine = false;

  get isInside(): boolean {
    return this.open.some((open) => open !== "case expression");
  }

  pass(token: Token, next?: Token, afterNext?: Token): void {
    if (token.kind === "word" && !isOneOf(this.previous, ".", ":")) this.passWord(token, next, afterNext);
    if (token.text === ";") {
      this.definesRoutine = false;
      while (this.open.at(-1) === "case expression") this.open.pop();
    }
    this.previous = token;
  }

  private get atStartOfStep(): boolean {
    if (!this.previous || (this.definesRoutine && isOneOf(this.previous, "AS"))) return true;
    const followsStep = isOneOf(this.previous, ";", "DECLARE", "BEGIN", "THEN", "ELSE", "DO", "LOOP", "REPEAT");
    return this.isInside && this.open.at(-1) !== "case expression" && followsStep;
  }

  private passWord(token: Token, next?: Token, afterNext?: Token): void {
    const { open, previous } = this;
    if (isOneOf(token, "PROCEDURE", "FUNCTION", "TASK")) {
      this.definesRoutine ||=
        this.isInside || isOneOf(previous, "CREATE", "REPLACE", "ALTER", "SECURE", "TEMP", "TEMPORARY", "AS");
    } else if (isOneOf(token, "DECLARE") && this.atStartOfStep) {
      open.push("declarations");
    } else if (isOneOf(token, "BEGIN") && this.atStartOfStep && !beginsTransaction(next, afterNext)) {
      if (open.at(-1) === "declarations" && !isOneOf(previous, "AS")) open.pop();
      open.push("block");
    } else if (isOneOf(token, "CASE") && !isOneOf(previous, "END")) {
      open.push(this.atStartOfStep ? "case statement" : "case expression");
    } else if (isOneOf(token, "END") && (open.at(-1) === "case expression" || endsBlock(previous, next))) {
      open.pop();
    }
  }
}

function beginsTransaction(next?: Token, afterNext?: Token): boolean {
  return (
    !next || isOneOf(next, ";", "->>") || (isOneOf(next, "WORK", "TRANSACTION", "NAME") && !isOneOf(afterNext, ":"))
  );
}

function endsBlock(previous?: Token, next?: Token): boolean {
  if (isOneOf(next, "IF", "FOR", "WHILE", "LOOP", "REPEAT")) return false;
  const lacksSemicolon = isOneOf(next, ";") && (previous?.kind === "number" || previous?.kind === "string");
  return isOneOf(previous, ";", "BEGIN") || lacksSemicolon;
}

/** The spans leave out the semicolons. */
export function splitScript(script: string): Span[] {
  const tokens = tokenize(script);
  const spans: Span[] = [];
  let current: Span | undefined;
  let blocks = new Blocks();
  tokens.forEach((token, i) => {
    if (token.text === ";" && !blocks.isInside) {
      current = undefined;
      blocks = new Blocks();
      return;
    }
    if (!current) spans.push((current = { from: token.from, to: token.to }));
    current.to = token.to;
    blocks.pass(token, tokens[i + 1], tokens[i + 2]);
  });
  return spans;
}

/** Between two statements it is the one before, unless the next begins on this line. */
export function statementAt(script: string, position: number): Span | undefined {
  const spans = splitScript(script);
  const next = spans.find((span) => span.from > position);
  const last = spans.findLast((span) => span.from <= position);
  const isOnLineOf = (from: number, to: number) => !script.slice(from, to).includes("\n");
  if (last && isOnLineOf(last.to, position)) return last;
  return next && isOnLineOf(position, next.from) ? next : (last ?? next);
}
