"""Parquet files written by pyarrow."""

import random
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import SCAN_ERRORS, STRICT, connect_duckdb, tuples

VALUES = "SELECT value FROM t ORDER BY metadata$filename, metadata$file_row_number"
VECTORIZED = "USE_VECTORIZED_SCANNER = TRUE"
MODES = ["", "USE_LOGICAL_TYPE = TRUE", VECTORIZED]

SECONDS = int(datetime(2024, 5, 1, 10, tzinfo=UTC).timestamp())
WIDE = Decimal("-1234567890123456789012345678.0123456789")

# Arrow's type, a value, the SQL type to read it as, and what is printed.
SCALARS = [
    (pa.bool_(), True, "BOOLEAN", True),
    *((pa.type_for_alias(f"int{n}"), -(2 ** (n - 1)), "INTEGER", -(2 ** (n - 1))) for n in (8, 16, 32, 64)),
    *((pa.type_for_alias(f"uint{n}"), 2**n - 1, "INTEGER", 2**n - 1) for n in (8, 16, 32, 64)),
    (pa.float16(), 0.5, "FLOAT", Decimal("0.5")),
    (pa.float32(), 1.25, "FLOAT", Decimal("1.25")),
    (pa.float64(), -1234.5678, "FLOAT", Decimal("-1234.5678")),
    (pa.decimal128(4, 2), Decimal("-12.34"), "NUMBER(4,2)", Decimal("-12.34")),
    (pa.decimal128(18, 3), Decimal("123456789012345.678"), "NUMBER(18,3)", Decimal("123456789012345.678")),
    (pa.decimal128(38, 10), WIDE, "NUMBER(38,10)", WIDE),
    (pa.string(), 'Tromsø "🏔"\n', "VARCHAR", 'Tromsø "🏔"\n'),
    (pa.large_string(), "", "VARCHAR", ""),
    (pa.dictionary(pa.int8(), pa.string()), "north", "VARCHAR", "north"),
    (pa.binary(), b"bytes", "VARCHAR", "bytes"),
    (pa.date32(), date(9999, 12, 31), "DATE", "9999-12-31"),
    (pa.time32("ms"), time(1, 2, 3, 4_000), "TIME", "01:02:03.004"),
    (pa.time64("us"), time(23, 59, 59, 999_999), "TIME", "23:59:59.999999"),
    (pa.timestamp("ms"), datetime(1969, 12, 31, 23, 59, 59, 5_000), "TIMESTAMP_NTZ", "1969-12-31T23:59:59.005"),
    (pa.timestamp("us"), datetime.max, "TIMESTAMP_NTZ", "9999-12-31T23:59:59.999999"),
    (pa.timestamp("ns"), SECONDS * 10**9 + 123_456_789, "TIMESTAMP_NTZ", "2024-05-01T10:00:00.123456789"),
    (pa.timestamp("us", "UTC"), SECONDS * 10**6, "TIMESTAMP_NTZ", "2024-05-01T10:00:00"),
    # Casts that change the type.
    (pa.int32(), 7, "VARCHAR", "7"),
    (pa.decimal128(4, 2), Decimal("2.50"), "INTEGER", 3),
    (pa.string(), "2024-05-01", "DATE", "2024-05-01"),
]

NTZ, LTZ = "TIMESTAMP_NTZ", "TIMESTAMP_LTZ"
# pyarrow gives a ConvertedType to every timestamp in milli- or microseconds, and to such times if they are adjusted.
ADJUSTED = {"write_time_adjusted_to_utc": True}
INT96 = {"use_deprecated_int96_timestamps": True}
# Arrow's type, how it is written, and its type inside VALUE in each of MODES.
TEMPORALS = [
    (pa.time32("ms"), {}, ("INTEGER", "TIME", "TIME")),
    (pa.time64("us"), {}, ("INTEGER", "TIME", "TIME")),
    (pa.time32("ms"), ADJUSTED, ("TIME", "TIME", "TIME")),
    (pa.time64("us"), ADJUSTED, ("TIME", "TIME", "TIME")),
    (pa.time64("ns"), ADJUSTED, ("INTEGER", "TIME", "TIME")),
    (pa.timestamp("ms", "UTC"), {}, (NTZ, LTZ, LTZ)),
    (pa.timestamp("us", "UTC"), {}, (NTZ, LTZ, LTZ)),
    (pa.timestamp("ns", "UTC"), {}, ("INTEGER", LTZ, LTZ)),
    (pa.timestamp("ms"), {}, (LTZ, NTZ, NTZ)),
    (pa.timestamp("us"), {}, (LTZ, NTZ, NTZ)),
    (pa.timestamp("ns"), {}, ("INTEGER", NTZ, NTZ)),
    (pa.timestamp("us"), INT96, (NTZ, NTZ, LTZ)),
]
TICKS_PER_SECOND = {"ms": 10**3, "us": 10**6, "ns": 10**9}


