"""The readings in MinIO, behind a proxy that delays every request as a real bucket would."""

import sys
from pathlib import Path
from urllib.parse import unquote

from bench import readings
from bench.context import Context
from bench.measure import race, require_equal
from bench.peer import VERSION, Peer
from bench.report import Figure, speedup
from bench.suites.pruning import ONE_DAY
from bench.tarn import Lake
from tests.services.minio import KEY_ID, SECRET_KEY, minio
from tests.services.proxy import Proxy

BUCKET = "readings"
URL = f"s3://{BUCKET}/"
DELAY_SECONDS = 0.020
MOST_RUNS = 3  # each of the peer's takes a quarter of a minute
MANY_THREADS = 32  # DuckDB's manual advises more threads than cores for remote files
HTTPFS = Path(sys.prefix, f"duckdb/extensions/v{VERSION}/linux_amd64/httpfs.duckdb_extension")


def stage_options(port: int) -> str:
    credentials = f"AWS_KEY_ID = '{KEY_ID}' AWS_SECRET_KEY = '{SECRET_KEY}'"
    return f"URL = '{URL}' ENDPOINT = 'http://127.0.0.1:{port}' CREDENTIALS = ({credentials})"


def peer_setup(port: int) -> str:
    return f"""
        LOAD {readings.quote(str(HTTPFS))};
        CREATE SECRET (TYPE s3, KEY_ID '{KEY_ID}', SECRET '{SECRET_KEY}', REGION 'us-east-1',
                       ENDPOINT '127.0.0.1:{port}', URL_STYLE 'path', USE_SSL false);"""


def full_scans(context: Context, table: readings.Readings, lake: Lake, proxy: Proxy) -> list[Figure]:
    ours = table.for_tarn(readings.GROUPED_SUM)
    theirs = peer_setup(proxy.port) + table.for_peer(readings.GROUPED_SUM, URL)

    def against(threads: int) -> tuple[float, float]:
        runs = min(context.runs, MOST_RUNS)
        return race(lambda: lake.whole_process(ours), lambda: Peer(threads).whole_process(theirs), runs)

    return [
        speedup(f"Grouped sum in a bucket, {table.size()}", against(context.threads), at_least=2),
        speedup(f"The same, DuckDB with {MANY_THREADS} threads", against(MANY_THREADS), at_least=1),
    ]


def one_day(context: Context, table: readings.Readings, lake: Lake, proxy: Proxy) -> Figure:
    index = table.days // 2
    query = f"{ONE_DAY}'{readings.day(index)}'::DATE"
    proxy.requests.clear()
    ours = lake.whole_process(table.for_tarn(query))
    asked = [(request.method, unquote(request.target)) for request in proxy.requests]
    proxy.requests.clear()
    theirs = Peer(context.threads).whole_process(peer_setup(proxy.port) + table.for_peer(query, URL))
    require_equal(ours.rows, theirs.rows)
    met = set(asked) == {("GET", f"/{BUCKET}/{table.file(index).relative_to(table.folder)}")}
    return Figure("One day in a bucket", "requests", len(asked), len(proxy.requests), "only for that day's file", met)


def run(context: Context) -> list[Figure]:
    table = readings.generate(context, days=1000, rows_per_day=context.scaled(9_100))
    folder = context.new_folder()
    (folder / "buckets" / BUCKET).mkdir(parents=True)
    with minio(folder) as port, Proxy(port, DELAY_SECONDS) as proxy:
        upload = f"""
            CREATE STAGE files URL = {readings.quote(f"file://{table.folder}/")};
            CREATE STAGE bucket {stage_options(port)};
            COPY FILES INTO @bucket FROM @files DETAILED_OUTPUT = FALSE;"""
        lake = Lake.create(context, upload + table.tarn_definitions(stage_options(proxy.port)))
        return [*full_scans(context, table, lake, proxy), one_day(context, table, lake, proxy)]
