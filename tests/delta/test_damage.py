"""A log that cannot be trusted gives an error that names the file, and the last good version stays."""

import shutil
import uuid

import pytest

from tests.delta.tables import (
    CREATE,
    ID,
    IDS,
    REFRESH,
    add,
    commit_name,
    inline_vector,
    metadata,
    protocol,
    remove,
)

VECTOR_ID = uuid.UUID(int=7)
VECTOR_FILE = f"deletion_vector_{VECTOR_ID}.bin"
GOOD = (0, [1, 2, 3])


@pytest.fixture
def table(lake):
    lake.table.append(1, 2, 3)
    lake.sql(CREATE)
    return lake.table


def assert_refused(lake, *words):
    error = lake.error(REFRESH)
    assert all(word in error for word in words), error
    assert lake.state() == GOOD


def delete_first_row(table):
    [vector] = table.vectors(VECTOR_FILE, ("", VECTOR_ID), [0])
    table.commit(protocol("deletionVectors"), remove("1.parquet"), add("1.parquet", deletionVector=vector))


def test_a_truncated_commit_holds_back_the_good_ones_around_it(lake, table):
    table.append(4)
    name = table.append(5)
    table.append(6)
    whole = (lake.folder / name).read_bytes()
    for length in (0, 1, len(whole) - 2):
        table.put(name, whole[:length])
        assert_refused(lake, name)
    table.put(name, whole)
    assert lake.state(REFRESH) == (3, [1, 2, 3, 4, 5, 6])


@pytest.mark.parametrize("length", [1, 150])
def test_a_gap_in_the_log(lake, table, length):
    table.version += length
    table.append(4)
    assert_refused(lake, commit_name(1), "missing")


def test_a_checkpoint_bridges_a_long_gap(lake, table):
    table.version = 500
    table.checkpoint([protocol(), metadata(ID), table.file("4.parquet", {"id": [4]})])
    table.put("_delta_log/_last_checkpoint", b'{"version": 500, "size": 3}')
    assert lake.state(REFRESH) == (500, [4])


def test_a_damaged_deletion_vector(lake, table):
    delete_first_row(table)
    whole = (lake.folder / VECTOR_FILE).read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in (4, -6, len(whole) - 1)]
    for content in (whole[:-1], *flipped):
        table.put(VECTOR_FILE, content)
        assert f"{VECTOR_FILE}', is damaged" in lake.error(REFRESH)
    (lake.folder / VECTOR_FILE).unlink()
    assert_refused(lake, VECTOR_FILE, "does not exist")
    table.put(VECTOR_FILE, whole)
    assert lake.state(REFRESH) == (1, [2, 3])
    table.put(VECTOR_FILE, flipped[1])
    assert VECTOR_FILE in lake.error(IDS)
    assert VECTOR_FILE in lake.error(REFRESH)


def test_a_vacuumed_file(lake, table):
    table.append(4)
    (lake.folder / "4.parquet").unlink()
    assert_refused(lake, "t/4.parquet", "VACUUM")
    table.commit(remove("4.parquet"), remove("1.parquet"), table.file("5.parquet", {"id": [5]}))
    (lake.folder / "1.parquet").unlink()
    assert "t/1.parquet" in lake.error(IDS)
    assert lake.state(REFRESH) == (2, [5])
    assert "t/1.parquet" in lake.error("SELECT id FROM t AT(VERSION => 0)")


def test_bad_actions_are_named(lake, table):
    def with_vector(**members):
        return add("1.parquet", deletionVector=inline_vector([0]) | members)

    for action, *words in [
        (protocol("deletionVectors", "teleportation"), "teleportation"),
        (protocol("catalogManaged"), "catalogManaged"),
        ({"protocol": {"minReaderVersion": 4, "minWriterVersion": 7}}, "reader version 4"),
        (metadata({"id": "quaternion"}), "quaternion"),
        (metadata(ID, ["nowhere"]), "partitionColumns", commit_name(1)),
        ({"metaData": {"schemaString": "{"}}, "schemaString", commit_name(1)),
        ({"add": {"size": 1}}, "path", commit_name(1)),
        (with_vector(storageType="x"), "storageType", commit_name(1)),
        (with_vector(cardinality=2), "t/1.parquet", "damaged"),
        (with_vector(sizeInBytes=2**40), "t/1.parquet", "damaged"),
    ]:
        table.version = 0
        table.commit(action)
        error = lake.error(REFRESH)
        assert all(word in error for word in words), error
    assert lake.state() == GOOD


