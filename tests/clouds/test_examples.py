"""The files of examples/, as they are, on Azure and S3. The expected rows are deltalake's."""

import datetime
import sys
from decimal import Decimal

import pyarrow
import pytest

from tests.clients.support import ROOT, STRICT, literal
from tests.services.process import dev

sys.path.insert(0, *dev("pip", "delta"))

from deltalake import DeltaTable, write_deltalake  # noqa: E402

ODD_NAME = 'it\'s "odd") --'
# Each source column, and its name in the external table.
NAMES = {
    "id": "ID",
    "Value": "VALUE_2",
    "value_1": "VALUE_1",
    ODD_NAME: ODD_NAME,
    "order": "ORDER",
    "sold": "SOLD",
    "region": "REGION",
    "shop": "SHOP",
}


def example(name):
    return (ROOT / "examples" / name).read_text().rstrip().removesuffix(";")


def sales(ids):
    return pyarrow.table(
        {
            "id": ids,
            "Value": pyarrow.array([Decimal(n) / 4 for n in ids], pyarrow.decimal128(9, 2)),
            "value_1": [n % 2 == 0 for n in ids],
            ODD_NAME: [f"note {n}" if n % 5 else None for n in ids],
            "order": [n / 8 for n in ids],
            "sold": [datetime.date(2024, 2, 1) + datetime.timedelta(days=n) for n in ids],
            "region": [("north", "south", None)[n % 3] for n in ids],
            "shop": [f"s{n % 2}" for n in ids],
        }
    )


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    root = tmp_path_factory.mktemp("tables")
    folder, partitions = root / "sales", ["region", "shop"]
    # Only superseded files have this column, and only the last ones have `sold`.
    write_deltalake(folder, sales([0]).append_column("dropped", [[1]]), partition_by=partitions)
    first = sales(list(range(1, 21))).drop_columns("sold")
    write_deltalake(folder, first, mode="overwrite", schema_mode="overwrite", partition_by=partitions)
    DeltaTable(folder).delete("id % 4 = 0")
    DeltaTable(folder).create_checkpoint()
    write_deltalake(folder, sales(list(range(21, 31))), mode="append", schema_mode="merge")
    DeltaTable(folder).delete("id = 23")

    write_deltalake(root / "flat", pyarrow.table({"VALUE": [7]}))
    write_deltalake(root / "emptied", pyarrow.table({"id": [1]}))
    DeltaTable(root / "emptied").delete()
    return root


@pytest.fixture(params=["azure", "aws"])
def stage(request, tarn, tables):
    """The statements that make `lake`, a stage that holds the tables."""
    cloud = request.getfixturevalue(request.param)
    bucket = cloud.new_bucket()
    for path in tables.rglob("*"):
        if path.is_file():
            bucket.put(f"year=2024/{path.relative_to(tables)}", path.read_bytes())
    tarn.env |= cloud.env
    return [
        cloud.storage_integration("store", bucket.url),
        f"CREATE STAGE lake URL = '{bucket.url}year=2024/' STORAGE_INTEGRATION = store",
    ]


def test_the_procedure_and_the_statement_give_the_tables_rows(tarn, stage, tables):
    rows = DeltaTable(tables / "sales").to_pyarrow_table(engine="datafusion").to_pylist()
    expected = [
        {NAMES[name]: str(cell) if isinstance(cell, datetime.date) else cell for name, cell in row.items()}
        for row in sorted(rows, key=lambda row: row["id"])
    ]
    assert len(expected) == 24
    select = "SELECT * EXCLUDE value FROM sales ORDER BY id"
    odd_table = '"a\'); DROP STAGE lake; --"'

    *_, by_procedure, _, flat = tarn.sql(
        STRICT,
        *stage,
        example("delta_table_procedure.sql"),
        "CALL create_delta_table('sales', '@lake/sales')",
        select,
        f"CALL create_delta_table({literal(odd_table)}, '@lake/flat/')",
        f"SELECT * EXCLUDE value FROM {odd_table}",
    )
    assert by_procedure == expected
    assert flat == [{"VALUE_1": 7}]
    assert tarn.sql(*stage, example("delta_table.sql"), select)[-1] == expected


def test_the_procedure_raises_its_own_exceptions_and_leaves_tables_as_they_were(tarn, stage):
    tarn.sql(*stage, example("delta_table_procedure.sql"), "CREATE TABLE taken AS SELECT 1 AS n", data="lake")
    for name, location, message in [
        ("t", "@lake/missing/", "The folder does not exist"),
        ("t", "@lake/sal", "The folder does not exist"),
        ("t", "@lake/sales/ PATTERN = 'x'", "must be a stage and a plain path"),
        ("t", "@lake/emptied/", "has no files"),
        ("taken", "@lake/sales/", "already exists"),
    ]:
        assert message in tarn.error(STRICT, f"CALL create_delta_table('{name}', {literal(location)})", data="lake")
    assert tarn.sql("SHOW EXTERNAL TABLES", "SELECT n FROM taken", data="lake") == [[], [{"N": 1}]]
