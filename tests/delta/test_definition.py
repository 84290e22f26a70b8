"""Both forms of CREATE, the names and types of columns, and what is refused."""

from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.clients.support import STRICT, tuples
from tests.delta.tables import CREATE, ID, IDS, REFRESH, SHOW, add, inline_vector, metadata, protocol, remove

OPTIONS = "LOCATION = @s/t FILE_FORMAT = (TYPE = PARQUET) TABLE_FORMAT = DELTA"
MANUAL = "REFRESH_ON_CREATE = FALSE AUTO_REFRESH = FALSE"
DECLARED = f"CREATE EXTERNAL TABLE t (id INT AS (value:id::INT)) {OPTIONS}"
INFER = "TABLE(INFER_SCHEMA(LOCATION => '@s/t', TABLE_FORMAT => 'DELTA'{}))"
ALL = "SELECT * EXCLUDE value FROM t ORDER BY 1"


def write_regions(table, mapped=False):
    id, region = ("col-1", "col-2") if mapped else ("id", "region")
    table.commit(
        protocol("columnMapping") if mapped else protocol(),
        metadata(ID | {"region": "string"}, ["region"], mapped),
        table.file("region=north/a.parquet", {id: [1]}, partitionValues={region: "north"}),
        table.file("region=south/a.parquet", {id: [2]}, partitionValues={region: "south"}),
    )


def test_snowflakes_form_is_empty_until_a_refresh(lake):
    lake.table.append(1, 2, 3)
    *_, before, [shown], registered = lake.sql(STRICT, f"{DECLARED} {MANUAL}", IDS, SHOW, REFRESH)
    assert (before, shown["table_format"], shown["last_refresh_details"]) == ([], "DELTA", None)
    assert [(row["file"], row["status"]) for row in registered] == [("t/1.parquet", "REGISTERED_NEW")]
    assert lake.state() == lake.state("DROP TABLE t", DECLARED) == (0, [1, 2, 3])


@pytest.mark.parametrize("is_automatic", [False, True])
def test_rows_and_columns_follow_the_log(lake, is_automatic):
    table, refresh = lake.table, [] if is_automatic else [REFRESH]
    table.append(1)
    table.append(2)
    lake.sql(f"{CREATE} AUTO_REFRESH = {is_automatic}")
    table.commit(remove("1.parquet"), table.file("3.parquet", {"id": [3]}))
    assert lake.state() == ((2, [2, 3]) if is_automatic else (1, [1, 2]))
    assert lake.state(*refresh) == (2, [2, 3])
    table.commit(metadata(ID | {"city": "string"}), table.file("4.parquet", {"id": [4], "city": ["Oslo"]}))
    assert lake.rows(*refresh, "SELECT id, city FROM t ORDER BY id") == [(2, None), (3, None), (4, "Oslo")]
    renamed = {"metadata": {"delta.columnMapping.id": 1, "delta.columnMapping.physicalName": "id"}}
    schema = metadata({"code": "long"}, code=renamed)
    schema["metaData"]["configuration"] = {"delta.columnMapping.mode": "name"}
    table.commit(protocol("columnMapping"), schema)
    assert lake.sql(*refresh, ALL)[-1] == [{"CODE": 2}, {"CODE": 3}, {"CODE": 4}]


@pytest.mark.parametrize("mapped", [False, True])
def test_partition_values_come_from_the_log(lake, mapped):
    write_regions(lake.table, mapped)
    declared = f"""CREATE OR REPLACE EXTERNAL TABLE t (id INT AS (value:id::INT),
        region TEXT AS (SPLIT_PART(SPLIT_PART(metadata$filename, '=', 2), '/', 1))) PARTITION BY (region) {OPTIONS}"""
    queries = [ALL, "SELECT id FROM t WHERE region = 'north'", "SELECT value, value:region FROM t WHERE id = 2"]
    for create in (CREATE, declared):
        assert list(map(tuples, lake.sql(create, *queries)[1:])) == [
            [(1, "north"), (2, "south")],
            [(1,)],
            [({"id": 2, "region": "south"}, "south")],
        ]


def test_a_partition_timestamp_without_a_zone_is_in_utc(lake):
    file = lake.table.file("a", {"id": [1]}, partitionValues={"ts": "2024-01-01 12:00:00"})
    lake.table.commit(protocol(), metadata(ID | {"ts": "timestamp"}, ["ts"]), file)
    rows = lake.rows("ALTER SESSION SET TIMEZONE = 'Asia/Tokyo'", CREATE, "SELECT ts FROM t WHERE HOUR(ts) = 21")
    assert rows == [("2024-01-01T21:00:00+09:00",)]


