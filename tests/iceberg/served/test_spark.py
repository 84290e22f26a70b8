"""Spark and Tarn read each other's commits through Tarn's catalog."""

import json
from dataclasses import replace

import pytest

from tests.clients.support import literal
from tests.iceberg.served.history import COLUMNS, MODES, STAGES, History
from tests.iceberg.served.lake import StatementError
from tests.iceberg.served.samples import (
    NESTED,
    PRIMITIVES,
    TRANSFORMS,
    comparable,
    fill,
    partition_by,
    rows_of,
    sources,
)

# Spark has no TIME in Iceberg tables, and takes a UUID for text.
SCALARS = [
    replace(c, values=list(map(str, c.values))) if c.kind == "uuid" else c for c in PRIMITIVES if c.kind != "time"
]
DOCUMENTS = [
    {"a": [1, 2.5, None], "b": {"é": "x" * 100}},
    [],
    "text",
    -(2**40),
    True,
    None,
    {f"k{n}": n for n in range(300)},
]


def constant(column, value):
    if column.kind in ("binary", "fixed"):
        return f"X'{value.hex()}'"
    renamed = {"timestamp": "timestamp_ntz", "timestamptz": "timestamp", "uuid": "string"}
    return f"CAST('{value}' AS {renamed.get(column.kind, column.iceberg)})"


def assert_filters_find(spark, columns):
    """Iceberg skips a row's file if its bounds or its partition rule out any of the row's values."""
    rows = range(6)
    tests = (" AND ".join(f"{column.name} = {constant(column, column.values[n])}" for column in columns) for n in rows)
    assert spark.rows(" UNION ALL ".join(f"SELECT ID FROM T WHERE {test}" for test in tests)) == [(n,) for n in rows]


def merge_on_read(version):
    modes = ", ".join(f"'write.{verb}.mode' = 'merge-on-read'" for verb in ("delete", "update", "merge"))
    return f"TBLPROPERTIES ('format-version' = '{version}', {modes})"


@pytest.mark.parametrize("version", [2, 3])
def test_every_type_there_and_back(db, spark, version):
    columns = SCALARS + NESTED
    fill(db, columns, f"ICEBERG_VERSION = {version}")
    assert spark.rows("SELECT * FROM T") == comparable(rows_of(columns))
    # Without nested columns, Spark uses another Parquet reader.
    assert spark.rows(f"SELECT ID, {', '.join(c.name for c in SCALARS)} FROM T") == comparable(rows_of(SCALARS))
    # Java takes a UUID to be signed, and so misses rows even in files that it wrote.
    assert_filters_find(spark, [column for column in SCALARS if column.kind != "uuid"])
    spark.run(f"CREATE TABLE COPIED USING iceberg TBLPROPERTIES ('format-version' = '{version}') AS SELECT * FROM T")
    assert comparable(db.sql("SELECT * FROM COPIED")) == comparable(rows_of(columns))


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_each_transform_of_each_type(db, spark, transform):
    # Java puts a length before a fixed value in a manifest, against the Avro specification.
    columns = [c for c in sources(transform, SCALARS) if (transform, c.kind) != ("identity", "fixed")]
    fill(db, columns, partition_by(transform, columns), rows_at_once=8)
    assert_filters_find(spark, columns)
    # Spark writes each row again. Should it choose another partition, there would be more of them.
    before = spark.rows("SELECT COUNT(*), SUM(record_count) * 2 FROM PUBLIC.T.partitions")
    spark.run("INSERT INTO T SELECT * FROM T")
    assert spark.rows("SELECT COUNT(*), SUM(record_count) FROM PUBLIC.T.partitions") == before
    assert comparable(db.sql("SELECT * FROM T")) == comparable(rows_of(columns) * 2)


@pytest.mark.parametrize("mode", MODES)
def test_spark_reads_tarns_changes(db, spark, mode):
    history = History(db, mode)
    for stage, statements in STAGES.items():
        history.run(*statements)
        assert spark.rows("SELECT * FROM T") == history.expected(), stage
        condition = "QTY >= 1000 OR PRICE < 9.25 OR ID = 91"
        assert spark.rows(f"SELECT * FROM T WHERE {condition}") == history.expected(condition), stage
    # Answered from the manifests, where there are no delete files.
    assert spark.rows("SELECT COUNT(*), MAX(QTY) FROM T") == [(len(history.expected()), 5_000_000_000)]