def write(stage, name, columns, **options):
    pq.write_table(pa.table(columns), stage.path(name), **options)


def values(tarn, stage, options=""):
    return [value for (value,) in tarn.rows(*stage.table(f"TYPE = PARQUET {options}"), VALUES)]


def ticks(arrow_type):
    """10:00 as a time, or on 2024-05-01 as a timestamp."""
    return (10 * 3600 if pa.types.is_time(arrow_type) else SECONDS) * TICKS_PER_SECOND[arrow_type.unit]


def write_temporals(stage):
    for index, (arrow_type, options, _) in enumerate(TEMPORALS):
        name = f"{index:02}-{'time' if pa.types.is_time(arrow_type) else 'stamp'}.parquet"
        write(stage, name, {"x": pa.array([ticks(arrow_type)], arrow_type)}, **options)


def test_every_scalar_type_and_its_null(tarn, stage):
    write(stage, "a.parquet", {f"f{i}": pa.array([value, None], kind) for i, (kind, value, _, _) in enumerate(SCALARS)})
    columns = [f"f{i} {sql_type} AS (value:f{i}::{sql_type})" for i, (_, _, sql_type, _) in enumerate(SCALARS)]
    query = f"SELECT {', '.join(f'f{i}' for i in range(len(SCALARS)))} FROM t ORDER BY metadata$file_row_number"
    filled, nulls = tarn.rows(*stage.table("TYPE = PARQUET", columns), query)
    assert filled == tuple(printed for *_, printed in SCALARS)
    assert set(nulls) == {None}


@pytest.mark.parametrize("mode", range(len(MODES)), ids=["default", "logical", "vectorized"])
def test_options_decide_the_types_inside_value(tarn, stage, mode):
    write_temporals(stage)
    query = "SELECT TYPEOF(value:x) AS kind, value AS record FROM t ORDER BY metadata$filename"
    rows = tarn.rows(*stage.table(f"TYPE = PARQUET {MODES[mode]}"), query)
    assert [kind for kind, _ in rows] == [kinds[mode] for *_, kinds in TEMPORALS]
    for (kind, record), (arrow_type, *_) in zip(rows, TEMPORALS, strict=True):
        if kind == "INTEGER":
            assert record == {"x": ticks(arrow_type)}
        else:
            assert record["x"].startswith("10:00:00" if kind == "TIME" else "2024-05-01T10:00:00")


@pytest.mark.parametrize("options", MODES)
def test_a_cast_field_always_uses_its_logical_type(tarn, stage, options):
    write_temporals(stage)
    stamps = stage.table(f"TYPE = PARQUET {options}", clauses="PATTERN = '.*stamp.*'")
    assert tarn.rows(*stamps, "SELECT DISTINCT value:x::TIMESTAMP_NTZ FROM t") == [("2024-05-01T10:00:00",)]
    times = stage.table(f"TYPE = PARQUET {options}", clauses="PATTERN = '.*time.*'")
    assert tarn.rows(*times, "SELECT DISTINCT value:x::TIME FROM t") == [("10:00:00",)]


@pytest.mark.parametrize(
    ("options", "kind"), [("", "VARCHAR"), ("BINARY_AS_TEXT = FALSE", "BINARY"), (VECTORIZED, "BINARY")]
)
def test_binary_as_text_changes_only_bytes_with_no_logical_type(tarn, stage, options, kind):
    write(stage, "a.parquet", {"raw": [b"abc"], "words": ["abc"]})
    query = "SELECT TYPEOF(value:raw), TYPEOF(value:words) FROM t"
    assert tarn.rows(*stage.table(f"TYPE = PARQUET {options}"), query) == [(kind, "VARCHAR")]


def test_bytes_that_are_not_text(tarn, stage):
    write(stage, "bytes.parquet", {"raw": [b"a\xff\x00"]})
    as_binary = stage.table("TYPE = PARQUET BINARY_AS_TEXT = FALSE")
    assert tarn.value(*as_binary, "SELECT value:raw::BINARY::VARCHAR FROM t") == "61FF00"
    assert values(tarn, stage, "REPLACE_INVALID_CHARACTERS = TRUE") == [{"raw": "a\ufffd\x00"}]
    assert "bytes.parquet" in tarn.error(*stage.table("TYPE = PARQUET"), VALUES)


