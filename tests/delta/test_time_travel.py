"""AT, by version and by time."""

import os
import time

from tests.delta.tables import CREATE, ID, add, commit_name, metadata, protocol

NOON = 1_704_110_400  # 2024-01-01 12:00 UTC
HOUR = 3600


def set_file_times(lake, *seconds):
    for version, second in enumerate(seconds):
        os.utime(lake.folder / commit_name(version), (second, second))


def versions_at(lake, *points):
    """Each version adds a row whose id is that version."""
    return [rows[0]["V"] for rows in lake.sql(*(f"SELECT MAX(id) AS v FROM t AT({point})" for point in points))]


def at(clock):
    return f"TIMESTAMP => '2024-01-01 {clock}'::TIMESTAMP_LTZ"


def test_the_times_of_files(lake):
    for version in range(3):
        lake.table.append(version)
    set_file_times(lake, NOON, NOON + HOUR, NOON + 2 * HOUR)
    lake.sql(CREATE)
    points = [at("12:00"), at("12:59:59.999"), at("13:00"), at("15:30:00 +02:00"), at("23:00")]
    assert versions_at(lake, *points) == [0, 0, 1, 1, 2]
    assert "before the earliest commit" in lake.error(f"SELECT id FROM t AT({at('11:59:59')})")
    set_file_times(lake, *(time.time() - hours * HOUR for hours in (5, 3, 1)))
    assert versions_at(lake, "OFFSET => -4 * 3600", "OFFSET => -7200", "OFFSET => 0") == [0, 1, 2]


def test_recorded_times_count_from_the_commit_that_enables_them(lake):
    table = lake.table
    table.append(0)
    table.append(1)
    for version in (2, 3, 4):
        info = {"commitInfo": {"inCommitTimestamp": (NOON + version * HOUR) * 1000}}
        enabling = [
            {"protocol": {"minReaderVersion": 1, "minWriterVersion": 7, "writerFeatures": ["inCommitTimestamp"]}}
        ]
        enabling.append(metadata(ID))
        enabling[1]["metaData"]["configuration"] = {
            "delta.enableInCommitTimestamps": "true",
            "delta.inCommitTimestampEnablementVersion": "2",
            "delta.inCommitTimestampEnablementTimestamp": str((NOON + 2 * HOUR) * 1000),
        }
        table.commit(info, *(enabling if version == 2 else []), table.file(f"{version}.parquet", {"id": [version]}))
    set_file_times(lake, NOON, NOON + HOUR, NOON, NOON + 9 * HOUR, NOON)
    lake.sql(CREATE)
    assert versions_at(lake, *map(at, ["12:30", "13:59", "14:00", "15:30", "16:00"])) == [0, 1, 2, 3, 4]


def test_versions_come_from_the_log_and_register_nothing(lake):
    table = lake.table
    table.append(0)
    lake.sql(CREATE)
    table.append(1)
    table.checkpoint([protocol(), metadata(ID), add("0.parquet"), add("1.parquet")])
    table.append(2)
    assert versions_at(lake, "VERSION => 0", "VERSION => 1", "VERSION => 1 + 1") == [0, 1, 2]
    assert lake.rows("SELECT new.id FROM t AT(VERSION => 1) new LEFT JOIN t USING (id) WHERE t.id IS NULL") == [(1,)]
    assert lake.state() == (0, [0])
    (lake.folder / commit_name(0)).unlink()
    for version, words in {0: commit_name(0), 3: "no version 3", -1: "no version -1", "NULL": "NULL"}.items():
        assert words in lake.error(f"SELECT id FROM t AT(VERSION => {version})").splitlines()[0]
    plain = "CREATE EXTERNAL TABLE plain LOCATION = @s FILE_FORMAT = (TYPE = PARQUET)"
    assert "AT" in lake.error(plain, "SELECT * FROM plain AT(VERSION => 0)").splitlines()[0]


def test_file_times_count_again_once_times_are_no_longer_recorded(lake):
    table = lake.table
    first, second = ({"commitInfo": {"inCommitTimestamp": (NOON + hours * HOUR) * 1000}} for hours in (0, 1))
    table.commit(first, protocol(), metadata(ID), table.file("0.parquet", {"id": [0]}))
    table.commit(second, table.file("1.parquet", {"id": [1]}))
    table.append(2)
    set_file_times(lake, NOON, NOON + HOUR, NOON + 2 * HOUR)
    lake.sql(CREATE)
    assert versions_at(lake, *map(at, ["12:30", "13:30", "14:30"])) == [0, 1, 2]