def test_what_a_reader_need_not_know_is_ignored(lake, table):
    writers_only = protocol("timestampNtz")
    writers_only["protocol"]["writerFeatures"] = ["timestampNtz", "teleportation"]
    table.commit(writers_only, {"novelty": {}}, table.file("4.parquet", {"id": [4]}, novelty=1, stats='{"numRec'))
    for name in ("_last_checkpoint", f"{2:020}.json.tmp", f".{2:020}.json.crc", f"_staged_commits/{2:020}.json"):
        table.put(f"_delta_log/{name}", b'{"vers')
    assert lake.state(REFRESH) == lake.state("DROP TABLE t", CREATE) == (1, [1, 2, 3, 4])


def test_a_bad_partition_value_names_its_file(lake, table):
    file = table.file("4.parquet", {"id": [4]}, partitionValues={"day": "soon"})
    table.commit(metadata(ID | {"day": "date"}, ["day"]), remove("1.parquet"), file)
    assert_refused(lake, "t/4.parquet", "soon")


def test_paths_may_leave_the_table_but_not_the_stage(lake, table):
    outside = lake.stage.folder.with_name("stage-other") / "x.parquet"
    for copy in (outside, lake.stage.path("other/a b.parquet")):
        copy.parent.mkdir(exist_ok=True)
        shutil.copy(lake.folder / "1.parquet", copy)
    paths = ["../../stage-other/x.parquet", "%2E%2E/%2e%2e%2Fstage-other/x.parquet", str(outside), outside.as_uri()]
    actions = [add(path) for path in [*paths, f"{lake.stage.folder.as_uri()}/../stage-other/x.parquet"]]
    vector = inline_vector([0]) | {"storageType": "p", "pathOrInlineDv": outside.as_uri()}
    for action in [*actions, add("1.parquet", deletionVector=vector)]:
        table.version = 0
        table.commit(action)
        assert "not within the stage" in lake.error(REFRESH), action
    table.version = 0
    table.commit(add(f"{lake.stage.folder.as_uri()}/other/a%20b.parquet"))
    assert lake.state(REFRESH) == (1, [1, 1, 2, 2, 3, 3])


@pytest.mark.parametrize("commits", [1, 3])
def test_a_replaced_table_is_read_from_its_start(lake, table, commits):
    table.append(4)
    lake.sql(REFRESH)
    shutil.rmtree(lake.folder)
    assert "no Delta table" in lake.error(REFRESH)
    table.version = -1
    for number in range(commits):
        table.append(10 + number)
    assert lake.state(REFRESH) == (commits - 1, list(range(10, 10 + commits)))


def test_a_checkpoint_counts_only_with_all_its_parts(lake):
    table = lake.table
    table.append(1)
    table.append(2)
    table.checkpoint([protocol(), metadata(ID), add("1.parquet")], f".{1:010}.{2:010}")
    table.put("_delta_log/_last_checkpoint", b'{"version": 1, "size": 4, "parts": 2}')
    assert lake.state(CREATE) == (1, [1, 2])
    (lake.folder / commit_name(0)).unlink()
    assert commit_name(0) in lake.error("DROP TABLE t", CREATE)
    name = table.checkpoint([add("2.parquet")], f".{2:010}.{2:010}")
    assert lake.state(CREATE) == (1, [1, 2])
    table.put(name, (lake.folder / name).read_bytes()[:-5])
    assert name in lake.error("DROP TABLE t", CREATE)


def test_the_commits_stand_in_for_a_damaged_checkpoint(lake):
    lake.table.append(1)
    lake.table.append(2)
    lake.table.put(f"_delta_log/{1:020}.checkpoint.parquet", b"PAR1 and no more")
    assert lake.state(CREATE) == (1, [1, 2])


@pytest.mark.parametrize(
    ("action", "member"),
    [
        (add("1.parquet", partitionValues=["a"]), "partitionValues"),
        (add("1.parquet", deletionVector="i"), "deletionVector"),
        (add("1.parquet", deletionVector=inline_vector([0]) | {"storageType": None}), "storageType"),
        (metadata(ID, "id"), "partitionColumns"),
        ({"protocol": {"minReaderVersion": 3, "readerFeatures": "catalogManaged"}}, "readerFeatures"),
    ],
)
def test_a_member_of_the_wrong_kind_is_not_taken_for_an_absent_one(lake, table, action, member):
    assert_refused(lake, table.commit(action), member)
