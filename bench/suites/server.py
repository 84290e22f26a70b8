"""`tarn serve` beside fakesnow's server, through the Python connector."""

import pickle
import statistics
import sys
from collections.abc import Sequence

from bench.context import Context
from bench.measure import execute, pinned_packages, pinned_version
from bench.report import Figure, speedup
from bench.served import PASSWORD, serving
from bench.tarn import BINARY

READY_LIMIT_MS = 300
CONNECTOR = "connector-4"  # version 5 cannot log in to fakesnow
MOST_ROWS = 1_000_000


def python_with(context: Context, *lists: str) -> list[str]:
    folders = (str(pinned_packages(name)) for name in lists)
    settings = [f"PYTHONPATH={':'.join(folders)}", f"SNOWFLAKE_HOME={context.new_folder()}", "NO_PROXY=127.0.0.1"]
    return ["env", *settings, "SNOWFLAKE_DISABLE_PLATFORM_DETECTION=true", PASSWORD, sys.executable]


def milliseconds_to_ready(context: Context, command: Sequence[str]) -> float:
    with serving(context, command) as server:
        return server.seconds_to_ready * 1000


def run(context: Context) -> list[Figure]:
    peer = f"fakesnow {pinned_version('fakesnow')}"
    threads, rows = str(context.threads), min(context.scaled(MOST_ROWS), MOST_ROWS)
    tarn = ["env", PASSWORD, str(BINARY), "serve", "--host", "127.0.0.1", "--port", "0", "--threads", threads]
    fakesnow = [*python_with(context, "fakesnow", CONNECTOR), "-m", "bench.fakesnow_server", threads]

    starts = [[milliseconds_to_ready(context, side) for side in (tarn, fakesnow)] for _ in range(context.runs + 1)]
    our_start, their_start = map(statistics.median, zip(*starts[1:], strict=True))
    target = f"under {READY_LIMIT_MS} ms"

    client = [*python_with(context, CONNECTOR), "-m", "bench.connector_client"]
    with serving(context, tarn) as ours, serving(context, fakesnow) as theirs:
        finished = execute([*client, *map(str, (ours.port, theirs.port, rows, context.runs))])
    small, large = pickle.loads(finished.stdout)
    return [
        Figure("Ready to serve", "ms", our_start, their_start, target, our_start < READY_LIMIT_MS, peer),
        speedup("A small query's round trip", small, 3, peer),
        speedup(f"{rows:,} rows into pandas", large, 1, peer),
    ]
