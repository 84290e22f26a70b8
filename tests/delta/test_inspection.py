"""A Delta table as `tarn infer`, TABLE_PARTITIONS and TABLE_VERSIONS see it."""

import json

import deltalake
import pyarrow as pa

from tests.delta.tables import CREATE


def test_what_deltalake_wrote(lake, tarn):
    for ids, cities in (([1, 2], ["Oslo", None]), ([3], ["Oslo"])):
        rows = pa.table({"id": ids, "city": cities})
        deltalake.write_deltalake(lake.folder, rows, mode="append", partition_by=["city"])
    deltalake.DeltaTable(lake.folder).delete("id = 3")
    history = deltalake.DeltaTable(lake.folder).history()

    versions = lake.rows(CREATE, "SELECT version, operation FROM TABLE(information_schema.table_versions('t'))")
    assert versions == [(commit["version"], commit["operation"]) for commit in history]
    files = pa.table(deltalake.DeltaTable(lake.folder).get_add_actions(flatten=True)).to_pylist()
    expected = [({"city": file["partition.city"]}, 1, file["size_bytes"]) for file in files]
    assert sorted(lake.rows("SELECT * FROM TABLE(table_partitions('t'))"), key=str) == sorted(expected, key=str)

    proposal = json.loads(lake.rows("SELECT SYSTEM$PROPOSE_TABLE('@s/t')")[0][0])
    assert [(column["name"], column["partition"]) for column in proposal["columns"]] == [("ID", False), ("CITY", True)]
    assert sorted(proposal["rows"]) == [["1", "Oslo"], ["2", None]]
    statements = tarn.run("infer", lake.folder).stdout.split(";\n")[:-1]
    assert tarn.rows(*statements, "SELECT id FROM t ORDER BY id") == [(1,), (2,)]
