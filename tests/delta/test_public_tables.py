"""Tables written by other projects, against the answers recorded beside them and against `deltalake`."""

import json
from itertools import batched

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.clients.support import PUBLIC_DATA, Stage, tuples
from tests.delta.oracle import assert_same_rows, read_delta
from tests.delta.tables import SHOW, version_in

INDEX = PUBLIC_DATA / "expected.json"


def widened(folder):
    """`deltalake` refuses the feature. The table only grows, so it is its files, cast to the newest one's types."""
    files = [pq.read_table(path) for path in folder.glob("*.parquet")]
    [schema] = [file.schema for file in files if file.schema.field("int_long").type == pa.int64()]
    return pa.concat_tables(file.cast(schema) for file in files)


def statements(case, names):
    totals = [f'COUNT("{name}")' for name in case["non_null"]] + [f'SUM("{name}")' for name in case["sums"]]
    return [
        f"CREATE OR REPLACE EXTERNAL TABLE t LOCATION = @s/{case['path']} TABLE_FORMAT = DELTA",
        f"SELECT COUNT(*), {', '.join(totals)} FROM t",
        SHOW,
        "SELECT " + ", ".join(f'"{name}"' for name in names) + " FROM t",
    ]


@pytest.mark.skipif(not INDEX.is_file(), reason=f"{INDEX} is absent")
def test_public_tables(tarn, subtests):
    cases = [case for case in json.loads(INDEX.read_text()) if case["format"] == "delta"]
    tables = [
        (widened if "type-widening" in case["features"] else read_delta)(PUBLIC_DATA / case["path"]) for case in cases
    ]
    script = [line for case, table in zip(cases, tables, strict=True) for line in statements(case, table.column_names)]
    results = batched(tarn.sql(Stage(PUBLIC_DATA).create(), *script)[1:], 4, strict=True)
    assert cases
    for case, table, (_, totals, shown, rows) in zip(cases, tables, results, strict=True):
        with subtests.test(case["path"]):
            assert tuples(totals) == [(case["rows"], *case["non_null"].values(), *case["sums"].values())]
            assert version_in(shown) == case["version"]
            assert_same_rows(rows, table)
