"""The sales table: a Delta table with a long history. Its log follows the protocol, and deltalake checkpoints it."""

import datetime
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.compute as pc
import pyarrow.parquet

from bench.context import Context
from bench.delta_peer import Deltalake

type Action = dict[str, Any]

GENERATION = 1  # raise it when the generator changes, so that cached files are not reused
REGIONS = 10  # a commit adds a file to each
ROWS_PER_FILE = 1000
ROWS_PER_COMMIT = REGIONS * ROWS_PER_FILE
CHECKPOINT_INTERVAL = 100  # deltalake's default
FIRST_SECOND = 1_704_067_200
LOG = "_delta_log"
COLUMNS = {
    "id": "long",
    "customer": "string",
    "category": "string",
    "sold_at": "timestamp_ntz",
    "quantity": "integer",
    "amount": "decimal(12,2)",
    "weight": "double",
    "region": "string",
}
FIRST_ACTIONS: list[Action] = [
    {
        "protocol": {
            "minReaderVersion": 3,
            "minWriterVersion": 7,
            "readerFeatures": ["timestampNtz"],
            "writerFeatures": ["timestampNtz"],
        }
    },
    {
        "metaData": {
            "id": "00000000-0000-4000-8000-000000000000",
            "format": {"provider": "parquet", "options": {}},
            "schemaString": json.dumps(
                {
                    "type": "struct",
                    "fields": [
                        {"name": name, "type": type_, "nullable": True, "metadata": {}}
                        for name, type_ in COLUMNS.items()
                    ],
                }
            ),
            "partitionColumns": ["region"],
            "configuration": {},
            "createdTime": FIRST_SECOND * 1000,
        }
    },
]


def batch_rows(batch: int) -> pyarrow.Table:
    def below(limit: int, seed: int) -> pyarrow.Array:
        fractions = pc.random(ROWS_PER_COMMIT, initializer=batch * len(COLUMNS) + seed)
        return pc.floor(pc.multiply(fractions, limit)).cast("int32")

    def labels(prefix: str, numbers: pyarrow.Array) -> pyarrow.Array:
        return pc.binary_join_element_wise(prefix, numbers.cast("string"), " ")

    ids = pyarrow.array(range(batch * ROWS_PER_COMMIT, (batch + 1) * ROWS_PER_COMMIT))
    cents = below(1_000_000, 0).cast(pyarrow.decimal128(12, 0))
    return pyarrow.table(
        {
            "id": ids,
            "customer": labels("customer", below(100_000, 1)),
            "category": labels("category", below(20, 2)),
            "sold_at": pc.add(ids, FIRST_SECOND).cast("timestamp[s]").cast("timestamp[us]"),
            "quantity": below(50, 3),
            "amount": pc.multiply(cents, Decimal("0.01")).cast(pyarrow.decimal128(12, 2)),
            "weight": pc.divide(below(8000, 4), 8.0),  # eighths add up exactly, in any order
        }
    )


def statistics(rows: pyarrow.Table) -> str:
    def spell(value: Decimal | datetime.datetime) -> float | str:
        return float(value) if isinstance(value, Decimal) else value.isoformat(timespec="milliseconds")

    ranges = {name: pc.min_max(rows[name]).as_py() for name in rows.column_names}
    facts = {
        "numRecords": rows.num_rows,
        "minValues": {name: ends["min"] for name, ends in ranges.items()},
        "maxValues": {name: ends["max"] for name, ends in ranges.items()},
        "nullCount": dict.fromkeys(ranges, 0),
    }
    return json.dumps(facts, default=spell, separators=(",", ":"))


def commit_name(version: int) -> str:
    return f"{version:020}.json"


def write_commit(log: Path, version: int, adds: Iterable[Action]) -> None:
    info = {"timestamp": (FIRST_SECOND + version) * 1000, "operation": "WRITE", "operationParameters": {}}
    actions = [{"commitInfo": info}, *(FIRST_ACTIONS if version == 0 else []), *({"add": add} for add in adds)]
    log.mkdir(parents=True, exist_ok=True)
    (log / commit_name(version)).write_text("".join(json.dumps(action) + "\n" for action in actions))


@dataclass(frozen=True)
class Sales:
    folder: Path
    commits: int

    def write_batch(self, batch: int) -> list[Action]:
        """Writes a file for each region, and gives the actions that would add them."""
        rows, adds = batch_rows(batch), []
        for region in range(REGIONS):
            part = rows.take(list(range(region, ROWS_PER_COMMIT, REGIONS)))
            path = f"region=r{region}/part-{batch:05}.snappy.parquet"
            file = self.folder / path
            file.parent.mkdir(parents=True, exist_ok=True)
            pyarrow.parquet.write_table(part, file, store_schema=False, store_decimal_as_integer=True)
            adds.append(
                {
                    "path": path,
                    "partitionValues": {"region": f"r{region}"},
                    "size": file.stat().st_size,
                    "modificationTime": file.stat().st_mtime_ns // 1_000_000,
                    "dataChange": True,
                    "stats": statistics(part),
                }
            )
        return adds

    def write_log(self, adds: Sequence[Action], writer: Deltalake) -> None:
        """Shares the files evenly among the commits."""
        for version in range(self.commits):
            first, end = (len(adds) * n // self.commits for n in (version, version + 1))
            write_commit(self.folder / LOG, version, adds[first:end])
        writer.checkpoint(self.folder, range(CHECKPOINT_INTERVAL - 1, self.commits, CHECKPOINT_INTERVAL))

    def adds(self) -> list[Action]:
        texts = ((self.folder / LOG / commit_name(version)).read_text() for version in range(self.commits))
        return [action["add"] for text in texts for action in map(json.loads, text.splitlines()) if "add" in action]


def generate(context: Context, commits: int, writer: Deltalake) -> Sales:
    def write(folder: Path) -> None:
        draft = Sales(folder, commits)
        draft.write_log([add for batch in range(commits) for add in draft.write_batch(batch)], writer)

    return Sales(context.cached(f"delta-{GENERATION}-{commits}", write), commits)


def with_history(context: Context, original: Sales, commits: int, writer: Deltalake) -> Sales:
    """The same files, as hard links, under a log of its own."""
    copy, adds = Sales(context.new_folder(), commits), original.adds()
    for add in adds:
        link = copy.folder / add["path"]
        link.parent.mkdir(exist_ok=True)
        link.hardlink_to(original.folder / add["path"])
    copy.write_log(adds, writer)
    return copy
