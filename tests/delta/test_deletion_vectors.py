"""Deletion vectors, which `deltalake` does not write."""

import random
import uuid

import pyarrow as pa

from tests.clients.support import tuples
from tests.delta.tables import CREATE, ID, REFRESH, add, inline_vector, metadata, protocol, remove


def test_each_kind_of_storage_and_each_order_of_actions(lake):
    table, name = lake.table, uuid.UUID(int=2**127 + 12345)
    table.commit(protocol("deletionVectors"), metadata(ID), table.file("a.parquet", {"id": range(6)}))
    lake.sql(CREATE)
    vectors = [
        inline_vector([0]),
        *table.vectors(f"ab/deletion_vector_{name}.bin", ("ab", name), [0, 5], [0, 2, 5]),
        *table.vectors("a vector.bin", (lake.folder / "a vector.bin").as_uri(), range(6)),
        None,  # as RESTORE leaves it
    ]
    expected = [[1, 2, 3, 4, 5], [1, 2, 3, 4], [1, 3, 4], [], [0, 1, 2, 3, 4, 5]]
    for version, (old, new, ids) in enumerate(zip([None, *vectors], vectors, expected, strict=False), 1):
        actions = [remove("a.parquet", deletionVector=old), add("a.parquet", deletionVector=new)]
        table.commit(*(actions if version % 2 else reversed(actions)))
        assert lake.state(REFRESH) == (version, ids)
    past = lake.sql(*(f"SELECT id FROM t AT(VERSION => {version}) ORDER BY id" for version in range(1, 6)))
    assert [[row["ID"] for row in rows] for rows in past] == expected


def test_a_file_of_many_row_groups_that_threads_share(lake):
    dice, count, group = random.Random(1), 200_000, 9_000
    # A whole group, whole batches, both ends, and some of the rest.
    deleted = {0, count - 1, *range(2 * group, 3 * group), *range(70_000, 75_000), *dice.sample(range(count), 3000)}
    columns = {"id": pa.array(range(count)), "noise": [dice.randbytes(24) for _ in range(count)]}
    file = lake.table.file("a.parquet", columns, group, deletionVector=inline_vector(deleted))
    assert file["add"]["size"] > 4 * 2**20
    lake.table.commit(protocol("deletionVectors"), metadata(ID | {"noise": "binary"}), file)
    kept = [id for id in range(count) if id not in deleted]
    filters = {
        "TRUE": kept,
        "id > 150000": [id for id in kept if id > 150_000],
        "id BETWEEN 17000 AND 28000": [id for id in kept if 17_000 <= id <= 28_000],
        "id = 72000": [],
        "id IN (0, 1, 75001, 199999)": [id for id in kept if id in (1, 75_001)],
        "id % 7 = 0": [id for id in kept if id % 7 == 0],
        "metadata$file_row_number > 190000": [id for id in kept if id >= 190_000],
    }
    # Row numbers are those of the file, so they count deleted rows.
    shapes = [
        "COUNT(*), SUM(id)",
        "COUNT(noise), SUM(metadata$file_row_number - 1)",
        "COUNT(value), SUM(value:id::INT)",
    ]
    queries = {f"SELECT {shape} FROM t WHERE {where}": ids for where, ids in filters.items() for shape in shapes}
    _, total, misnumbered, *results = lake.sql(
        CREATE, "SELECT COUNT(*) FROM t", "SELECT id FROM t WHERE metadata$file_row_number <> id + 1", *queries
    )
    assert (tuples(total), misnumbered) == ([(len(kept),)], [])
    for (query, ids), rows in zip(queries.items(), results, strict=True):
        assert tuples(rows) == [(len(ids), sum(ids) if ids else None)], query


def test_a_vector_that_ends_a_row_group_spares_the_next(lake):
    gone = [*range(2_048, 3_000), *range(6_000, 9_000)]
    file = lake.table.file("a", {"id": range(10_000)}, row_group_size=3_000, deletionVector=inline_vector(gone))
    lake.table.commit(protocol("deletionVectors"), metadata(ID), file)
    assert lake.state(CREATE) == (0, sorted(set(range(10_000)) - set(gone)))