@pytest.fixture
def nested(stage):
    columns = {
        "id": [1, 2],
        "tags": [["a", None, "b"], []],
        "site": [{"name": "Quay", "position": {"x": 1, "y": None}}, None],
        "visits": [[{"days": [1, 2]}, {"days": [3]}], None],
        "counts": pa.array([[("k", 5)], None], pa.map_(pa.string(), pa.int64())),
    }
    write(stage, "nested.parquet", columns)
    return stage


def test_by_default_nulls_are_omitted_and_a_map_is_a_list(tarn, nested):
    assert values(tarn, nested) == [
        {
            "id": 1,
            "tags": ["a", "b"],
            "site": {"name": "Quay", "position": {"x": 1}},
            "visits": [{"days": [1, 2]}, {"days": [3]}],
            "counts": {"key_value": [{"key": "k", "value": 5}]},
        },
        {"id": 2, "tags": []},
    ]


def test_a_cast_to_a_structured_type_sees_nulls_and_maps(tarn, nested):
    query = """SELECT value:tags::ARRAY(VARCHAR), value:site::OBJECT(name VARCHAR, position OBJECT(x INT, y INT)),
        value:counts::MAP(VARCHAR, INT) FROM t WHERE value:id::INT = 1"""
    [(tags, site, counts)] = tarn.rows(*nested.table("TYPE = PARQUET"), query)
    assert (tags, site, counts) == (["a", None, "b"], {"name": "Quay", "position": {"x": 1, "y": None}}, {"k": 5})


def test_the_vectorized_scanner_keeps_nulls_and_a_map_is_an_object(tarn, nested):
    assert values(tarn, nested, VECTORIZED) == [
        {
            "id": 1,
            "tags": ["a", None, "b"],
            "site": {"name": "Quay", "position": {"x": 1, "y": None}},
            "visits": [{"days": [1, 2]}, {"days": [3]}],
            "counts": {"k": 5},
        },
        {"id": 2, "tags": [], "site": None, "visits": None, "counts": None},
    ]


@pytest.mark.parametrize("options", ["", VECTORIZED])
def test_paths_reach_into_nested_data(tarn, nested, options):
    query = """
        SELECT value:site.position.x::INTEGER, value:visits[1].days[0]::INTEGER, value:tags[0]::VARCHAR,
               value:tags[9]::VARCHAR, value:site.missing::VARCHAR, value:id.missing::VARCHAR
        FROM t ORDER BY value:id::INTEGER"""
    rows = tarn.rows(*nested.table(f"TYPE = PARQUET {options}"), query)
    assert rows == [(1, 3, "a", None, None, None), (None,) * 6]


def test_each_file_has_its_own_schema(tarn, stage):
    write(stage, "1.parquet", {"id": pa.array([1], pa.int8()), "gone": ["x"]})
    write(stage, "2.parquet", {"added": [True], "id": [2**40]})
    write(stage, "3.parquet", {"id": ["3"]})
    write(stage, "4.parquet", {"unrelated": [[4]]})
    write(stage, "5.parquet", {"id": pa.array([], pa.int8())})
    query = "SELECT value:id::INTEGER, value:gone::VARCHAR, value:added::BOOLEAN FROM t ORDER BY metadata$filename"
    *_, fields, records = tarn.sql(*stage.table("TYPE = PARQUET"), query, VALUES)
    assert tuples(fields) == [(1, "x", None), (2**40, None, True), (3, None, None), (None, None, None)]
    assert [row["VALUE"] for row in records] == [
        {"id": 1, "gone": "x"},
        {"id": 2**40, "added": True},
        {"id": "3"},
        {"unrelated": [4]},
    ]


def test_names_that_differ_in_case_are_different_fields(tarn, stage):
    write(stage, "1.parquet", {"id": [1], "ID": [2], "s": [{"k": 3, "K": 4}]})
    write(stage, "2.parquet", {"Id": [5]})
    fields = ", ".join(f"value:{path}::INTEGER AS c{i}" for i, path in enumerate(("id", "ID", "Id", "s.k", "s.K")))
    query = f"SELECT {fields} FROM t ORDER BY metadata$filename"
    assert tarn.rows(*stage.table("TYPE = PARQUET"), query) == [(1, 2, None, 3, 4), (None, None, 5, None, None)]
    assert values(tarn, stage) == [{"id": 1, "ID": 2, "s": {"k": 3, "K": 4}}, {"Id": 5}]


