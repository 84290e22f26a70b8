"""A server reaches only the local folders that --allow-local names."""

import pytest
from harness import rows
from snowflake.connector import ProgrammingError


def assert_refused(connection, statement):
    with pytest.raises(ProgrammingError, match="--allow-local"):
        rows(connection, statement)


def contents(folder):
    return {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def allowed(tmp_path):
    (tmp_path / "allowed/in").mkdir(parents=True)
    (tmp_path / "allowed/in/a.csv").write_text("open\n")
    return tmp_path / "allowed"


@pytest.fixture
def private(tmp_path):
    """Its name starts as the allowed folder's does. It must stay as it is."""
    (folder := tmp_path / "allowed-not").mkdir()
    (folder / "a.csv").write_text("private\n")
    yield folder
    assert contents(folder) == {"a.csv": "private\n"}


@pytest.fixture
def server(start_server, allowed):
    return start_server("--allow-local", allowed, "--data", allowed / "lake")


def test_without_the_flag_no_folder_is_allowed(start_server, allowed):
    assert_refused(start_server().connect(), f"CREATE STAGE s URL = 'file://{allowed}'")


def test_a_stage_cannot_name_a_folder_outside(connection, allowed, private):
    (allowed / "link").symlink_to(private)
    rows(connection, f"CREATE STAGE s URL = 'file://{allowed}/in'")
    outside = [private, private / "missing", allowed.parent, f"{allowed}/../{private.name}", allowed / "link", "."]
    for folder in [*outside, allowed / "lake", allowed / "lake/internal-stages"]:
        assert_refused(connection, f"CREATE STAGE other URL = 'file://{folder}'")
        assert_refused(connection, f"ALTER STAGE s SET URL = 'file://{folder}'")
    assert rows(connection, "SELECT $1 FROM @s") == [("open",)]


def test_a_folder_inside_can_be_read_written_and_not_exist_yet(connection, allowed):
    (allowed / "alias").symlink_to(allowed / "in")
    rows(connection, f"CREATE STAGE s URL = 'file://{allowed}/alias'")
    rows(connection, f"CREATE STAGE later URL = 'file://{allowed}/not/yet' DIRECTORY = (ENABLE = TRUE)")
    rows(connection, "COPY FILES INTO @later FROM @s")
    rows(connection, "REMOVE @s")
    assert (contents(allowed / "not"), contents(allowed / "in")) == ({"yet/a.csv": "open\n"}, {})


def test_no_statement_follows_a_link_out_or_enters_the_lake(connection, allowed, private):
    (allowed / "link").symlink_to(private)
    (allowed / "link.csv").symlink_to(private / "a.csv")
    rows(connection, f"CREATE STAGE s URL = 'file://{allowed}' DIRECTORY = (ENABLE = TRUE)")
    rows(connection, "CREATE TABLE t (c TEXT)")
    assert rows(connection, "SELECT relative_path FROM DIRECTORY(@s)") == [("in/a.csv",)]
    assert rows(connection, "SELECT $1 FROM @s") == [("open",)]
    for path in "link/", "link/a.csv", "link.csv", "lake/", "lake/secret-key":
        for statement in "LIST @s/{}", "SELECT $1 FROM @s/{}", "COPY INTO t FROM @s/{}", "REMOVE @s/{}":
            assert_refused(connection, statement.format(path))
    for folder in "link/", "link/new/", "lake/":
        assert_refused(connection, f"COPY INTO @s/{folder} FROM (SELECT 1)")
        assert_refused(connection, f"COPY FILES INTO @s/{folder} FROM @s/in/")
    assert_refused(connection, "COPY INTO t FROM @s FILES = ('link/a.csv')")
    assert [row[0] for row in rows(connection, "REMOVE @s")] == [f"file://{allowed}/in/a.csv"]


def test_two_dots_in_a_path_name_no_file(connection, allowed, private):
    rows(connection, f"CREATE STAGE s URL = 'file://{allowed}'")
    climb = f"@s/../{private.name}/"
    for statement in f"LIST {climb}", f"SELECT $1 FROM {climb}", f"REMOVE {climb}":
        assert rows(connection, statement) == []
    for statement in f"COPY INTO {climb} FROM (SELECT 1)", f"SELECT GET_PRESIGNED_URL(@s, '../{private.name}/a.csv')":
        with pytest.raises(ProgrammingError, match=r"'\.\.' part"):
            rows(connection, statement)


def test_no_url_leads_out(server, connection, allowed, private):
    (allowed / "link").symlink_to(private)
    rows(connection, f"CREATE STAGE s URL = 'file://{allowed}'")
    token, root = server.token(), "/api/files/TARN/PUBLIC/S/"
    assert server.request("GET", root + "in/a.csv", token=token).body == b"open\n"
    for start in "../allowed-not", "%2e%2e%2fallowed-not", "in/../../allowed-not", private:
        assert server.request("GET", f"{root}{start}/a.csv", token=token).status == 404, start
    for path in "link/a.csv", "link/missing", "lake/secret-key":
        for builder in "BUILD_SCOPED_FILE_URL", "BUILD_STAGE_FILE_URL", "GET_PRESIGNED_URL":
            reply = server.request("GET", rows(connection, f"SELECT {builder}(@s, '{path}')")[0][0], token=token)
            assert reply.status == 403
            assert "--allow-local" in reply.json()["message"]
            assert str(allowed) not in reply.json()["message"]


def test_a_folder_that_later_becomes_a_link_out_is_refused(connection, allowed, private):
    rows(connection, f"CREATE STAGE s URL = 'file://{allowed}'")
    rows(connection, "CREATE EXTERNAL TABLE e LOCATION = @s/in FILE_FORMAT = (TYPE = CSV)")
    (allowed / "in").rename(allowed / "old")
    (allowed / "in").symlink_to(private)
    assert_refused(connection, "SELECT value FROM e")
    assert_refused(connection, "ALTER EXTERNAL TABLE e REFRESH")


def test_a_stage_from_an_earlier_start_obeys_the_present_flags(start_server, allowed, private, tmp_path):
    before = start_server("--data", tmp_path / "lake", "--allow-local", allowed, "--allow-local", private)
    assert before.query(before.token(), f"CREATE STAGE s URL = 'file://{private}'")["success"]
    before.stop()
    connection = start_server("--data", tmp_path / "lake", "--allow-local", allowed).connect()
    assert_refused(connection, "LIST @s")
    rows(connection, f"ALTER STAGE s SET URL = 'file://{allowed}'")
    assert rows(connection, "SELECT $1 FROM @s") == [("open",)]


def test_no_link_leads_out_of_a_mapped_folder(start_server, allowed, private):
    (allowed / "in/link").symlink_to(private)
    connection = start_server("--map", f"s3://lake={allowed}").connect()
    rows(
        connection, "CREATE STAGE s URL = 's3://lake/in/'; CREATE STAGE t URL = 's3://lake/in/link/'", num_statements=2
    )
    assert rows(connection, "SELECT METADATA$FILENAME, $1 FROM @s") == [("in/a.csv", "open")]
    assert_refused(connection, "LIST @t")
    assert_refused(connection, "COPY INTO @s/link/new FROM (SELECT 1)")
    assert_refused(connection, f"CREATE STAGE f URL = 'file://{allowed}'")
