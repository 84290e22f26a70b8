"""Procedures and blocks through the Python connector, and the processes in which JavaScript runs."""

import os
import signal
from contextlib import suppress
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from harness import eventually, rows
from snowflake.connector.errors import DatabaseError, ProgrammingError

JAVASCRIPT = """CREATE PROCEDURE js(code VARCHAR) RETURNS VARCHAR LANGUAGE JAVASCRIPT EXECUTE AS CALLER
                AS 'const run = (sqlText) => snowflake.execute({sqlText}); return eval(CODE)'"""
ADD_ROW = """CREATE PROCEDURE add_row(n INT) RETURNS INT LANGUAGE SQL AS $$
             BEGIN INSERT INTO t VALUES (:n); RETURN (SELECT COUNT(*) FROM t); END $$"""


def test_calls_with_bound_values(server):
    connection = server.connect(paramstyle="qmark")
    rows(connection, JAVASCRIPT)
    rows(
        connection,
        """CREATE PROCEDURE due(day DATE, days INT, note VARCHAR) RETURNS VARCHAR LANGUAGE SQL
           AS BEGIN RETURN DATEADD(DAY, days, day) || NVL(note, ' -'); END""",
    )
    assert rows(connection, "CALL due(?, ?, ?)", (date(2024, 2, 28), 2, " it's")) == [("2024-03-01 it's",)]
    assert rows(connection, "CALL js(?)", ("'?;'.repeat(2)",)) == [("?;?;",)]
    for cursor in (connection.cursor(), server.connect().cursor()):  # bound by the server, and by the client
        arguments = (date(2024, 2, 28), 1, None)
        assert cursor.callproc("due", arguments) == arguments
        assert (cursor.description[0].name, cursor.fetchall()) == ("DUE", [("2024-02-29 -",)])


def test_blocks_return_values_tables_and_exceptions(connection):
    cursor = connection.cursor().execute("DECLARE price NUMBER(5,2) := 1.25; BEGIN RETURN price; END;")
    assert (cursor.description[0].name, cursor.fetchall()) == ("anonymous block", [(Decimal("1.25"),)])

    cursor.execute("""
        CREATE PROCEDURE up_to(last INT) RETURNS TABLE (n INT, label VARCHAR) LANGUAGE SQL AS $$
        BEGIN
          LET found RESULTSET := (SELECT value, 'row ' || value
                                  FROM TABLE(FLATTEN(ARRAY_GENERATE_RANGE(0, :last))) ORDER BY index);
          RETURN TABLE(found);
        END $$""")
    frame = cursor.execute("CALL up_to(30000)").fetch_pandas_all()
    assert frame.to_dict("list") == {"N": list(range(30000)), "LABEL": [f"row {n}" for n in range(30000)]}

    with pytest.raises(ProgrammingError, match="No such folder") as raised:
        cursor.execute("DECLARE missing EXCEPTION (-20002, 'No such folder'); BEGIN RAISE missing; END")
    assert (raised.value.errno, raised.value.sqlstate) == (-20002, "P0001")


def test_a_block_counts_as_one_of_several_statements(connection):
    script = f"""CREATE TABLE t (n INT); {ADD_ROW};
                 BEGIN FOR i IN 1 TO 3 DO CALL add_row(:i); END FOR; RETURN 'a;b'; END;
                 BEGIN; CALL add_row(4); ROLLBACK; SELECT SUM(n) FROM t"""
    cursor = connection.cursor().execute(script, num_statements=7)
    answers = [cursor.fetchone()[0]] + [cursor.nextset().fetchone()[0] for _ in range(6)]
    assert (answers[2], answers[4], answers[6], cursor.nextset()) == ("a;b", 4, 6, None)


def test_without_autocommit_a_call_joins_the_callers_transaction(server):
    connection, other = server.connect(autocommit=False), server.connect()
    rows(other, f"CREATE TABLE t (n INT); {ADD_ROW}; {JAVASCRIPT}", num_statements=3)
    for end, expected in ((connection.rollback, []), (connection.commit, [(1,), (2,), (3,)])):
        rows(connection, "INSERT INTO t VALUES (1)")
        assert rows(connection, "CALL add_row(2)") == [(2,)]
        rows(connection, "CALL js(%s)", ("run('INSERT INTO t VALUES (3)')",))
        assert rows(other, "SELECT * FROM t") == []
        end()
        assert rows(other, "SELECT * FROM t ORDER BY n") == expected

    # Snowflake undoes a transaction that a procedure starts, even implicitly, and does not end.
    with pytest.raises(DatabaseError, match="(?i)transaction"):
        rows(connection, "CALL add_row(4)")
    assert rows(connection, "SELECT COUNT(*) FROM t") == [(3,)]


