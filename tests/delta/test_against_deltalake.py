"""`deltalake` changes a table, and Tarn follows. DuckDB filters the rows that `deltalake` reads, so skips no file."""

import math
import random
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from tests.clients.support import connect_duckdb
from tests.delta.oracle import assert_same_rows, read_delta
from tests.delta.tables import CREATE, REFRESH, SHOW, version_in

# Close enough together for statistics that were cut or rounded to be wrong about them.
MOMENTS = [datetime(2024, 2, 29, 23, 59, 59, micros) for micros in (0, 1, 999, 1000, 999_001, 999_999)]
MOMENTS += [datetime(1969, 12, 31, 23, 59, 59, micros) for micros in (1, 999_500)]
LONG = "long " * 20
COLUMNS = {
    "tiny": (pa.int8(), [-128, 0, 1, 127]),
    "small": (pa.int16(), [-300, 2, 10, 32767]),
    "n": (pa.int32(), [-(2**31), -1, 2, 10, 2**31 - 1]),
    "big": (pa.int64(), [-(2**63), 0, 2**53, 2**53 + 1, 2**63 - 2, 2**63 - 1]),
    "single": (pa.float32(), [-1.5, 0.0, 2.0**-20, 16777216.0, math.nan]),
    "wide": (pa.float64(), [-math.inf, -0.1, 0.1, 0.1 + 2**-55, 1e300, math.inf, math.nan]),
    "price": (pa.decimal128(9, 2), [Decimal(text) for text in ("-0.01", "0.10", "0.29", "9999999.99")]),
    "huge": (pa.decimal128(38, 10), [Decimal(f"{sign}{'1234567' * 4}.{n:010}") for sign in "+-" for n in (1, 2)]),
    "whole": (pa.decimal128(30, 0), [Decimal(n) for n in (-5, 2**53 + 1, 2**63, 10**29 + 1, 10**29 + 2)]),
    "flag": (pa.bool_(), [False, True]),
    "note": (pa.string(), ["", "a", "é", "\U0001f600", LONG, LONG + "a", LONG + "\U0001f600", "\U0010ffff" * 40]),
    "region": (pa.string(), ["north", "North", "a b/c=d%20e", "é:+", "null"]),
    "day": (pa.date32(), [date(1, 1, 1), date(1969, 12, 31), date(2024, 2, 29), date(9999, 12, 31)]),
    "instant": (pa.timestamp("us", "UTC"), [moment.replace(tzinfo=UTC) for moment in MOMENTS]),
    "clock": (pa.timestamp("us"), MOMENTS),
    "bytes": (pa.binary(), [b"", b"\x00\xff", b"abc"]),
    "items": (pa.list_(pa.int64()), [[], [1, None, 3]]),
    "point": (pa.struct({"x": pa.float64(), "at": pa.timestamp("us", "UTC")}), [{}, {"x": 0.5, "at": MOMENTS[1]}]),
    "tags": (pa.map_(pa.string(), pa.string()), [{}, {"a": "b", "c": None}]),
    "later": (pa.int64(), [1, 2, 3]),
}
UNFILTERED = {"bytes", "items", "point", "tags"}


def constant(value):
    if isinstance(value, float):
        return f"'{value}'::DOUBLE"
    return f"'{value}'" if isinstance(value, str | date) else str(value)


def condition(dice, names, depth=2):
    if depth and dice.random() < 0.35:
        form = dice.choice(["({} AND {})", "({} OR {})", "NOT ({} OR {})"])
        return form.format(*(condition(dice, names, depth - 1) for _ in range(2)))
    name = dice.choice([name for name in names if name in COLUMNS and name not in UNFILTERED])
    forms = ["= {}", "= {}", "<> {}", "< {}", "<= {}", "> {}", ">= {}", "IN ({}, {})", "NOT IN ({}, {})"]
    form = dice.choice([*forms, "BETWEEN {} AND {}", "IS NULL", "IS NOT NULL", "IS DISTINCT FROM {}"])
    return f"({name} {form.format(*map(constant, dice.choices(COLUMNS[name][1], k=2)))})"