def test_names(lake):
    names = ["id", "value", "Value_1", "two words", "it's", "metadata$filename", "select"]
    file = lake.table.file("a", {name: [number] for number, name in enumerate(names)})
    lake.table.commit(protocol(), metadata(dict.fromkeys(names, "long")), file)
    [created], [row], quoted = lake.sql(CREATE, ALL, 'SELECT "id", "value", "Value_1" FROM t')
    assert "value is named VALUE_2" in created["status"]
    assert list(row) == ["ID", "VALUE_2", "VALUE_1", "two words", "it's", "_METADATA$FILENAME_1", "SELECT"]
    assert (list(row.values()), tuples(quoted)) == (list(range(7)), [(0, 1, 2)])


def test_types(lake):
    array = {"type": "array", "elementType": "long", "containsNull": True}
    mapping = {"type": "map", "keyType": "string", "valueType": "long", "valueContainsNull": True}
    types = [
        *[("byte", "NUMBER(3,0)"), ("short", "NUMBER(5,0)"), ("integer", "NUMBER(10,0)"), ("long", "NUMBER(20,0)")],
        *[("decimal(12,2)", "NUMBER(12,2)"), ("float", "FLOAT"), ("double", "FLOAT"), ("boolean", "BOOLEAN")],
        *[("date", "DATE"), ("timestamp", "TIMESTAMP_LTZ(6)"), ("timestamp_ntz", "TIMESTAMP_NTZ(6)")],
        *[("string", "VARCHAR"), ("binary", "BINARY"), ("variant", "VARIANT")],
        *[(array, "ARRAY"), (mapping, "OBJECT"), ({"type": "struct", "fields": []}, "OBJECT")],
    ]
    columns = {f"c{number}": kind for number, (kind, _) in enumerate(types)}
    schema = metadata(columns, c0={"nullable": False, "metadata": {"comment": "the key"}})
    lake.table.commit(protocol("timestampNtz", "variantType"), schema)
    _, *described = lake.sql(CREATE, "DESCRIBE EXTERNAL TABLE t")[-1]
    assert all(row["type"].startswith(name) for row, (_, name) in zip(described, types, strict=True)), described
    assert [(row["null?"], row["comment"]) for row in described[:2]] == [("N", "the key"), ("Y", None)]


def test_value_is_renamed_with_or_without_a_template(lake):
    table = lake.table
    schema = metadata({"value": "long", "day": "date"}, ["day"], value={"nullable": False})
    table.commit(protocol(), metadata(ID), table.file("old.parquet", {"id": [1]}))
    table.commit(schema, remove("old.parquet"), table.file("a", {"value": [7]}, partitionValues={"day": "2024-02-29"}))
    template = f"SELECT ARRAY_AGG(OBJECT_CONSTRUCT(*)) WITHIN GROUP (ORDER BY order_id) FROM {INFER}"
    inferred, [created], rows, _, from_template = lake.sql(
        f"SELECT column_name, type, nullable, order_id FROM {INFER.format('')}",
        CREATE,
        ALL,
        f"CREATE OR REPLACE EXTERNAL TABLE t USING TEMPLATE ({template.format(', IGNORE_CASE => TRUE')}) {OPTIONS}",
        ALL,
    )
    assert tuples(inferred) == [("value", "NUMBER(20, 0)", False, 0), ("day", "DATE", True, 1)]
    assert "successfully created" in created["status"] and "VALUE_1" in created["status"]
    assert rows == from_template == [{"VALUE_1": 7, "DAY": "2024-02-29"}]


@pytest.mark.parametrize(("session", "create"), [([], CREATE), ([], DECLARED), ([STRICT], f"{DECLARED} {MANUAL}")])
def test_get_ddl_makes_the_same_table(lake, session, create):
    lake.table.append(1)
    [(ddl,)] = lake.rows(*session, create, "SELECT GET_DDL('TABLE', 't')")
    lake.table.commit(metadata(ID | {"city": "string"}))
    *_, again, rows = lake.sql(
        *session, "DROP TABLE t", ddl.rstrip(";\n"), REFRESH, "SELECT GET_DDL('TABLE', 't')", ALL
    )
    assert tuples(again) == [(ddl,)]
    assert rows == [{"ID": 1, "CITY": None} if create == CREATE else {"ID": 1}]


