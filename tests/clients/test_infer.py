"""`tarn infer`: what it prints is run, and the table must hold what was written."""

import gzip
import json
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.clients.support import Stage, literal, tuples


@pytest.fixture
def sales(tarn):
    return Stage(tarn.cwd / "sales")


def table_of(tarn, *arguments, name="sales", flags=()):
    """The DDL, and the rows of the table that it makes."""
    inferred = tarn.run("infer", *arguments, *flags)
    assert inferred.returncode == 0, inferred.stderr
    result = tarn.run("sql", "--format", "json", *flags, stdin=f"{inferred.stdout}SELECT * FROM {name}")
    assert result.returncode == 0, inferred.stdout + result.stderr
    rows = json.loads(result.stdout.splitlines()[-1], parse_float=Decimal)
    return inferred.stdout, sorted(({key: row[key] for key in row if key != "VALUE"} for row in rows), key=str)


def test_csv_with_awkward_names_and_other_files(tarn, sales):
    header = "Order ID;select;value;a'b\"<i>;Order-ID\n"
    sales.write("day=2026-01-01/a.csv", header + "1;x;1,5;;7\n")
    sales.write("day=2026-01-02/b.csv.gz", gzip.compress((header + "2;y;2,25;z;8\n").encode()))
    sales.write("README.txt", "Not data.")
    sales.write("_SUCCESS", "done")
    ddl, rows = table_of(tarn, "sales")
    assert "PARTITION BY (DAY)" in ddl and ddl.startswith("-- PATTERN leaves out 1 file")
    assert list(rows[0]) == ["ORDER_ID", "SELECT_", "VALUE_1", "A_B_I", "ORDER_ID_1", "DAY"]
    assert tuples(rows) == [
        (1, "x", Decimal("1.5"), None, 7, "2026-01-01"),
        (2, "y", Decimal("2.25"), "z", 8, "2026-01-02"),
    ]


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["2026/01/31/a.json", "2026/02/01/a.json"], [{"FILE_DATE": "2026-01-31"}, {"FILE_DATE": "2026-02-01"}]),
        (["é_2026-01-31.json", "é_2026-02-01.json"], [{"FILE_DATE": "2026-01-31"}, {"FILE_DATE": "2026-02-01"}]),
        (
            ["eu/n=1/a.json", "us/n=__HIVE_DEFAULT_PARTITION__/a.json"],
            [{"FOLDER": "eu", "N": 1}, {"FOLDER": "us", "N": None}],
        ),
        (["zip=0150/a.json", "zip=9000/a.json"], [{"ZIP": "0150"}, {"ZIP": "9000"}]),
        (["2026-02-30/a.json", "2026-03-01/a.json"], [{"FOLDER": "2026-02-30"}, {"FOLDER": "2026-03-01"}]),
        (["a.json", "deeper/b.json"], [{}, {}]),
    ],
)
def test_partitions_come_from_paths(tarn, sales, paths, expected):
    for number, path in enumerate(paths):
        sales.write(path, json.dumps({"id": number}))
    assert table_of(tarn, "sales")[1] == [{"ID": number} | values for number, values in enumerate(expected)]


def test_numbers_have_room_and_columns_may_move(tarn, sales):
    sales.write("a.csv", "id,city\n1,Oslo\n")
    sales.write("b.csv", "City,id\nLima,2\n")
    ddl, rows = table_of(tarn, "sales")
    assert tuples(rows) == [(1, "Oslo"), (2, "Lima")] and "NUMBER(38,0)" in ddl


def test_a_delimiter_within_quotes_is_text(tarn, sales):
    sales.write("a.csv", '"a;b",n\n"c;d",1\n')
    assert table_of(tarn, "sales")[1] == [{"A_B": "c;d", "N": 1}]


@pytest.mark.parametrize(("count", "cause"), [(3, "'Total'"), (300, "a later value")])
def test_a_line_of_totals_is_doubted(tarn, sales, count, cause):
    sales.write("a.csv", "id,amount\n" + "".join(f"{n},1\n" for n in range(count)) + f"Total,{count}\n")
    assert f"ID is text because of {cause}" in tarn.run("infer", "sales").stdout.splitlines()[0]


def test_one_parquet_file_under_a_given_name(tarn, sales):
    pq.write_table(
        pa.table({"id": [1], "tags": [["a"]], "Unit price": [Decimal("1.50")]}), sales.path("it's (1).parquet")
    )
    sales.write("other.csv", "1\n")
    rows = table_of(tarn, "sales/it's (1).parquet", "--name", '"my t"', name='"my t"')[1]
    assert rows == [{"ID": 1, "TAGS": ["a"], "UNIT_PRICE": Decimal("1.50")}]


def test_a_bucket(tarn, sales):
    sales.write("in/orders/2026-01-01/a.csv", "id,city\n1,Oslo\n")
    ddl, rows = table_of(tarn, "s3://acme/in/orders", name="orders", flags=["--map", "s3://acme=sales"])
    assert "STORAGE INTEGRATION" in ddl and tuples(rows) == [(1, "Oslo", "2026-01-01")]


def test_iceberg(tarn, sales):
    sales.folder.mkdir()
    tarn.sql(
        "CREATE EXTERNAL VOLUME v STORAGE_LOCATIONS = "
        f"((NAME = 'l' STORAGE_PROVIDER = 'LOCAL' STORAGE_BASE_URL = {literal(f'file://{sales.folder}/')}))",
        "CREATE ICEBERG TABLE t (id INT) EXTERNAL_VOLUME = 'v' BASE_LOCATION = 't' AS SELECT 1",
        "INSERT INTO t VALUES (2)",
        data=tarn.cwd / "lake",
    )
    [folder] = sales.folder.iterdir()
    assert table_of(tarn, folder, name="t")[1] == [{"ID": 1}, {"ID": 2}]


@pytest.mark.parametrize(("path", "cause"), [("missing", "is no folder"), ("sales", "no files with data")])
def test_errors(tarn, sales, path, cause):
    sales.write("empty.csv", "")
    result = tarn.run("infer", path)
    assert (result.returncode, result.stdout) == (1, "") and cause in result.stderr
