"""`tarn lint`. Its rules are held to what the statements do when they run."""

import pytest

from tests.clients.support import ROOT
from tests.sql_runner.records import sql_records

SETUP = ["CREATE STAGE s", "CREATE STAGE b URL = 's3://b/'", "CREATE TABLE t (n INT)"]
QUEUE = "CREATE NOTIFICATION INTEGRATION q ENABLED = TRUE TYPE = QUEUE"
REFUSED = [
    ("SELECT * FROM t MATCH_RECOGNIZE (PATTERN (a) DEFINE a AS TRUE)", "MATCH_RECOGNIZE"),
    ("SELECT 1 +", "syntax error"),
    ("SELECT ST_DISTANCE(n, n) FROM t", "ST_DISTANCE"),
    ("SELECT * FROM TABLE(information_schema.login_history())", "LOGIN_HISTORY"),
    ("SELECT SNOWFLAKE.CORTEX.COMPLETE('a', 'b')", "COMPLETE"),
    ("SELECT 1 FROM TABLE(GENERATOR(TIMELIMIT => 1))", "TIMELIMIT"),
    ("CREATE FILE FORMAT f TYPE = CSV SKIP_HEADR = 1", "SKIP_HEADR"),
    ("COPY INTO t FROM @s FILE_FORMAT = (TYPE = XML)", "XML"),
    ("COPY INTO t FROM @s LOAD_MODE = FULL_INGEST", "LOAD_MODE"),
    ("CREATE STAGE e URL = 's3://b/' ENCRYPTION = (MASTER_KEY = 'hidden-key')", "MASTER_KEY"),
    ("CREATE TASK k ERROR_INTEGRATION = i AS SELECT 1", "ERROR_INTEGRATION"),
    ("CREATE TASK k SUCCESS_INTEGRATION = i AS SELECT 1", "SUCCESS_INTEGRATION"),
    ("CREATE CATALOG INTEGRATION c CATALOG_SOURCE = GLUE TABLE_FORMAT = ICEBERG ENABLED = TRUE", "GLUE"),
    ("CREATE CATALOG INTEGRATION c CATALOG_SOURCE = OBJECT_STORE TABLE_FORMAT = NONE ENABLED = TRUE", "NONE"),
    ("CREATE ICEBERG TABLE i (n INT) CATALOG_SYNC = 'x'", "CATALOG_SYNC"),
    (f"{QUEUE} DIRECTION = OUTBOUND NOTIFICATION_PROVIDER = GCP_PUBSUB", "OUTBOUND"),
    ("CREATE OR ALTER TABLE u (n INT)", "CREATE OR ALTER"),
    ("CREATE TABLE u (n INT, m INT AS (n + 1))", "virtual columns"),
    ("CREATE FUNCTION f() RETURNS TABLE (n FLOAT) LANGUAGE JAVASCRIPT AS '{}'", "RETURNS TABLE"),
    ("CREATE FUNCTION f() RETURNS INT AS $$ NO_SUCH(1) $$", "NO_SUCH"),
    ("BEGIN IF (TRUE) THEN SELECT n COLLATE 'en' FROM t; END IF; END", "COLLATE"),
    ("EXECUTE IMMEDIATE 'BEGIN RETURN NO_SUCH(''a''); END'", "NO_SUCH"),
]
ONLY_TARN = [
    ("CREATE FILE FORMAT f TYPE = CSV DECIMAL_SEPARATOR = ','", "DECIMAL_SEPARATOR"),
    (
        "CREATE EXTERNAL TABLE e LOCATION = @b REFRESH_ON_CREATE = FALSE FILE_FORMAT = (PARSE_HEADER = TRUE)",
        "PARSE_HEADER",
    ),
    ("SELECT * FROM TABLE(INFER_SCHEMA(LOCATION => '@s'))", "FILE_FORMAT"),
    ("CREATE FUNCTION f(n INT) RETURNS FLOAT LANGUAGE JAVASCRIPT AS 'return N'", "NUMBER"),
]


def findings(tarn, script, *flags):
    result = tarn.run("lint", *flags, "-", stdin=script)
    return result.returncode, result.stdout.splitlines()


@pytest.mark.parametrize(("statement", "name"), REFUSED)
def test_what_it_calls_refused_is_refused(tarn, statement, name):
    status, [line] = findings(tarn, statement)
    assert status == 1 and ": refused: " in line and name in line and "hidden-key" not in line
    assert name.lower() in tarn.error(*SETUP, statement).lower()


@pytest.mark.parametrize(("statement", "name"), ONLY_TARN)
def test_what_only_tarn_accepts_fails_in_strict_mode(tarn, statement, name):
    status, [line] = findings(tarn, statement)
    assert status == 0 and ": only Tarn: " in line and name in line
    assert findings(tarn, statement, "--strict")[0] == 1
    tarn.sql(*SETUP, statement)
    assert name in tarn.error(*SETUP, "ALTER SESSION SET SNOWFLAKE_STRICT = TRUE", statement)


def test_places_and_functions_across_files(tarn):
    (tarn.cwd / "a.sql").write_text(
        "-- é\nSELECT twice(1), 'é', missing(2);\nCREATE TASK t AS\n  SELECT gone();\n"
        "CREATE PROCEDURE p() RETURNS INT AS $$\nBEGIN\n  LET n := lost(:x);\nEND $$;\nCREATE STAGE s URL = 'file:///in/'"
    )
    (tarn.cwd / "b.sql").write_text(
        "CREATE FUNCTION twice(n INT) RETURNS INT AS 'n * 2'; SELECT * FROM IDENTIFIER($t) LIMIT $n"
    )
    result = tarn.run("lint", "a.sql", "b.sql")
    places = [line.split(": ")[0] for line in result.stdout.splitlines()]
    assert places == ["a.sql:2:23", "a.sql:4:10", "a.sql:7:12", "a.sql:9:16"]
    assert (result.returncode, result.stderr) == (1, "3 refused, 1 only for Tarn, in 2 files\n")
    assert "none.sql" in tarn.run("lint", "none.sql").stderr


def test_no_query_of_the_sql_tests_is_called_refused(tarn):
    """Nor a statement that succeeds there, unless it stores what fails later: a body, or a format for XML."""
    paths = [path for path in (ROOT / "tests/sql").rglob("*.test") if path.parent.name not in ("procedures", "tasks")]
    statements = [sql for path in paths for head, sql in sql_records(path) if "error" not in head and "XML" not in sql]
    assert len(statements) > 1000
    script = "\n;\n".join(statements)
    refused = [line for line in findings(tarn, script)[1] if ": refused: " in line]
    assert [(line, script.split("\n")[int(line.split(":")[1]) - 1]) for line in refused] == []