def assert_refusals(lake, session, refusals):
    for statement, words in refusals.items():
        assert words in lake.error(*session, statement).splitlines()[0], statement


def test_refusals(lake):
    lake.table.append(1)
    lake.sql(CREATE)
    other = "CREATE EXTERNAL TABLE u LOCATION = @s/t TABLE_FORMAT ="
    refusals = {
        f"{other} HUDI": "TABLE_FORMAT",
        f"{other} DELTA FILE_FORMAT = (TYPE = CSV)": "PARQUET",
        f"{other} DELTA PATTERN = '.*'": "PATTERN",
        f"{other} DELTA PARTITION_TYPE = USER_SPECIFIED": "USER_SPECIFIED",
        "CREATE EXTERNAL TABLE u LOCATION = @s TABLE_FORMAT = DELTA": "no Delta table",
        f"{REFRESH} 'a/'": "REFRESH of a path",
        "ALTER EXTERNAL TABLE t ADD FILES ('1.parquet')": "ADD FILES",
        "ALTER EXTERNAL TABLE t REMOVE FILES ('1.parquet')": "REMOVE FILES",
        "ALTER TABLE t ADD COLUMN n INT AS (value:n::INT)": "follow its Delta log",
        f"SELECT * FROM {INFER.format(', MAX_FILE_COUNT => 1')}": "MAX_FILE_COUNT",
    }
    assert_refusals(lake, [], refusals)


def test_strict_mode_refuses_what_snowflake_does(lake):
    table = lake.table
    table.append(1, 2)
    refusals = {
        DECLARED: "REFRESH_ON_CREATE = FALSE",
        f"{DECLARED} REFRESH_ON_CREATE = FALSE": "AUTO_REFRESH = FALSE",
        f"{CREATE} {MANUAL}": "file_format",
        f"SELECT * FROM {INFER.format('')}": "SNOWFLAKE_STRICT",
    }
    assert_refusals(lake, [STRICT], refusals)
    bare = f"CREATE EXTERNAL TABLE t {OPTIONS} {MANUAL}"
    assert lake.sql(STRICT, bare, REFRESH, "SELECT * FROM t")[-1] == [{"VALUE": {"id": 1}}, {"VALUE": {"id": 2}}]
    table.commit(protocol("deletionVectors"), remove("1.parquet"), add("1.parquet", deletionVector=inline_vector([0])))
    refusals = {
        REFRESH: "deletion vectors",
        "SELECT * FROM t AT(VERSION => 0)": "SNOWFLAKE_STRICT",
        "ALTER EXTERNAL TABLE t SET AUTO_REFRESH = TRUE": "AUTO_REFRESH",
    }
    assert_refusals(lake, [STRICT], refusals)
    table.version = 0
    table.commit(protocol("columnMapping"), metadata(ID, mapped=True))
    assert_refusals(lake, [STRICT], {REFRESH: "column mapping"})


@pytest.mark.parametrize("as_int96", [False, True])
def test_the_log_says_which_timestamps_are_instants(lake, as_int96):
    rows = pa.table({"instant": [datetime(2024, 1, 1, 12, tzinfo=UTC)], "clock": [datetime(2024, 1, 1, 12)]})
    pq.write_table(rows, lake.folder / "a", use_deprecated_int96_timestamps=as_int96)
    lake.table.commit(protocol("timestampNtz"), metadata({"instant": "timestamp", "clock": "timestamp_ntz"}), add("a"))
    query = (
        "SELECT HOUR(instant), HOUR(value:instant::TIMESTAMP_LTZ), HOUR(clock), HOUR(value:clock::TIMESTAMP_NTZ) FROM t"
    )
    assert lake.rows(CREATE, "ALTER SESSION SET TIMEZONE = 'America/Los_Angeles'", query) == [(4, 4, 12, 12)]


def test_auto_refresh_comes_before_a_statement_is_found_wrong(lake):
    table = lake.table
    table.commit(protocol(), metadata({"a": "boolean"}))
    lake.sql(f"{CREATE} AUTO_REFRESH = TRUE")
    columns = {"a": {"type": "array", "elementType": "long", "containsNull": True}}
    table.commit(metadata(columns), table.file("a", {"a": [[7, 8]]}))
    assert lake.rows("SELECT ARRAY_SIZE(a) FROM t") == [(2,)]
    table.commit(metadata(columns | ID))
    assert lake.rows("CREATE VIEW v AS SELECT id FROM t", "SELECT * FROM v") == [(None,)]