def test_a_procedure_with_callers_rights_changes_the_session(connection):
    rows(connection, f"CREATE SCHEMA other; USE SCHEMA public; {JAVASCRIPT}", num_statements=3)
    code = """run('USE SCHEMA other'); run('SET n = 7'); run("ALTER SESSION SET TIMEZONE = 'Asia/Tokyo'")"""
    rows(connection, "CALL js(%s)", (code,))
    assert connection.schema == "OTHER"
    [(schema, n, moment)] = rows(connection, "SELECT CURRENT_SCHEMA(), $n, TO_TIMESTAMP_LTZ(0)")
    assert (schema, n, moment.isoformat()) == ("OTHER", 7, "1970-01-01T09:00:00+09:00")


def test_query_history_has_the_statements_within_a_call(connection):
    rows(connection, f"CREATE TABLE t (n INT); {ADD_ROW}; {JAVASCRIPT}", num_statements=3)
    rows(connection, "CALL js(%s)", ("run('CALL add_row(1)'); try { run('SELECT 1 / 0') } catch {}",))
    history = rows(
        connection,
        "SELECT query_text, query_type, execution_status FROM TABLE(INFORMATION_SCHEMA.QUERY_HISTORY_BY_SESSION())",
    )
    assert ("CALL add_row(1)", "CALL", "SUCCESS") in history
    assert ("SELECT 1 / 0", "SELECT", "FAILED_WITH_ERROR") in history
    assert [status for _, kind, status in history if kind == "INSERT"] == ["SUCCESS"]


def status_of(process):
    """Empty once it has ended."""
    with suppress(FileNotFoundError, ProcessLookupError):
        lines = Path(f"/proc/{process}/status").read_text().splitlines()
        status = {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}
        return {} if status["State"].startswith("Z") else status
    return {}


def children_of(server):
    processes = (int(path.name) for path in Path("/proc").glob("[0-9]*"))
    return [process for process in processes if status_of(process).get("PPid") == str(server.process.pid)]


def start_runaway(connection, sql):
    """Returns its query id, once it has got as far as creating the table STARTED."""
    rows(connection, "DROP TABLE IF EXISTS started")
    cursor = connection.cursor()
    cursor.execute_async(sql)
    eventually(lambda: rows(connection, "SHOW TABLES LIKE 'started'"))
    return cursor.sfqid


def endless_javascript(code="for (;;);"):
    return f"CALL js($$ run('CREATE TABLE started (n INT)'); {code} $$)"


def assert_fails(connection, query, message):
    eventually(lambda: connection.get_query_status(query).name == "FAILED_WITH_ERROR")
    with pytest.raises(DatabaseError, match=message):
        connection.get_query_status_throw_if_error(query)


def test_runaways_are_cancelled_from_their_own_session(server, connection):
    rows(connection, JAVASCRIPT)
    scripting = """BEGIN CREATE TABLE started (n INT);
                   LOOP BEGIN LOOP NULL; END LOOP; EXCEPTION WHEN OTHER THEN NULL; END; END LOOP; END"""
    for sql in (scripting, endless_javascript()):
        for cancel in (
            connection.cursor().abort_query,
            lambda id: rows(connection, f"SELECT SYSTEM$CANCEL_QUERY('{id}')"),
        ):
            query = start_runaway(connection, sql)
            assert cancel(query)
            assert_fails(connection, query, "canceled")
            assert children_of(server) == []


@pytest.mark.once
def test_javascript_runs_in_a_confined_process_that_the_server_outlives(server, connection):
    rows(connection, JAVASCRIPT)
    query = start_runaway(connection, endless_javascript())
    [worker] = children_of(server)
    assert (status_of(worker)["Name"], status_of(worker)["Seccomp"]) == ("tarn-js", "2")  # 2 is a filter
    assert sorted(os.listdir(f"/proc/{worker}/fd")) == ["0", "1", "2"]
    variables = Path(f"/proc/{worker}/environ").read_text().strip("\0").split("\0")
    assert [variable.partition("=")[0] for variable in variables] == ["TZ", "TZDIR"]
    os.kill(worker, signal.SIGKILL)
    assert_fails(connection, query, "process was ended")

    rows(connection, "CREATE FUNCTION f(n FLOAT) RETURNS FLOAT LANGUAGE JAVASCRIPT AS 'return N < 9000 ? 1 : missing'")
    total = "SELECT SUM(f(SEQ4())) FROM TABLE(GENERATOR(ROWCOUNT => {}))"
    assert (rows(connection, "CALL js('6 * 7')"), children_of(server)) == ([("42",)], [])
    assert (rows(connection, total.format(9000)), children_of(server)) == ([(9000,)], [])
    with pytest.raises(DatabaseError, match="ReferenceError"):
        rows(connection, total.format(9001))
    assert children_of(server) == []


@pytest.mark.once
def test_no_javascript_runs_on_after_the_server_is_killed(server, connection):
    rows(connection, JAVASCRIPT)
    for code in ("for (;;);", "/^(a+)+$/.test('a'.repeat(100) + 'b')", "run('SELECT SYSTEM$WAIT(1000)')"):
        start_runaway(connection, endless_javascript(code))
    workers = children_of(server)
    assert len(workers) == 3
    server.kill()
    try:
        eventually(lambda: not any(map(status_of, workers)))
    finally:
        for worker in filter(status_of, workers):
            os.kill(worker, signal.SIGKILL)
