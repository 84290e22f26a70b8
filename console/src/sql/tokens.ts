// Cuts SQL where src/sql/lexer.cpp does, as far as finding statements and names needs.

export interface Token {
  kind: "word" | "name" | "string" | "number" | "other";
  text: string;
  from: number;
  to: number;
}

const pattern = new RegExp(
  [
    /(?<skipped>\s+|(?:--|\/\/)[^\r\n]*|\/\*[^]*?\*\/)/,
    /(?<string>'(?:[^'\\]+|\\[^]?|'')*'?|\$\$[^]*?(?:\$\$|$))/,
    /(?<name>"(?:[^"]+|"")*"?)/,
    /file:\/\/[^\s;]*|@(?:"[^"]*"|[^\s,();/])*[^\s,();]*|\/\*[^]*|->>/,
    /(?<word>[a-z_][\w$]*)/,
    /(?<number>\d+(?:\.\d*)?)/,
    /[^]/,
  ]
    .map((part) => part.source)
    .join("|"),
  "giu",
);

const kinds = ["word", "name", "string", "number"] as const;

export function tokenize(sql: string): Token[] {
  const tokens: Token[] = [];
  for (const { 0: text, index: from, groups } of sql.matchAll(pattern)) {
    if (groups?.skipped) continue;
    tokens.push({ kind: kinds.find((kind) => groups?.[kind]) ?? "other", text, from, to: from + text.length });
  }
  return tokens;
}

export function isOneOf(token: Token | undefined, ...spellings: string[]): boolean {
  return token !== undefined && spellings.includes(token.text.toUpperCase());
}
