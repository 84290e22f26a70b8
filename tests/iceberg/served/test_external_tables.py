"""Parquet and Delta external tables, read as Iceberg by pyiceberg and Spark."""

import re
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.exceptions import BadRequestError, NoSuchTableError

from tests.delta.tables import Table, inline_vector, metadata, protocol, remove
from tests.iceberg.served.lake import error_of
from tests.iceberg.served.samples import arrow_rows

PARQUET = "LOCATION = @S/t FILE_FORMAT = (TYPE = PARQUET)"
DELTA = "CREATE EXTERNAL TABLE T LOCATION = @S/t TABLE_FORMAT = DELTA"
REFRESH = "ALTER EXTERNAL TABLE T REFRESH"
ID = "ID INT AS (VALUE:id::INT)"


class Folder:
    """That of table T, in the stage S."""

    def __init__(self, db):
        self.path = db.lake.files / f"{db.name}_stage/t"
        self.path.mkdir(parents=True)
        self.delta = Table(self.put)
        db.sql(f"CREATE STAGE S URL = 'file://{self.path.parent}/'")

    def put(self, name, content):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(content)

    def parquet(self, name, /, **columns):
        self.delta.file(name, columns)


@pytest.fixture
def folder(db):
    return Folder(db)


def scanned(db, *row_filter):
    return arrow_rows(db.table().scan(*row_filter).to_arrow())


def test_parquet_files_are_served_with_their_partitions_and_follow_a_refresh(db, folder):
    folder.parquet("2026-01-01/a.parquet", id=[1, 2], name=["a", None], unused=[0, 0])
    folder.parquet("2026-01-02/b.parquet", id=pa.array([3], pa.int32()))
    day = "DAY DATE AS (SPLIT_PART(METADATA$FILENAME, '/', 2)::DATE)"
    db.sql(f"CREATE EXTERNAL TABLE T ({ID}, LABEL TEXT AS (VALUE:name::TEXT), {day}) PARTITION BY (DAY) {PARQUET}")
    first, second = date(2026, 1, 1), date(2026, 1, 2)
    assert db.catalog().list_tables("PUBLIC") == [("PUBLIC", "T")]
    assert scanned(db) == [(1, "a", first), (2, None, first), (3, None, second)]
    [task] = db.table().scan("DAY = '2026-01-02'").plan_files()
    assert task.file.file_path == f"file://{folder.path}/2026-01-02/b.parquet"

    (folder.path / "2026-01-01/a.parquet").unlink()
    folder.parquet("2026-01-02/c.parquet", id=[4], name=["d"])
    db.sql(REFRESH)
    assert scanned(db) == [(3, None, second), (4, "d", second)]
    location = db.load()["metadata-location"]
    assert db.load()["metadata-location"] == location
    db.sql("DROP TABLE T")
    with pytest.raises(NoSuchTableError):
        db.table()
    assert (folder.path / "2026-01-02/c.parquet").exists()


def test_delta_with_mapped_columns_partitions_and_deleted_rows(db, folder, spark):
    def part(name, ids, city, **members):
        return folder.delta.file(name, {"col-1": ids}, partitionValues={"col-2": city}, **members)

    schema = metadata({"id": "long", "city": "string"}, ["city"], mapped=True)
    oslo = part("a.parquet", [1, 2, 3], "Oslo", deletionVector=inline_vector([1]))
    folder.delta.commit(protocol("deletionVectors", "columnMapping"), schema, oslo, part("b.parquet", [4], None))
    db.sql(DELTA)
    assert scanned(db) == spark.rows("SELECT * FROM T") == [(1, "Oslo"), (3, "Oslo"), (4, None)]
    folder.delta.commit(remove("b.parquet"), part("c d.parquet", [5], "Lima"))
    db.sql(REFRESH)
    assert scanned(db) == spark.rows("SELECT * FROM T") == [(1, "Oslo"), (3, "Oslo"), (5, "Lima")]
    assert spark.rows("SELECT ID FROM T WHERE CITY = 'Lima'") == [(5,)]
    read = {Path(task.file.file_path.removeprefix("file://")) for task in db.table().scan().plan_files()}
    assert read == {folder.path / "a.parquet", folder.path / "c d.parquet"}
    assert {tuple(pq.read_schema(path).names) for path in db.folder.rglob("*.parquet")} == {("file_path", "pos")}


def test_nested_columns(db, folder):
    folder.parquet("a.parquet", id=[1], tags=[["x", None]], at=[{"x": 1.5, "y": "a"}])
    db.sql(f"CREATE EXTERNAL TABLE T ({ID}, TAGS ARRAY AS (VALUE:tags::ARRAY), AT VARIANT AS (VALUE:at)) {PARQUET}")
    assert scanned(db) == [(1, ["x", None], {"x": 1.5, "y": "a"})]


@pytest.mark.parametrize(
    ("definition", "reason"),
    [
        (f"(N INT AS (VALUE:id::INT + 1)) {PARQUET}", "column N: it is computed"),
        (f"(N TEXT AS (VALUE:id::TEXT)) {PARQUET}", "hold it as long"),
        (PARQUET, "no column but VALUE"),
        ("(N INT AS (VALUE:c1::INT)) LOCATION = @S/t/csv FILE_FORMAT = (TYPE = CSV)", "are CSV"),
    ],
)
def test_a_refusal_gives_the_reason_and_a_statement_that_works(db, folder, definition, reason):
    if "CSV" in definition:
        folder.put("csv/a.csv", b"1\n2\n")
    else:
        folder.parquet("a.parquet", id=[1, 2])
    db.sql(f"CREATE EXTERNAL TABLE T {definition}")
    with pytest.raises(BadRequestError, match=reason) as refusal:
        db.table()
    db.sql(re.search("CREATE ICEBERG TABLE .*", str(refusal.value))[0])
    assert len(db.table("T_ICEBERG").scan().to_arrow()) == 2


def test_it_is_read_only_and_needs_select(db, folder):
    folder.delta.append(1)
    db.sql(DELTA)
    change = [{"action": "set-properties", "updates": {"a": "b"}}]
    assert error_of(db.commit([], change))[0] in (400, 403)
    assert error_of(db.rest("DELETE", "namespaces/PUBLIC/tables/T"))[0] in (400, 403)
    assert error_of(db.client().rest("GET", "namespaces/PUBLIC/tables/T"))[0] == 404
    assert scanned(db.client("SELECT ON EXTERNAL TABLE T")) == [(1,)]
