"""Blocks in scripts and in the shell, and how a loop without an end is stopped."""

import json
import signal
import time

import pytest
from support import HANG_SECONDS, PROMPT, literal

SCRIPT = """\
CREATE TABLE t (n INT);

CREATE PROCEDURE fill(most INT) RETURNS INT AS
BEGIN
  BEGIN TRANSACTION;

  FOR i IN 1 TO most DO
    INSERT INTO t VALUES (:i);  -- END;
  END FOR;
  COMMIT;
  RETURN most;
END;

BEGIN;
INSERT INTO t VALUES (100);
ROLLBACK;

DECLARE
  total INT;
BEGIN
  CALL fill(4);
  SELECT SUM(n) INTO :total FROM t;
  RETURN total;
END;
SELECT COUNT(*) AS n FROM t
"""

# The handlers would swallow a cancellation if it were an exception like any other.
RUNAWAYS = {
    "idle": "LOOP NULL; END LOOP;",
    "failing": "LOOP SELECT 1 / 0; END LOOP;",
    "called": "LOOP CALL spin(); END LOOP;",
}
SPIN = "CREATE PROCEDURE spin() RETURNS INT AS BEGIN LOOP NULL; END LOOP; EXCEPTION WHEN OTHER THEN RETURN 0; END"


def stubborn(steps):
    return f"BEGIN {steps} EXCEPTION WHEN OTHER CONTINUE THEN NULL; END"


def announce(folder):
    """A step that writes a file, by which a test knows that the block is running."""
    return f"CREATE STAGE s URL = {literal(f'file://{folder}/')}; COPY INTO @s/started FROM (SELECT 1);"


def wait_for_a_file(folder):
    deadline = time.monotonic() + HANG_SECONDS
    while not any(folder.glob("started*")):
        assert time.monotonic() < deadline, "the block never started"
        time.sleep(0.02)


def test_a_script_file_may_hold_bare_blocks(tarn):
    (tarn.cwd / "script.sql").write_text(SCRIPT)
    result = tarn.run("sql", "--format", "json", "-f", "script.sql")
    assert result.returncode == 0, result.stderr
    results = [json.loads(line) for line in result.stdout.splitlines()]
    assert results[5:] == [[{"anonymous block": 10}], [{"N": 4}]]


def test_an_error_points_into_the_block_and_stops_the_script(tarn):
    result = tarn.run("sql", "--format", "json", stdin="SELECT 1;\nBEGIN\n  NULL;\n  DROP TABLE gone;\nEND;\nSELECT 2;")
    assert (result.returncode, result.stdout.count("\n")) == (1, 1)
    assert "002003 (42S02): Uncaught exception of type 'STATEMENT_ERROR' on line 3 at position 2" in result.stderr
    assert "line 4:   DROP TABLE gone;" in result.stderr


def test_a_block_that_is_cut_short_runs_no_step(tarn, data):
    assert "001003" in tarn.error("BEGIN CREATE TABLE a (n INT); CREATE TABLE b (n INT)", data=data)
    assert tarn.rows("SHOW TABLES", data=data) == []


def test_the_shell_waits_for_the_last_end(tarn):
    with tarn.shell() as shell:
        for line in ("DECLARE n INT DEFAULT 6;", "BEGIN", "BEGIN n := n * 707; END;", "RETURN n;"):
            shell.sendline(line)
            shell.expect_exact("...> ")
        shell.sendline("END;")
        shell.expect_exact("4242")
        shell.sendline("BEGIN;")
        shell.expect_exact("successfully")


def test_ctrl_c_ends_a_loop_undoes_its_transaction_and_leaves_the_shell_running(tarn, stage):
    steps = (
        f"CREATE TABLE t (n INT); {announce(stage.folder)} BEGIN TRANSACTION; LOOP INSERT INTO t VALUES (1); END LOOP;"
    )
    with tarn.shell() as shell:
        shell.sendline(stubborn(steps) + ";")
        wait_for_a_file(stage.folder)
        shell.sendintr()
        shell.expect_exact("000604 (57014): ")
        shell.expect(PROMPT)
        shell.sendline("SELECT COUNT(*) + 6 * 707 AS n FROM t;")
        shell.expect_exact("4242")


def test_a_signal_ends_a_script_in_a_loop(tarn, stage):
    with tarn.start(f"{SPIN}; {stubborn(announce(stage.folder) + RUNAWAYS['called'])}") as process:
        wait_for_a_file(stage.folder)
        process.send_signal(signal.SIGINT)
        assert process.wait(HANG_SECONDS) == 128 + signal.SIGINT


@pytest.mark.parametrize("steps", RUNAWAYS.values(), ids=RUNAWAYS)
def test_the_statement_timeout_ends_a_loop(tarn, steps):
    error = tarn.error(SPIN, "ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = 1", stubborn(steps))
    assert "000630 (57014): " in error