@pytest.mark.parametrize(
    ("properties", "delete_formats"),
    [("", []), (merge_on_read(2), [("PARQUET",)]), (merge_on_read(3), [("PUFFIN",)])],
    ids=["copy-on-write", "position deletes", "deletion vectors"],
)
def test_tarn_reads_sparks_changes(db, spark, properties, delete_formats):
    def check():
        assert comparable(db.sql("SELECT * FROM T")) == spark.rows("SELECT * FROM T") != []

    spark.run(f"CREATE TABLE T ({COLUMNS.lower()}) USING iceberg PARTITIONED BY (region) {properties}")
    spark.run(*STAGES["changed rows"])
    check()
    assert spark.rows("SELECT DISTINCT file_format FROM PUBLIC.T.delete_files") == delete_formats

    spark.run(
        "ALTER TABLE T RENAME COLUMN note TO remark",
        "ALTER TABLE T ADD COLUMN note INT AFTER id",
        "ALTER TABLE T ALTER COLUMN qty TYPE BIGINT",
        "ALTER TABLE T DROP COLUMN ratio",
        "ALTER TABLE T REPLACE PARTITION FIELD region WITH bucket(2, id)",
        "INSERT INTO T VALUES (80, 1, 'north', 5000000000, 1.5, 'new'), (81, 2, NULL, 1, 2.5, 'new')",
    )
    # These files have deletes of Spark's already, and Tarn's must add to them.
    db.sql("ALTER ICEBERG TABLE T SET ICEBERG_MERGE_ON_READ_BEHAVIOR = 'ENABLED'")
    before = db.ids()
    db.sql("DELETE FROM T WHERE id IN (9, 10, 81)")
    spark.run("DELETE FROM T WHERE id IN (11, 15)")
    check()
    assert db.ids() == sorted(set(before) - {9, 10, 11, 15, 81})

    rows = comparable(db.sql("SELECT * FROM T"))
    spark.run(
        f"CALL system.rewrite_data_files(table => '{db.name}.PUBLIC.T', options => map('rewrite-all', 'true'))",
        f"CALL system.rewrite_manifests('{db.name}.PUBLIC.T')",
    )
    assert comparable(db.sql("SELECT * FROM T")) == rows


def test_overwrite_replace_rename_and_drop(db, spark):
    spark.run(
        "CREATE TABLE T USING iceberg PARTITIONED BY (P) AS SELECT * FROM VALUES (1, 'a'), (2, 'b') AS v (ID, P)",
        "INSERT OVERWRITE T PARTITION (P = 'a') VALUES (3)",
    )
    assert db.ids() == [2, 3]
    spark.run("REPLACE TABLE T USING iceberg AS SELECT 'x' AS NAME, 4 AS ID")
    db.sql("INSERT INTO T VALUES ('y', 5)")
    spark.run("CREATE NAMESPACE OTHER", "ALTER TABLE T RENAME TO OTHER.U")
    assert comparable(db.sql("SELECT * FROM OTHER.U")) == spark.rows("SELECT * FROM OTHER.U") == [("x", 4), ("y", 5)]
    assert spark.rows("SHOW TABLES IN OTHER") == [("OTHER", "U", False)]
    spark.run("DROP TABLE OTHER.U", "DROP NAMESPACE OTHER")
    with pytest.raises(StatementError, match="does not exist"):
        db.ids("OTHER.U")


def test_variants(db, spark):
    db.create("ID INT, V VARIANT", "ICEBERG_VERSION = 3")
    texts = [literal(json.dumps(document)) for document in DOCUMENTS] + ["NULL"]
    db.sql("INSERT INTO T " + " UNION ALL ".join(f"SELECT {n}, PARSE_JSON({text})" for n, text in enumerate(texts)))
    db.sql("INSERT INTO T SELECT 10, OBJECT_CONSTRUCT('day', '2024-02-29'::DATE, 'bytes', x'00ff', 'n', 1.25)::VARIANT")
    read = spark.rows("SELECT ID, to_json(V), V IS NULL FROM T WHERE ID < 10")
    expected = [(document, False) for document in DOCUMENTS] + [(None, True)]
    assert [(json.loads(text or "null"), is_null) for _, text, is_null in read] == expected
    types = "OBJECT<bytes: BINARY, day: DATE, n: DECIMAL(3,2)>"
    assert spark.rows("SELECT schema_of_variant(V) FROM T WHERE ID = 10") == [(types,)]

    spark.run("INSERT INTO T SELECT ID + 100, parse_json(to_json(V)) FROM T WHERE ID < 10")
    assert db.sql("SELECT V, V IS NULL FROM T WHERE ID >= 100 ORDER BY ID") == expected


@pytest.mark.parametrize("behaviour", ["ENABLED", "DISABLED"])
def test_row_lineage(db, spark, behaviour):
    def lineage():
        """By the specification, a row keeps its id for life, and has the sequence number of its last change."""
        theirs = spark.rows("SELECT ID, _row_id, _last_updated_sequence_number FROM T")
        assert comparable(db.sql("SELECT ID, METADATA$ROW_ID, METADATA$LAST_UPDATED_SEQUENCE_NUMBER FROM T")) == theirs
        return theirs

    db.create("ID INT, N INT", f"ICEBERG_VERSION = 3 ICEBERG_MERGE_ON_READ_BEHAVIOR = '{behaviour}'")
    db.sql("INSERT INTO T VALUES (1, 0), (2, 0), (3, 0), (4, 0)", "INSERT INTO T VALUES (5, 0)")
    assert lineage() == [(1, 0, 1), (2, 1, 1), (3, 2, 1), (4, 3, 1), (5, 4, 2)]
    db.sql("DELETE FROM T WHERE ID = 1", "UPDATE T SET N = 1 WHERE ID = 3")
    spark.run("UPDATE T SET N = 2 WHERE ID = 4")
    db.sql(
        """MERGE INTO T USING (SELECT 5 AS K UNION ALL SELECT 6) S ON ID = K
           WHEN MATCHED THEN UPDATE SET N = 3 WHEN NOT MATCHED THEN INSERT VALUES (K, 0)"""
    )
    *kept, added = before = lineage()
    assert kept == [(2, 1, 1), (3, 2, 4), (4, 3, 5), (5, 4, 6)] and added[1] > 4 and added[2] == 6
    db.sql("ALTER ICEBERG TABLE T OPTIMIZE")
    assert lineage() == before
