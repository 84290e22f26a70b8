"""How soon a new file becomes a row, what a Python function costs, and what waiting tasks cost."""

import math
import os
import random
import sys
import time

from bench.context import Context
from bench.measure import BenchError, execute, race, require_equal, unpickled_answer
from bench.report import Figure, speedup
from bench.served import Served, served
from bench.suites.server import CONNECTOR, python_with
from bench.tarn import Lake

FILES = 100
LATENCY_LIMIT_MS = 1000
LOST_SECONDS = 60
ROWS = 1_000_000
TASKS = 100
IDLE_SECONDS = 20
IDLE_LIMIT_PERCENT = 1

TARGET = "CREATE TABLE target (n INT)"
PIPELINES = {
    "a stream and a triggered task": [
        "ALTER ACCOUNT SET TASK_MINIMUM_INTERVAL_MS = 0",
        "CREATE EXTERNAL TABLE drops (n INT AS value:c1::INT) LOCATION = @inbox FILE_FORMAT = (TYPE = CSV) "
        "AUTO_REFRESH = TRUE",
        "CREATE STREAM added ON EXTERNAL TABLE drops INSERT_ONLY = TRUE",
        "CREATE TASK mover WAREHOUSE = compute_wh WHEN SYSTEM$STREAM_HAS_DATA('added') "
        "AS INSERT INTO target SELECT n FROM added",
        "ALTER TASK mover RESUME",
    ],
    "a pipe": ["CREATE PIPE loader AUTO_INGEST = TRUE AS COPY INTO target FROM @inbox"],
}

CODE = """
def label(number, name):
    return f"{name.title()}-{number * number % 997}"
"""
TABLE = "CREATE TABLE items AS SELECT id, 'item number ' || (id % 5000)::VARCHAR AS name FROM ({})"
QUERY = """SELECT COUNT(*) AS n, SUM(LENGTH(v)) AS letters, COUNT(DISTINCT v) AS kinds, MIN(v) AS low, MAX(v) AS high
FROM (SELECT label(id, name) AS v FROM items)"""


def seconds_to_row(server: Served, number: int) -> float:
    """It asks only for the target, since a query of the files would refresh them."""
    start = time.perf_counter()
    (server.folder / f"{number}.csv").write_text(f"{number}\n")
    while not server.sql(f"SELECT n FROM target WHERE n = {number}"):
        if time.perf_counter() - start > LOST_SECONDS:
            raise BenchError(f"the row of file {number} never arrived")
        time.sleep(0.005)
    return time.perf_counter() - start


def latency(context: Context, pipeline: str) -> Figure:
    count, dice, times = context.scaled(FILES), random.Random(1), []
    with served(context, context.new_folder()) as server:
        server.sql(TARGET, *PIPELINES[pipeline])
        for number in range(count):
            time.sleep(dice.uniform(0, 0.1))  # so that files do not fall in step with a timer
            times.append(seconds_to_row(server, number))
        arrived = server.sql("SELECT n FROM target ORDER BY n")
    require_equal([(int(number),) for (number,) in arrived], [(number,) for number in range(count)])
    slow = sorted(times)[math.ceil(count * 0.95) - 1] * 1000
    name = f"A new file to its row, through {pipeline}; 95th percentile of {count:,}"
    return Figure(name, "ms", slow, None, f"under {LATENCY_LIMIT_MS:,} ms", slow < LATENCY_LIMIT_MS)


def python_function(context: Context) -> Figure:
    """Tarn's time includes starting its workers."""
    rows = context.scaled(ROWS)
    os.environ["TARN_PYTHON"] = sys.executable  # the interpreter that DuckDB runs in
    numbers = f"SELECT ROW_NUMBER() OVER (ORDER BY SEQ8()) AS id FROM TABLE(GENERATOR(ROWCOUNT => {rows}))"
    lake = Lake.create(
        context,
        f"{TABLE.format(numbers)}; CREATE FUNCTION label(id INT, name VARCHAR) RETURNS VARCHAR LANGUAGE PYTHON "
        f"RUNTIME_VERSION = '{sys.version_info.major}.{sys.version_info.minor}' HANDLER = 'label' AS $${CODE}$$",
    )
    table = TABLE.format(f"SELECT range + 1 AS id FROM range({rows})")
    peer = [*python_with(context, CONNECTOR), "-m", "bench.udf_peer", str(context.threads), CODE, table, QUERY]
    seconds = race(lambda: lake.once_open([QUERY])[0], lambda: unpickled_answer(execute(peer).stdout), context.runs)
    return speedup(f"A scalar Python function on {rows:,} rows", seconds, 1)


def waiting_task(number: int) -> list[str]:
    """Intervals, cron expressions, and triggers on a table and on a watched folder, in turn."""
    source = "TABLE target" if number % 4 == 2 else "STAGE inbox"
    if number % 4 < 2:
        streams, start = [], "SCHEDULE = " + ("'1 HOUR'", "'USING CRON 0 3 L * * Europe/Oslo'")[number % 4]
    else:
        streams, start = [f"CREATE STREAM s{number} ON {source}"], f"WHEN SYSTEM$STREAM_HAS_DATA('s{number}')"
    return [
        *streams,
        f"CREATE TASK t{number} WAREHOUSE = compute_wh {start} AS SELECT 1",
        f"ALTER TASK t{number} RESUME",
    ]


def idle_load(context: Context) -> Figure:
    with served(context, context.new_folder()) as server:
        server.sql(TARGET, "ALTER STAGE inbox SET DIRECTORY = (ENABLE = TRUE AUTO_REFRESH = TRUE)")
        for number in range(TASKS):
            server.sql(*waiting_task(number))
        time.sleep(1)  # each trigger is checked once when it is resumed
        used, start = server.cpu_seconds(), time.perf_counter()
        time.sleep(context.scaled(IDLE_SECONDS))
        percent = (server.cpu_seconds() - used) / (time.perf_counter() - start) * 100
        resumed = server.sql("""SHOW TASKS ->> SELECT COUNT(*) FROM $1 WHERE "state" = 'started'""")
    require_equal([(int(resumed[0][0]),)], [(TASKS,)])
    name, target = f"An idle server with {TASKS} resumed tasks", f"under {IDLE_LIMIT_PERCENT}%"
    return Figure(name, "% of a core", percent, None, target, percent < IDLE_LIMIT_PERCENT)


def run(context: Context) -> list[Figure]:
    return [*(latency(context, pipeline) for pipeline in PIPELINES), python_function(context), idle_load(context)]
