"""deltalake's side of a measurement: a fresh process that times itself, from opening the table to the last row."""

import importlib
import pickle
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.acero  # or it would be imported on the clock
import pyarrow.dataset
import pyarrow.fs

from bench.measure import Answer, python_on, unpickled_answer
from bench.peer import as_tarn_prints

AGGREGATES = (("id", "count"), ("quantity", "sum"), ("amount", "sum"), ("weight", "sum"), ("sold_at", "max"))
GROUPS = ("region", "category")
COLUMNS = (*GROUPS, *(column for column, _ in AGGREGATES))


@dataclass(frozen=True)
class Summary:
    """The one query, over a range of ids or over every row, in the forms that the engines take."""

    ids: range | None = None

    def ends(self) -> tuple[int, ...]:
        return () if self.ids is None else (self.ids.start, self.ids.stop)

    def rows_in(self, dataset: Any) -> pyarrow.Table:
        if self.ids is not None:
            id_ = pyarrow.dataset.field("id")
            dataset = dataset.filter((id_ >= self.ids.start) & (id_ < self.ids.stop))
        return dataset.to_table(columns=list(COLUMNS))

    def condition(self) -> str | None:
        return None if self.ids is None else f"id >= {self.ids.start} AND id < {self.ids.stop}"

    def sql(self, table: str) -> str:
        groups = ", ".join(GROUPS)
        aggregates = ", ".join(f"{function}({column})" for column, function in AGGREGATES)
        where = "" if self.ids is None else f"WHERE {self.condition()}"
        return f"SELECT {groups}, {aggregates} FROM {table} {where} GROUP BY {groups} ORDER BY {groups}"


@dataclass(frozen=True)
class Deltalake:
    threads: int

    def run(self, action: str, folder: Path, numbers: Iterable[int]) -> bytes:
        arguments = (action, folder, self.threads, *numbers)
        return python_on("delta", "bench.delta_peer", *arguments, TOKIO_WORKER_THREADS=self.threads)

    def checkpoint(self, folder: Path, versions: Iterable[int]) -> None:
        self.run("checkpoint", folder, versions)

    def answer(self, way: str, folder: Path, query: Summary) -> Answer:
        return unpickled_answer(self.run(way, folder, query.ends()))


def summarized(rows: pyarrow.Table) -> pyarrow.Table:
    return rows.group_by(list(GROUPS)).aggregate(list(AGGREGATES)).sort_by([(name, "ascending") for name in GROUPS])


def by_query_builder(deltalake: Any, folder: str, query: Summary) -> pyarrow.Table:
    builder = deltalake.QueryBuilder({"datafusion.execution.target_partitions": str(pyarrow.cpu_count())})
    return pyarrow.table(builder.register("t", deltalake.DeltaTable(folder)).execute(query.sql("t")).read_all())


def by_dataset(deltalake: Any, folder: str, query: Summary) -> pyarrow.Table:
    # The default file system calls back into Python for each read.
    files = pyarrow.fs.SubTreeFileSystem(folder, pyarrow.fs.LocalFileSystem())
    table = deltalake.DeltaTable(folder)
    dataset = table.to_pyarrow_dataset(filesystem=files, file_pruning_predicate=query.condition())
    return summarized(query.rows_in(dataset))


WAYS = {"QueryBuilder": by_query_builder, "PyArrow dataset": by_dataset}


def main(action: str, folder: str, threads: int, *numbers: int) -> None:
    deltalake = importlib.import_module("deltalake")  # only this process has it on its path

    if action == "checkpoint":
        for version in numbers:
            deltalake.DeltaTable(folder, version=version).create_checkpoint()
        return
    pyarrow.set_cpu_count(threads)
    start = time.perf_counter()
    rows = WAYS[action](deltalake, folder, Summary(range(*numbers) if numbers else None)).to_pylist()
    seconds = time.perf_counter() - start
    pickle.dump(Answer([tuple(map(as_tarn_prints, row.values())) for row in rows], seconds), sys.stdout.buffer)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:]))
