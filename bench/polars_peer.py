"""Polars's side of a measurement: a fresh process that times itself, from naming the files to the last row."""

import decimal  # noqa: F401  (or it would be imported on the clock)
import importlib
import pickle
import sys
import time
from typing import Any

from bench.measure import Answer, pinned_version, python_on, unpickled_answer
from bench.peer import as_tarn_prints
from bench.readings import COLUMNS, JSON, Readings

NAME = f"Polars {pinned_version('polars')}"


def answer(table: Readings, query: str, threads: int) -> Answer:
    return unpickled_answer(python_on("polars", "bench.polars_peer", table.glob(), query, POLARS_MAX_THREADS=threads))


def scan(polars: Any, glob: str, query: str) -> Any:
    numbers = {"BIGINT": polars.Int64, "DECIMAL(12,2)": polars.Decimal(12, 2)}
    schema = {name: numbers.get(declared, polars.String) for name, _, declared in COLUMNS}
    if glob.endswith(JSON):
        # It cannot read a JSON number as a decimal.
        rows = polars.scan_ndjson(glob, schema=schema | {"spend": polars.Float64}).cast({"spend": schema["spend"]})
    else:
        rows = polars.scan_csv(glob, schema=schema)
    # Text with a given format is twice as fast as a date or a time in the schema.
    times = {
        "report_date": polars.col("report_date").str.to_date("%Y-%m-%d"),
        "report_time": polars.col("report_time").str.to_time("%H:%M:%S"),
        "updated_at": polars.col("updated_at").str.to_datetime("%Y-%m-%d %H:%M:%S"),
    }
    used = [conversion for name, conversion in times.items() if name in query]
    return rows.with_columns(used) if used else rows


def main(glob: str, query: str) -> None:
    polars = importlib.import_module("polars")  # only this process has it on its path
    start = time.perf_counter()
    plan = polars.SQLContext(t=scan(polars, glob, query)).execute(query.format(table="t"))
    rows = plan.collect(engine="streaming").rows()
    seconds = time.perf_counter() - start
    pickle.dump(Answer([tuple(map(as_tarn_prints, row)) for row in rows], seconds), sys.stdout.buffer)


if __name__ == "__main__":
    main(*sys.argv[1:])
