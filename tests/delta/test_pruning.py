"""Files are skipped by their partition values and their statistics, and only on proof."""

import json
from datetime import UTC, date, datetime

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from tests.delta.tables import CREATE, ID, metadata, protocol

KINDS = {
    "n": lambda k: 5 * k,
    "word": lambda k: f"w{k}",
    "day": lambda k: date(2024, 1, k),
    "instant": lambda k: datetime(2024, 1, 1, k, tzinfo=UTC),
    "clock": lambda k: datetime(2024, 1, 1, k),
}
# File k has the kth value of each kind, and file 6 has NULLs.
FILTERS = {
    "{c} = {2}": [2],
    "{2} = {c}": [2],
    "{c} IN ({1}, {4})": [1, 4],
    "{c} BETWEEN {2} AND {4}": [2, 3, 4],
    "{c} >= {4}": [4, 5],
    "{c} = {1} OR {c} >= {5}": [1, 5],
    "{c} = {1} OR {c} IS NULL": [1, 6],
    "{c} = {1} OR id = 3": [1, 3],
    "{c} IS NULL": [6],
    "{c} IS NOT NULL": [1, 2, 3, 4, 5],
    "{c} = {9}": [],
}


def files_read(plan):
    return plan[0]["partitionsAssigned"]


def assert_pruned(lake, start, wanted):
    """`wanted` gives each filter its ids, and no two of those are in one file."""
    queries = [
        f"{verb} id FROM t WHERE {where} ORDER BY id" for where in wanted for verb in ("SELECT", "EXPLAIN SELECT")
    ]
    results = lake.sql(*start, *queries)[len(start) :]
    pairs = zip(wanted, results[::2], results[1::2], strict=True)
    actual = {where: ([row["ID"] for row in rows], files_read(plan)) for where, rows, plan in pairs}
    assert actual == {where: (ids, len(ids)) for where, ids in wanted.items()}


@pytest.mark.parametrize("source", ["partitions", "commits", "checkpoint with structs"])
def test_only_files_that_may_match_are_read(lake, source):
    rows = pa.Table.from_pylist([{"id": k} | {c: of(k) for c, of in KINDS.items()} for k in range(1, 6)] + [{"id": 6}])
    structs = {"delta.checkpoint.writeStatsAsJson": "false", "delta.checkpoint.writeStatsAsStruct": "true"}
    options = {"partition_by": list(KINDS)} if source == "partitions" else {}
    for k in range(6):
        configuration = structs if "structs" in source else None
        write_deltalake(lake.folder, rows.slice(k, 1), mode="append", configuration=configuration, **options)
    if "checkpoint" in source:
        DeltaTable(lake.folder).create_checkpoint()
    wanted = {}
    for column, value_of in KINDS.items():
        constants = [None, *(value_of(k) if column == "n" else f"'{value_of(k)}'" for k in range(1, 10))]
        wanted |= {form.format(*constants, c=column): ids for form, ids in FILTERS.items()}
    assert_pruned(lake, [CREATE], wanted)


def test_declared_columns_prune_under_their_physical_names(lake):
    def file(k):
        statistics = json.dumps({"numRecords": 1, "minValues": {"col-1": k}, "maxValues": {"col-1": k}})
        return lake.table.file(f"p={k}/a", {"col-1": [k]}, partitionValues={"col-2": f"2024-01-0{k}"}, stats=statistics)

    schema = metadata(ID | {"day": "date"}, ["day"], mapped=True)
    lake.table.commit(protocol("columnMapping"), schema, *map(file, (1, 2, 3)))
    create = """CREATE EXTERNAL TABLE t (id INT AS value:id::INT, day DATE AS value:day::DATE,
        p INT AS SUBSTR(metadata$filename, 5, 1)::INT) PARTITION BY (p, day) LOCATION = @s/t TABLE_FORMAT = DELTA"""
    filters = ["id = 2", "value:id::INT = 2", "p = 2", "day = '2024-01-02'", "DAY(value:day::DATE) = 2"]
    assert_pruned(lake, [create], dict.fromkeys(filters, [2]))


def test_statistics_as_spark_cuts_them_lose_no_row(lake):
    columns = {"word": "string", "instant": "timestamp", "x": "double", "bare": "long"}
    word, instant = "a" * 32 + "\U0001f600", datetime(2024, 1, 1, 0, 0, 0, 1999, UTC)
    least = {"word": "a" * 32, "instant": "2023-12-31T16:00:00.001-08:00", "x": 1.0}
    statistics = {"numRecords": 2, "minValues": least, "maxValues": least | {"word": "a" * 32 + "\ufffd"}}
    rows = {"id": [1, 2], "word": [word, None], "instant": [instant, None], "x": [float("nan"), 1], "bare": [7, None]}
    lake.table.commit(protocol(), metadata(ID | columns), lake.table.file("a", rows, stats=json.dumps(statistics)))
    filters = [f"word = '{word}'", f"instant = '{instant}'", "x > 5", "x <> 1", "x = 'NaN'::FLOAT", "bare = 7"]
    assert_pruned(lake, [CREATE], dict.fromkeys(filters, [1]) | {"bare IS NULL": [2]})


def test_a_bound_whose_offset_lost_its_seconds_loses_no_row(lake):
    """Los Angeles was at -07:52:58 in 1800."""
    bounds = {"instant": "1800-01-01T04:07:02.000-07:52"}
    statistics = json.dumps({"numRecords": 1, "minValues": bounds, "maxValues": bounds})
    file = lake.table.file("a", {"id": [1], "instant": [datetime(1800, 1, 1, 12, tzinfo=UTC)]}, stats=statistics)
    lake.table.commit(protocol(), metadata(ID | {"instant": "timestamp"}), file)
    assert_pruned(lake, [CREATE], {"instant = '1800-01-01 12:00 +00:00'": [1]})


def test_a_float_is_the_same_in_a_partition_and_in_a_file(lake):
    file = lake.table.file("a", {"id": [1], "x": pa.array([0.1], pa.float32())}, partitionValues={"p": "0.1"})
    lake.table.commit(protocol(), metadata(ID | {"x": "float", "p": "float"}, ["p"]), file)
    assert lake.rows(CREATE, "SELECT id FROM t WHERE x = p") == [(1,)]
