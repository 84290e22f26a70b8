"""pyiceberg's side of a measurement: a fresh process that times itself, from opening the table to the last row."""

import importlib
import pickle
import sys
import time
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.dataset

from bench.delta_peer import COLUMNS, Summary, summarized
from bench.measure import Answer, python_on, unpickled_answer
from bench.peer import as_tarn_prints

LAZY_MODULES = ("io.pyarrow", "serializers", "avro.decoder_fast")  # or they would be imported on the clock


def run_with_pyiceberg(module: str, threads: int, *arguments: object) -> bytes:
    return python_on("iceberg", module, *arguments, PYICEBERG_MAX_WORKERS=threads)


def answer(way: str, metadata: Path, threads: int, query: Summary) -> Answer:
    return unpickled_answer(run_with_pyiceberg("bench.iceberg_peer", threads, way, metadata, threads, *query.ends()))


def by_scan(scan: Any, _: Summary) -> pyarrow.Table:
    return scan.to_arrow()


def by_dataset(scan: Any, query: Summary) -> pyarrow.Table:
    """Right only for a table without delete files or column changes, as this one is."""
    dataset = pyarrow.dataset.dataset([task.file.file_path.removeprefix("file://") for task in scan.plan_files()])
    return query.rows_in(dataset)


WAYS = {"to_arrow": by_scan, "PyArrow dataset": by_dataset}


def main(way: str, metadata: str, threads: int, *ends: int) -> None:
    tables = importlib.import_module("pyiceberg.table")  # only this process has it on its path
    for name in LAZY_MODULES:
        importlib.import_module(f"pyiceberg.{name}")
    pyarrow.set_cpu_count(threads)
    query = Summary(range(*ends) if ends else None)

    start = time.perf_counter()
    scan = tables.StaticTable.from_metadata(metadata).scan(query.condition() or "true", COLUMNS)
    rows = summarized(WAYS[way](scan, query)).to_pylist()
    seconds = time.perf_counter() - start
    pickle.dump(Answer([tuple(map(as_tarn_prints, row.values())) for row in rows], seconds), sys.stdout.buffer)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:]))
