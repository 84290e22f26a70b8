"""TPC-H on two workers."""

import os
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from bench import tpch
from bench.context import Context

pytestmark = pytest.mark.long
FILES_OF_A_TABLE = 4


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    cache = Path(os.environ["TARN_CACHE"], "bench")
    cache.mkdir(exist_ok=True)
    return Context(cache, tmp_path_factory.mktemp("tpch"), scale=0.05, runs=1, threads=2)


@pytest.fixture(scope="module")
def tables(site, context):
    db, data = site.new_schema(), tpch.generate(context)
    for name in tpch.TABLES:
        rows = pq.read_table(data.file(name))
        size = -(-len(rows) // FILES_OF_A_TABLE)
        for start in range(0, len(rows), size):
            db.put_parquet(f"{name}/{start}.parquet", rows.slice(start, size))
    db.local(*data.external_tables("S"))
    return db


def nodes_that_read(stage):
    for task in stage["tasks"]:
        if task["stats"]["physicalInputPositions"] > 0:
            yield task["taskStatus"]["nodeId"]
    for inner in stage["subStages"]:
        yield from nodes_that_read(inner)


@pytest.mark.parametrize("number", range(1, 23))
def test_a_query_gives_the_local_answer(site, context, tables, number):
    query = tpch.queries(context)[number - 1]
    login = {"database": site.database.name, "schema": tables.name}
    here, there = (site.lake.connect(**login, warehouse=name).cursor().execute(query) for name in (None, "BIG"))
    expected = here.fetchall()
    assert expected and (there.description, there.fetchall()) == (here.description, expected)
    statistics = site.cluster.query(tables.trino_id(there.sfqid))
    assert set(nodes_that_read(statistics["outputStage"])) == {worker.name for worker in site.cluster.workers}
