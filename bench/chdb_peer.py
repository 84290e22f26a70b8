"""chDB's side of a measurement: a fresh process that times itself, from sending the query to the last row."""

import importlib
import json
import pickle
import sys
import time
from decimal import Decimal

from bench.measure import Answer, pinned_version, python_on, unpickled_answer
from bench.readings import COLUMNS, JSON, Readings, quote

NAME = f"chDB {pinned_version('chdb')}"
TYPES = {
    "VARCHAR": "String",
    "DATE": "Date",
    "TIME": "Time",
    "BIGINT": "Int64",
    "DECIMAL(12,2)": "Decimal(12,2)",
    "TIMESTAMP": "DateTime('UTC')",
}
# An empty number is read as 0, which adds up the same and is faster than Nullable.
STRUCTURE = ", ".join(f"{name} {TYPES[declared]}" for name, _, declared in COLUMNS)


def answer(table: Readings, query: str, threads: int) -> Answer:
    file_format = "JSONEachRow" if table.file_name == JSON else "CSVWithNames"
    source = f"file({quote(table.glob())}, {file_format}, {quote(STRUCTURE)})"
    # With many files, it is faster to give each thread a file of its own.
    settings = (
        f"max_threads = {threads}, max_parsing_threads = {threads}, input_format_parallel_parsing = {table.days == 1}, "
        "storage_file_read_method = 'pread', date_time_input_format = 'basic', date_time_output_format = 'iso'"
    )
    return unpickled_answer(python_on("chdb", "bench.chdb_peer", f"{query.format(table=source)} SETTINGS {settings}"))


def main(query: str) -> None:
    connection = importlib.import_module("chdb").connect(":memory:")  # only this process has it on its path
    start = time.perf_counter()
    lines = connection.query(query, "JSONCompactEachRow").bytes()
    seconds = time.perf_counter() - start
    rows = (json.loads(line.replace(b'Z"', b'"'), parse_float=Decimal) for line in lines.splitlines())
    pickle.dump(Answer(list(map(tuple, rows)), seconds), sys.stdout.buffer)


if __name__ == "__main__":
    main(sys.argv[1])
