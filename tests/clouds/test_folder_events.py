"""AUTO_REFRESH on a server, over folders, mapped buckets and internal stages."""

import os
import random
import resource
import shutil
import signal
from pathlib import Path

import pytest

from tests.clouds.served import served
from tests.server.harness import eventually


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "allowed/lake").mkdir(parents=True)
    return tmp_path / "allowed/lake"


@pytest.fixture
def server(tmp_path, folder):
    with served(tmp_path, "--allow-local", folder.parent) as server:
        server.sql(f"CREATE STAGE s URL = 'file://{folder}/' DIRECTORY = (ENABLE = TRUE AUTO_REFRESH = TRUE)")
        server.settle("@s")
        yield server


def write(path, text="1\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def sizes_in(folder):
    return sorted(
        [str(path.relative_to(folder)), str(path.stat().st_size)] for path in folder.rglob("*") if path.is_file()
    )


def registered_sizes(server):
    return sorted(server.sql("SELECT relative_path, size FROM DIRECTORY(@s)"))


def test_a_file_is_registered_before_anyone_asks(server, folder):
    write(folder / "new/deep/a.csv")
    eventually(lambda: server.files_metered() == 1)
    texts = server.column("SELECT query_text FROM TABLE(INFORMATION_SCHEMA.QUERY_HISTORY(RESULT_LIMIT => 10000))")
    assert all(text.startswith(("SELECT", "CREATE", "ALTER ACCOUNT")) for text in texts)


def test_a_query_sees_each_change_at_once_and_lists_nothing(server, folder):
    listed = server.status("@s")["lastListingTimestamp"]
    dice = random.Random(7)
    for step in range(80):
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        folders = sorted(path for path in folder.rglob("*") if path.is_dir())
        action = dice.choice(["write", "write", "write", "rewrite", "delete", "rename", "link", "move", "prune"])
        if action == "write" or not files:
            write(dice.choice([folder, *folders]) / dice.choice(["", f"d{step}/", f"d{step}/é +%/"]) / f"{step}.csv")
        elif action == "rewrite":
            write(dice.choice(files), "x" * step)
        elif action == "delete":
            dice.choice(files).unlink()
        elif action == "rename":
            dice.choice(files).rename(folder / f"renamed{step}")
        elif action == "link":
            source = dice.choice(files)
            os.link(source, source.with_name(f"linked{step}"))
            source.unlink()
        elif action == "move" and folders:
            dice.choice(folders).rename(folder / f"moved{step}")
        elif folders:
            shutil.rmtree(dice.choice(folders))
        assert registered_sizes(server) == sizes_in(folder), f"step {step}: {action}"
    status = server.status("@s")
    assert (status["lastListingTimestamp"], status["executionState"]) == (listed, "RUNNING")
    assert "listedBeforeQueriesBecause" not in status


def test_a_new_file_waits_until_it_is_closed_but_a_registered_one_cannot(server, folder):
    with (folder / "a.csv").open("wb", buffering=0) as file:
        assert server.directory() == []
        file.write(b"1,")
        assert server.directory() == []
        file.write(b"2\n")
    assert registered_sizes(server) == [["a.csv", "4"]]
    with (folder / "a.csv").open("ab", buffering=0) as file:
        file.write(b"3,4\n")
        assert registered_sizes(server) == [["a.csv", "8"]]


def test_a_file_that_is_linked_into_place_is_whole(server, folder, tmp_path):
    for number in range(20):
        draft = tmp_path / "draft"
        draft.write_bytes(b"1\n")
        (folder / f"{number}.csv").hardlink_to(draft)
        draft.unlink()
        assert len(server.directory()) == number + 1


def test_a_table_follows_its_path_pattern_and_partitions(server, folder):
    server.sql(
        "CREATE EXTERNAL TABLE t (day DATE AS SPLIT_PART(METADATA$FILENAME, '/', 2)::DATE, n INT AS value:c1::INT) "
        "PARTITION BY (day) LOCATION = @s/sales/ PATTERN = '.*[.]csv' FILE_FORMAT = (TYPE = CSV) AUTO_REFRESH = TRUE",
        "CREATE EXTERNAL TABLE unwatched LOCATION = @s/sales/ FILE_FORMAT = (TYPE = CSV)",
    )
    for name in ["sales/2024-05-01/a.csv", "sales/2024-05-01/a.txt", "sales/undated/b.csv", "other/2024-05-01/c.csv"]:
        write(folder / name, "7\n")
    assert server.sql("SELECT day::VARCHAR, n FROM t") == [["2024-05-01", "7"]]
    assert server.sql("SELECT * FROM unwatched") == []
    assert server.status("unwatched")["executionState"] == "PAUSED"
    status = server.status("t")
    assert status["executionState"] == "RUNNING"
    assert "'sales/undated/b.csv' was not registered" in status["error"]
    assert [record["source"] for record in server.events("auto_refresh_error")] == ["TARN.PUBLIC.T"]


def test_a_folder_may_come_late_go_and_be_replaced(server, folder):
    shutil.rmtree(folder)
    assert str(folder) in server.query(server.admin, "SELECT * FROM DIRECTORY(@s)")["message"]
    assert server.status("@s")["executionState"] == "STALLED_EXECUTION_ERROR"
    write(folder / "a.csv")
    eventually(lambda: server.files_metered() == 1 and server.status("@s")["executionState"] == "RUNNING")
    write(folder.with_name("next") / "b.csv")
    folder.rename(folder.with_name("old"))
    folder.with_name("next").rename(folder)
    assert server.directory() == ["b.csv"]
    write(folder / "c.csv")
    write(folder.with_name("old") / "d.csv")
    assert server.directory() == ["b.csv", "c.csv"]


def test_a_link_makes_queries_list_and_leads_nowhere_that_is_not_allowed(server, folder, tmp_path):
    write(tmp_path / "secret/a.csv")
    (folder / "out").symlink_to(tmp_path / "secret")
    (folder.parent / "elsewhere").mkdir()
    (folder / "in").symlink_to(folder.parent / "elsewhere")
    assert server.directory() == []
    write(folder.parent / "elsewhere/b.csv")
    assert server.directory() == ["in/b.csv"]
    assert "symbolic link" in server.status("@s")["listedBeforeQueriesBecause"]
    (folder / "in").unlink()
    (folder / "out").unlink()
    assert server.directory() == []
    assert "listedBeforeQueriesBecause" not in server.status("@s")


def test_events_that_overflow_the_kernels_queue_are_not_lost(server, folder):
    most_events = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    server.process.send_signal(signal.SIGSTOP)
    try:
        write(folder / "a")
        for _ in range(most_events // 4 + 1):
            (folder / "a").rename(folder / "b")
            (folder / "b").rename(folder / "a")
        write(folder / "late/c")
    finally:
        server.process.send_signal(signal.SIGCONT)
    assert server.directory() == ["a", "late/c"]
    write(folder / "late/d")
    assert server.directory() == ["a", "late/c", "late/d"]


def test_what_happened_while_the_server_was_down_is_found_at_its_start(server, folder):
    server.kill()
    write(folder / "a.csv")
    server.start()
    eventually(lambda: server.files_metered() == 1)


def test_folders_are_watched_again_once_a_failed_lake_is_reopened(server, folder):
    server.sql("CREATE TABLE filler (s VARCHAR)")
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (24 << 20, resource.RLIM_INFINITY))
    fill = "INSERT INTO filler SELECT UUID_STRING() FROM TABLE(GENERATOR(ROWCOUNT => 50000))"
    eventually(lambda: not server.query(server.admin, fill)["success"])
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    eventually(lambda: server.events("reopening_lake"))
    server.admin = server.token()
    server.settle("@s")
    write(folder / "a.csv")
    eventually(lambda: server.files_metered() == 1)


def test_an_internal_stage_follows_unloads_and_removals(server):
    server.sql("CREATE TEMPORARY STAGE inner_stage DIRECTORY = (ENABLE = TRUE AUTO_REFRESH = TRUE)")
    names = [f"out/{number}.csv" for number in range(5)]
    for count, name in enumerate(names, 1):
        server.sql(f"COPY INTO @inner_stage/{name} FROM (SELECT 1) SINGLE = TRUE FILE_FORMAT = (COMPRESSION = NONE)")
        assert server.directory("inner_stage") == names[:count]
    server.sql("REMOVE @inner_stage/out/")
    assert server.directory("inner_stage") == []


def test_changed_definitions_are_followed(server, folder):
    server.sql("CREATE EXTERNAL TABLE t LOCATION = @s FILE_FORMAT = (TYPE = CSV) AUTO_REFRESH = TRUE")
    write(folder / "a.csv")
    assert server.sql("SELECT COUNT(*) FROM t") == [["1"]]
    server.sql(
        "ALTER STAGE s SET DIRECTORY = (ENABLE = FALSE)",
        "ALTER STAGE s SET DIRECTORY = (ENABLE = TRUE AUTO_REFRESH = TRUE)",
        "GRANT OWNERSHIP ON EXTERNAL TABLE t TO ROLE sysadmin",
    )
    write(folder / "b.csv")
    assert server.directory() == ["a.csv", "b.csv"]
    assert (server.sql("SELECT COUNT(*) FROM t"), server.status("t")["executionState"]) == ([["1"]], "PAUSED")
    server.sql("ALTER EXTERNAL TABLE t SET AUTO_REFRESH = TRUE")
    assert server.sql("SELECT COUNT(*) FROM t") == [["2"]]
    server.sql("DROP STAGE s")
    assert server.status("t")["executionState"] == "STOPPED_STAGE_DROPPED"


def test_a_folder_mapped_within_another_is_not_missed(tmp_path, folder):
    (tmp_path / "inner").mkdir()
    with served(tmp_path, "--map", f"s3://lake={folder}", "--map", f"s3://lake/in/={tmp_path / 'inner'}") as server:
        server.sql("CREATE STAGE s URL = 's3://lake/' DIRECTORY = (ENABLE = TRUE AUTO_REFRESH = TRUE)")
        assert server.directory() == []
        write(tmp_path / "inner/a.csv")
        assert server.directory() == ["in/a.csv"]