class Writer:
    def __init__(self, folder, dice, partitions, configuration):
        self.folder, self.dice, self.next_id = folder, dice, 0
        self.names = [name for name in COLUMNS if name != "later"]
        configuration = configuration | {"delta.logRetentionDuration": "interval 0 seconds"}
        configuration["delta.enableExpiredLogCleanup"] = "false"
        write_deltalake(folder, self.rows(), partition_by=partitions, configuration=configuration)

    def rows(self, old_ids=()):
        """Each column draws on two values, so that a file's statistics rule some out."""
        ids = [*old_ids, *range(self.next_id, self.next_id + 5)]
        self.next_id += 5
        columns = {"id": pa.array(ids, pa.int64())}
        for name in self.names:
            kind, values = COLUMNS[name]
            columns[name] = pa.array(self.dice.choices(self.dice.choices([*values, None], k=2), k=len(ids)), kind)
        return pa.table(columns)

    def some_ids(self):
        return f"id % 5 = {self.dice.randrange(5)} AND id >= {self.dice.randrange(self.next_id)}"

    def append(self):
        for _ in range(2):
            write_deltalake(self.folder, self.rows(), mode="append")

    def delete(self):
        DeltaTable(self.folder).delete(self.some_ids())

    def update(self):
        DeltaTable(self.folder).update({"n": "10", "region": "'north'"}, predicate=self.some_ids())

    def merge(self):
        source = self.rows(self.dice.sample(range(self.next_id), 3))
        merger = DeltaTable(self.folder).merge(source, "t.id = s.id", source_alias="s", target_alias="t")
        merger.when_matched_update_all().when_not_matched_insert_all().execute()

    def add_column(self):
        self.names.append("later")
        write_deltalake(self.folder, self.rows(), mode="append", schema_mode="merge")

    def overwrite_without_a_column(self):
        self.names.remove("small")
        write_deltalake(self.folder, self.rows(), mode="overwrite", schema_mode="overwrite", partition_by=["flag"])

    def compact(self):
        DeltaTable(self.folder).optimize.compact()

    def checkpoint(self):
        DeltaTable(self.folder).create_checkpoint()

    def clean_log(self):
        """After commits that Tarn has not seen, so that it must start again from the checkpoint."""
        self.append()
        self.checkpoint()
        DeltaTable(self.folder).cleanup_metadata()
        assert len(list(self.folder.glob("_delta_log/*.json"))) == 1

    def vacuum(self):
        assert DeltaTable(self.folder).vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)


def check(lake, dice, start, source="t", version=None):
    expected = read_delta(lake.folder, version)
    filters = [condition(dice, expected.column_names) for _ in range(10)]
    *_, shown, rows, matches = lake.sql(
        *start,
        SHOW,
        f"SELECT * EXCLUDE value FROM {source}",
        " UNION ALL ".join(f"SELECT {n} AS n, id FROM {source} WHERE {where}" for n, where in enumerate(filters)),
    )
    assert version_in(shown) == DeltaTable(lake.folder).version()
    assert_same_rows(rows, expected, source)
    with connect_duckdb() as oracle:
        oracle.execute("SET TimeZone = 'UTC'; CREATE TABLE t AS FROM expected")
        for n, where in enumerate(filters):
            wanted = [id for (id,) in oracle.execute(f"SELECT id FROM t WHERE {where} ORDER BY id").fetchall()]
            assert sorted(row["ID"] for row in matches if row["N"] == n) == wanted, where


STRUCT_STATISTICS = {"delta.checkpoint.writeStatsAsJson": "false", "delta.checkpoint.writeStatsAsStruct": "true"}


@pytest.mark.parametrize(
    ("seed", "partitions", "configuration"),
    [(1, ["region", "instant"], {}), (2, [], STRUCT_STATISTICS)],
)
def test_rows_are_the_same_after_every_step(lake, seed, partitions, configuration):
    dice = random.Random(seed)
    writer = Writer(lake.folder, dice, partitions, configuration)
    check(lake, dice, [CREATE])

    def take(*steps):
        for step in steps:
            step()
            check(lake, dice, [REFRESH])

    changes = [writer.append, writer.delete, writer.update, writer.merge, writer.add_column]
    take(*dice.sample(changes, len(changes)), writer.checkpoint)
    writer.append()
    # Only a new table takes the statistics of its older files from the checkpoint.
    check(lake, dice, ["DROP TABLE t", CREATE])
    take(writer.compact, writer.overwrite_without_a_column)
    latest = DeltaTable(lake.folder).version()
    for version in [dice.randrange(latest // 2), latest - 2]:
        check(lake, dice, [], f"t AT(VERSION => {version})", version)
    take(writer.clean_log, writer.vacuum)