@pytest.mark.parametrize("threads", [1, 4])
def test_row_numbers_run_across_row_groups_and_survive_a_filter(tarn, stage, threads):
    for name, group_size in (("a.parquet", 700), ("b.parquet", 5_000)):
        write(stage, name, {"n": list(range(1, 12_001))}, row_group_size=group_size)
    *_, totals, filtered = tarn.sql(
        *stage.table("TYPE = PARQUET", ["n INTEGER AS (value:n::INTEGER)"]),
        "SELECT COUNT(*), COUNT_IF(n = metadata$file_row_number) FROM t",
        "SELECT metadata$filename, metadata$file_row_number FROM t WHERE n = 10001 ORDER BY 1",
        threads=threads,
    )
    assert tuples(totals) == [(24_000, 24_000)]
    assert tuples(filtered) == [("a.parquet", 10_001), ("b.parquet", 10_001)]


DAMAGE = {
    "not parquet": lambda data: b"id,name\n1,north\n2,south\n",
    "truncated": lambda data: data[: len(data) // 2],
    "footer length": lambda data: data[:-8] + b"\xff\xff\xff\x7f" + data[-4:],
    "first page": lambda data: data[:4] + b"\xff" * 64 + data[68:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_corrupt_file_is_named_or_in_strict_mode_skipped(tarn, stage, damage):
    for name in ("a.parquet", "c.parquet"):
        write(stage, name, {"n": list(range(1_000))})
    stage.write("broken.parquet", DAMAGE[damage](stage.path("a.parquet").read_bytes()))
    table, query = stage.table("TYPE = PARQUET"), "SELECT SUM(value:n::INTEGER) FROM t"

    assert "broken.parquet" in tarn.error(*table, query)

    *_, total, skipped = tarn.sql(STRICT, *table, query, SCAN_ERRORS)
    assert tuples(total) == [(2 * sum(range(1_000)),)]
    assert len(skipped) == 1 and "broken.parquet" in str(skipped)


def test_skipping_rows_by_comparisons_never_changes_a_result(tarn, stage):
    rng = random.Random(7)
    kinds = {
        "i": (pa.int32(), "INTEGER", lambda n: n, lambda n: str(n * rng.choice([1, 1, 10**11]))),
        "d": (pa.decimal128(9, 2), "NUMBER(12,2)", lambda n: Decimal(n) / 4, lambda n: str(Decimal(n) / 8)),
        "s": (pa.string(), "VARCHAR", lambda n: f"long prefix {n:04}", lambda n: f"'long prefix {n:04}'"),
        "day": (
            pa.date32(),
            "DATE",
            lambda n: date.fromordinal(738_000 + n),
            lambda n: f"'{date.fromordinal(738_000 + n)}'",
        ),
    }
    for name in ("a.parquet", "b.parquet"):
        rising = sorted(rng.randrange(1_000) for _ in range(3_000))
        columns = {
            column: pa.array([None if rng.random() < 0.1 else value(n) for n in rising], stored)
            for column, (stored, _, value, _) in kinds.items()
        }
        pq.write_table(pa.table(columns), stage.path(name), row_group_size=250)

    def condition():
        column = rng.choice(list(kinds))
        low, high = (kinds[column][3](rng.randrange(1_000)) for _ in range(2))
        return f"{column} " + rng.choice(
            [f"BETWEEN {low} AND {high}", *(f"{op} {low}" for op in ("=", "<>", "<", ">="))]
        )

    filters = [" AND ".join(condition() for _ in range(rng.randint(1, 2))) for _ in range(80)]
    queries = [f"SELECT COUNT(*), SUM(i), SUM(d), MAX(s) FROM t WHERE {where}" for where in filters]
    declared = [f"{column} {sql} AS (value:{column}::{sql})" for column, (_, sql, _, _) in kinds.items()]
    ours = tarn.sql(*stage.table("TYPE = PARQUET", declared), *queries)[-len(queries) :]
    oracle = connect_duckdb()
    oracle.register("t", pq.read_table(stage.folder))
    for query, rows in zip(queries, ours, strict=True):
        assert tuples(rows) == oracle.execute(query).fetchall(), query


def test_a_filter_that_rejects_the_end_of_a_row_group_spares_the_next(tarn, stage):
    """No bounds exclude the first group, and it has no match."""
    words = ["m" if 100 <= n < 110 else "az"[n % 2] for n in range(5_100)]
    rows = pa.table({"id": range(5_100), "word": words})
    with pq.ParquetWriter(stage.path("a.parquet"), rows.schema) as writer:
        writer.write_table(rows[:100])
        writer.write_table(rows[100:])
    query = "SELECT value:id::INT FROM t WHERE value:word::VARCHAR = 'm' ORDER BY 1"
    assert tarn.rows(*stage.table("TYPE = PARQUET"), query) == [(n,) for n in range(100, 110)]
