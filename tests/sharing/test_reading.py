"""What recipients read."""

import io

import delta_sharing
import pyarrow.parquet as pq
import pytest

from tests.delta.tables import Table, inline_vector, metadata, protocol
from tests.iceberg.served.lake import StatementError
from tests.iceberg.served.samples import NESTED, PRIMITIVES, fill


def delta_table(share):
    folder = share.lake.files / f"{share.name}_stage"
    (folder / "_delta_log").mkdir(parents=True)
    share.sql(f"CREATE STAGE S URL = 'file://{folder}/'")
    return Table(lambda name, content: (folder / name).write_bytes(content)), folder


def rows_in(files):
    return [row for content in files for row in pq.read_table(io.BytesIO(content)).to_pylist()]


@pytest.mark.parametrize("kind", ["TABLE", "ICEBERG TABLE"])
def test_both_see_new_rows(share, kind):
    share.sql(f"CREATE {kind} T (ID INT, NAME STRING)")
    share.offer("TABLE T")
    share.mount()
    assert share.by_pandas() == share.by_tarn() == []
    share.sql("INSERT INTO T VALUES (1, 'a'), (2, 'b')")
    assert share.by_pandas() == share.by_tarn() == [(1, "a"), (2, "b")]
    share.sql("INSERT INTO T VALUES (3, 'c')", "DELETE FROM T WHERE ID = 1", "ALTER TABLE T ADD COLUMN N INT")
    share.sql("UPDATE T SET N = 7")
    assert share.by_pandas() == share.by_tarn() == [(2, "b", 7), (3, "c", 7)]


def test_a_table_that_is_offered_later_appears(share):
    share.mount()
    share.sql("CREATE TABLE T AS SELECT 1 AS ID")
    share.offer("TABLE T")
    assert share.by_tarn() == [(1,)]
    [shown] = [row for row in share.consumer.sql("SHOW SHARES") if row[3] == share.name]
    assert shown[1:5] == ("INBOUND", share.name, share.name, share.name)


@pytest.mark.parametrize("source", ["T", "V"])
def test_a_tarn_gets_every_type(share, source):
    fill(share, PRIMITIVES + NESTED)
    share.sql("CREATE SECURE VIEW V AS SELECT *, '2026-01-02 03:04:05.5 +02:00'::TIMESTAMP_TZ AS ZONED FROM T")
    share.offer("TABLE T", "VIEW V")
    share.mount()
    assert share.by_tarn(source) == share.sql(f"SELECT * FROM {source} ORDER BY 1")


def test_a_plain_delta_table_is_its_own_files(share):
    table, folder = delta_table(share)
    first = table.file("a.parquet", {"id": [1]}, partitionValues={"city": "Oslo"})
    table.commit(protocol(), metadata({"id": "long", "city": "string"}, ["city"]), first)
    share.sql("CREATE EXTERNAL TABLE T LOCATION = @S TABLE_FORMAT = DELTA")
    share.offer("EXTERNAL TABLE T")
    share.mount()
    assert share.files() == [(folder / "a.parquet").read_bytes()]
    assert str(folder) not in str(share.file_urls())
    table.commit(table.file("b.parquet", {"id": [2]}, partitionValues={"city": "Lima"}))
    share.sql("ALTER EXTERNAL TABLE T REFRESH")
    assert share.by_pandas() == share.by_tarn() == [(1, "Oslo"), (2, "Lima")]


def test_no_file_holds_what_is_hidden(share):
    table, _ = delta_table(share)
    file = table.file("a.parquet", {"id": [1, 2], "secret": ["x", "y"]}, deletionVector=inline_vector([1]))
    table.commit(protocol("deletionVectors"), metadata({"id": "long", "secret": "string"}), file)
    share.sql(
        "CREATE EXTERNAL TABLE DELETED LOCATION = @S TABLE_FORMAT = DELTA",
        "CREATE EXTERNAL TABLE NARROW (ID INT AS (VALUE:id::INT)) LOCATION = @S PATTERN = '.*parquet' "
        "FILE_FORMAT = (TYPE = PARQUET)",
        "CREATE ICEBERG TABLE MERGED (ID INT) ICEBERG_MERGE_ON_READ_BEHAVIOR = 'ENABLED'",
        "INSERT INTO MERGED SELECT SEQ4() FROM TABLE(GENERATOR(ROWCOUNT => 1000))",
        "DELETE FROM MERGED WHERE ID = 5",
        "CREATE ICEBERG TABLE DROPPED (ID INT, SECRET STRING) AS SELECT 1, 'x'",
        "ALTER ICEBERG TABLE DROPPED DROP COLUMN SECRET",
        f"CREATE SECURE VIEW OWN AS SELECT ID FROM MERGED WHERE ID = 1 AND CURRENT_ACCOUNT() = '{share.name}'",
    )
    share.offer("EXTERNAL TABLE DELETED", "EXTERNAL TABLE NARROW", "TABLE MERGED", "TABLE DROPPED", "VIEW OWN")
    assert rows_in(share.files("DELETED")) == [{"ID": 1, "SECRET": "x"}]
    assert rows_in(share.files("NARROW")) == [{"ID": 1}, {"ID": 2}]
    assert rows_in(share.files("MERGED")) == [{"ID": n} for n in range(1000) if n != 5]
    assert rows_in(share.files("DROPPED")) == rows_in(share.files("OWN")) == [{"ID": 1}]


def test_nothing_else_is_listed_or_read(share):
    share.sql(
        "CREATE TABLE T AS SELECT 1 AS ID",
        "CREATE TABLE PRIVATE AS SELECT 2 AS ID",
        f"CREATE SHARE {share.name}_OTHER",
        f"GRANT USAGE ON DATABASE {share.name} TO SHARE {share.name}_OTHER",
        f"GRANT USAGE ON SCHEMA PUBLIC TO SHARE {share.name}_OTHER",
        f"GRANT SELECT ON PRIVATE TO SHARE {share.name}_OTHER",
    )
    share.offer("TABLE T")
    share.mount()
    listed = delta_sharing.SharingClient(str(share.profile)).list_all_tables()
    assert [(table.share, table.schema, table.name) for table in listed] == [(share.name, "PUBLIC", "T")]
    assert [row[1] for row in share.consumer.sql(f"SHOW TABLES IN DATABASE {share.name}")] == ["T"]
    for name in (share.name, f"{share.name}_OTHER"):
        assert share.ask("POST", f"/{name}/schemas/PUBLIC/tables/PRIVATE/query", {}).status == 404
    with pytest.raises(StatementError, match="does not exist"):
        share.by_tarn("PRIVATE")
    assert not share.lake.log_in(share.name, share.token)["success"]
    assert share.lake.rest(share.token, "GET", f"{share.name}/namespaces").status == 401
    [url] = share.file_urls()
    assert share.lake.request("GET", url[:-8] + "A" * 8).status == 403


@pytest.mark.parametrize(
    "change", ["INSERT INTO T VALUES (2)", "DELETE FROM T", "DROP TABLE T", "CREATE TABLE U (N INT)", "CREATE SCHEMA S"]
)
def test_a_mounted_share_is_read_only(share, change):
    share.sql("CREATE TABLE T AS SELECT 1 AS ID")
    share.offer("TABLE T")
    share.mount()
    with pytest.raises(StatementError, match="(?i)read-only|share|privileges"):
        share.consumer.sql(f"USE SCHEMA {share.name}.PUBLIC", change, session=share.consumer.token())
    assert share.by_tarn() == [(1,)]
