// What runs in tarn-js around the user's code: the conversion of values (see values.h), and the `snowflake` object.
(function serve(receive, send, compile) {
  "use strict";
  const { stringify } = JSON;
  const { now } = Date;
  const BATCH_CHARACTERS = 1 << 20;
  const BATCH_MILLISECONDS = 200;

  class SfDate extends Date {
    #parts;
    constructor(parts) {
      super(parts[1] * 1000 + Math.floor(parts[2] / 1e6));
      this.#parts = parts;
    }
    getEpochSeconds() {
      return Math.floor(this.getTime() / 1000);
    }
    getNanoSeconds() {
      return this.getUTCMilliseconds() * 1e6 + (this.#parts[2] % 1e6);
    }
    getScale() {
      return this.#parts[3];
    }
    getTimezone() {
      return this.#parts[4];
    }
  }

  // Only a ResultSet gives an SfDate.
  function decode(tagged, isArgument) {
    if (typeof tagged !== "object" || tagged === null) return tagged;
    switch (tagged[0]) {
      case "n":
        return Number(tagged[1]);
      case "b":
        return Uint8Array.from(tagged[1].match(/../g) ?? [], (pair) => parseInt(pair, 16));
      case "t":
        return isArgument ? new Date(new SfDate(tagged)) : new SfDate(tagged);
      case "a":
        return tagged.slice(1).map((element) => decode(element, isArgument));
      case "o": {
        const members = [];
        for (let i = 1; i < tagged.length; i += 2) members.push([tagged[i], decode(tagged[i + 1], isArgument)]);
        return Object.fromEntries(members);
      }
      default:
        return undefined;
    }
  }

  function encode(value) {
    if (value === null || typeof value === "boolean") return value;
    if (typeof value === "string") return value.toWellFormed();
    if (Number.isFinite(value)) return value;
    if (typeof value === "number" || typeof value === "bigint") return ["n", String(value)];
    if (typeof value !== "object") return ["u"];
    if (value instanceof Date) {
      if (Number.isNaN(value.getTime())) throw new RangeError("Invalid Date");
      const nanos = value instanceof SfDate ? value.getNanoSeconds() : value.getUTCMilliseconds() * 1e6;
      return ["t", Math.floor(value.getTime() / 1000), nanos];
    }
    if (value instanceof Uint8Array) return ["b", Array.from(value, (b) => b.toString(16).padStart(2, "0")).join("")];
    if (Array.isArray(value)) return ["a"].concat(Array.from(value, encode));
    const tagged = ["o"];
    for (const key of Object.keys(value)) tagged.push(key.toWellFormed(), encode(value[key]));
    return tagged;
  }

  function ask(request) {
    send(stringify(request));
    const reply = receive();
    if (!reply.error) return reply;
    const error = Object.assign(new Error(), reply.error);
    error.stackTraceTxt = `At Statement.execute, line ${lineOf(error)}`;
    throw error;
  }

  function columnIndex(result, column) {
    const index = typeof column === "string" ? result.columns.findIndex(({ name }) => name === column) : column - 1;
    if (!result.columns[index]) throw new Error(`Given column name/index does not exist: ${column}`);
    return index;
  }

  // What a Statement and its ResultSet both tell.
  class Described {
    #result;
    constructor(result) {
      this.#result = result;
    }
    #column(column) {
      return this.#result().columns[columnIndex(this.#result(), column)];
    }
    getColumnCount = () => this.#result().columns.length;
    getColumnName = (column) => this.#column(column).name;
    getColumnScale = (column) => this.#column(column).scale;
    getColumnSqlType = (column) => this.#column(column).type;
    getColumnType = (column) => this.#column(column).jsType;
    getRowCount = () => this.#result().rowCount;
    getQueryId = () => this.#result().queryId;
    getNumRowsAffected = () => this.#result().affected;
    getNumRowsInserted = () => this.#result().inserted;
    getNumRowsUpdated = () => this.#result().updated;
    getNumRowsDeleted = () => this.#result().deleted;
    getNumDuplicateRowsUpdated = () => this.#result().duplicates;
    isColumnNullable = (column) => this.#column(column) !== undefined;
    isColumnText = (column) => this.#column(column).type === "VARCHAR";
    isColumnNumber = (column) => this.#column(column).jsType === "number";
    isColumnTimestamp = (column) => this.#column(column).type.startsWith("TIMESTAMP");
    isColumnArray = (column) => this.#column(column).type === "ARRAY";
    isColumnBinary = (column) => this.#column(column).type === "BINARY";
    isColumnBoolean = (column) => this.#column(column).type === "BOOLEAN";
    isColumnDate = (column) => this.#column(column).type === "DATE";
    isColumnObject = (column) => this.#column(column).type === "OBJECT";
    isColumnTime = (column) => this.#column(column).type === "TIME";
    isColumnVariant = (column) => this.#column(column).type === "VARIANT";
  }

  class ResultSet extends Described {
    #result;
    #page;
    #position = -1;
    constructor(result) {
      super(() => result);
      this.#result = this.#page = result;
      for (const { name } of result.columns) {
        if (!(name in this)) Object.defineProperty(this, name, { get: () => this.getColumnValue(name) });
      }
    }
    next() {
      if (++this.#position === this.#page.rows.length && this.#page.hasMore) {
        this.#page = ask({ fetch: this.#result.queryId });
        this.#position = 0;
      }
      return this.#position < this.#page.rows.length;
    }
    #cell(column) {
      const row = this.#page.rows[this.#position];
      if (!row) throw new Error("ResultSet is empty or not prepared, call next() first.");
      return row[columnIndex(this.#result, column)];
    }
    getColumnValue(column) {
      return decode(this.#cell(column)) ?? null;
    }
    getColumnValueAsString(column) {
      const cell = this.#cell(column);
      const value = decode(cell);
      if (value === undefined) return null;
      if (this.getColumnType(column) === "json") return stringify(value);
      if (!Array.isArray(cell)) return String(cell);
      return cell[0] === "b" ? cell[1].toUpperCase() : cell.at(-1);
    }
  }

  class Statement extends Described {
    #request;
    #keep;
    constructor(command) {
      let result;
      super(() => {
        if (!result) throw new Error("Statement is not executed yet.");
        return result;
      });
      if (typeof command?.sqlText !== "string" || command.sqlText.trim() === "")
        throw new Error("The statement needs a sqlText that is not empty.");
      this.#request = { execute: encode(command.sqlText), binds: Array.from(command.binds ?? [], encodeBind) };
      this.#keep = (latest) => (result = latest);
    }
    execute() {
      return new ResultSet(this.#keep(ask(this.#request)));
    }
    getSqlText() {
      return this.#request.execute;
    }
  }

  function encodeBind(value, index) {
    const tagged = encode(value);
    if (Array.isArray(tagged) && ["a", "o", "u"].includes(tagged[0]))
      throw new Error(`Invalid binds argument[${index}]: bind a string, number, boolean, date or null.`);
    return tagged;
  }

  // Tarn has no event table, so these only check their arguments.
  const telemetry = {
    log(level) {
      if (!/^(off|trace|debug|info|warn|error|fatal)$/i.test(level)) throw new Error(`Invalid log level: ${level}`);
    },
    addEvent(name, ...rest) {
      if (typeof name !== "string" || rest.length > 1) throw new Error("addEvent takes a name and its attributes.");
    },
    setSpanAttribute(key, ...rest) {
      if (typeof key !== "string" || rest.length !== 1) throw new Error("setSpanAttribute takes a key and a value.");
    },
  };

  function lineOf(error) {
    const place = /\bbody:(\d+)/.exec(error?.stack ?? "");
    return place ? Number(place[1]) : null;
  }

  function failureOf(error) {
    return { message: encode(textOf(error)), line: lineOf(error) };
  }

  function textOf(error) {
    // QuickJS throws null when it has no memory left for an error.
    if (error === null) return "out of memory, or null was thrown";
    try {
      if (error?.stackTraceTxt) return String(error.message);
      return typeof error === "object" && !(error instanceof Error) ? stringify(error) : String(error);
    } catch {
      return "a value that has no text was thrown";
    }
  }

  function serveCalls(routine) {
    const statements = {
      createStatement: (command) => new Statement(command),
      execute: (command) => new Statement(command).execute(),
    };
    globalThis.snowflake = routine.isProcedure ? { ...telemetry, ...statements } : telemetry;
    globalThis.SfDate = SfDate;
    // A body may call itself by its name. No reserved word has a capital.
    const name = /^(?=.*[A-Z])[A-Za-z_$][\w$]*$/.test(routine.name) ? routine.name : "";
    // On one line, so that line numbers are those of the body.
    const run = compile(`(function ${name}(${routine.parameters.join(", ")}) { ${routine.body}\n})`);
    const convert = { VARCHAR: String, FLOAT: Number, BOOLEAN: Boolean }[routine.result];
    const isVariant = routine.result === "VARIANT";
    let [calls, next] = [[], 0];
    for (let results = []; ; ) {
      send(`{"results":[${results.join()}]}`);
      const more = receive();
      if (more.length > 0) [calls, next] = [more, 0];
      results = [];
      // In parts, since each reply starts the time limit again.
      for (let size = 0, end = now() + BATCH_MILLISECONDS; next < calls.length && size < BATCH_CHARACTERS; ) {
        const values = calls[next++];
        for (let i = 0; i < values.length; ++i) values[i] = decode(values[i], true);
        const value = run.apply(undefined, values);
        const isNull = value === undefined || (value === null && !isVariant);
        const tagged = encode(isNull ? undefined : convert ? convert(value) : value);
        const text = typeof tagged === "number" ? `${tagged}` : stringify(tagged);
        results.push(text);
        size += text.length;
        if (now() > end) break;
      }
    }
  }

  try {
    serveCalls(receive());
  } catch (error) {
    send(stringify({ failure: failureOf(error) }));
  }
});
