"""Queries on a Trino warehouse, beside the same queries sent to Trino by hand; and what the catalog can take."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from pyarrow.fs import S3FileSystem, copy_files

from bench import tpch
from bench.context import Context
from bench.measure import Answer, execute, race
from bench.report import Figure
from bench.served import Served, served
from bench.tarn import BINARY
from tests.services.minio import KEY_ID, SECRET_KEY, minio
from tests.services.trino import JAVA_OPTIONS, Cluster, started

PEER = "Trino 434"
LONG_QUERIES = (9, 18, 21)  # these have no division, whose scale differs between the dialects
MOST_OVERHEAD = 1.1
CLIENTS, REQUESTS = 8, 400


def timed(ask: Callable[[str], list[list[object]]], query: str) -> Answer:
    start = time.perf_counter()
    rows = ask(query)
    # Dates are left out, since the two protocols spell them differently.
    return Answer([(str(row[0]), str(row[-1])) for row in rows], time.perf_counter() - start)


def load_tables(context: Context, server: Served, endpoint: str) -> None:
    login = {"access_key": KEY_ID, "secret_key": SECRET_KEY, "region": "us-east-1"}
    store = S3FileSystem(endpoint_override=endpoint, allow_bucket_creation=True, **login)
    store.create_dir("lake")
    copy_files(str(tpch.generate(context).folder), "lake/tpch", destination_filesystem=store)
    keys = f"ENDPOINT = '{endpoint}' CREDENTIALS = (AWS_KEY_ID = '{KEY_ID}' AWS_SECRET_KEY = '{SECRET_KEY}')"
    server.sql(
        f"CREATE STAGE tpch URL = 's3compat://lake/tpch/' {keys}",
        "CREATE EXTERNAL VOLUME lake STORAGE_LOCATIONS = ((NAME = 'l' STORAGE_PROVIDER = 'S3COMPAT' "
        f"STORAGE_BASE_URL = 's3compat://lake/volume/' STORAGE_{keys}))",
        "ALTER DATABASE tarn SET EXTERNAL_VOLUME = 'lake'",
        *tpch.generate(context).external_tables("tpch"),
    )


def overheads(context: Context, server: Served, cluster: Cluster) -> list[Figure]:
    def figure(name: str, query: str, is_long: bool) -> Figure:
        ours, theirs = race(partial(timed, server.sql, query), partial(timed, cluster.sql, query), context.runs)
        target = f"within {MOST_OVERHEAD:g} times" if is_long else ""
        return Figure(name, "ms", ours * 1000, theirs * 1000, target, ours <= theirs * MOST_OVERHEAD, PEER)

    queries = tpch.queries(context)
    return [
        *(figure(f"TPC-H query {n} at scale factor {context.scale:g}", queries[n - 1], True) for n in LONG_QUERIES),
        figure("A query of five rows", "SELECT r_name FROM region ORDER BY 1", False),
    ]


def milliseconds_each(server: Served, request: Callable[[Served, int], object]) -> float:
    """The wall time over the number of requests, from several clients at once."""

    def work(client: int) -> None:
        with server.another_session() as session:
            for _ in range(REQUESTS // CLIENTS):
                request(session, client)

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(work, range(CLIENTS)))
    return (time.perf_counter() - start) * 1000 / REQUESTS


def catalog_costs(server: Served, token: str) -> list[Figure]:
    server.sql("USE WAREHOUSE compute_wh", *(f"CREATE ICEBERG TABLE t{n} (id INT)" for n in range(CLIENTS)))
    table = "/polaris/api/catalog/v1/TARN/namespaces/PUBLIC/tables/LINEITEM"
    load = milliseconds_each(server, lambda session, _: session.get(table, f"Bearer {token}"))
    commit = milliseconds_each(server, lambda session, client: session.sql(f"INSERT INTO t{client} VALUES (1)"))
    return [
        Figure(f"Loading a table from the catalog, {CLIENTS} clients", "ms", load, None, "", True, PEER),
        Figure(f"An INSERT of one row, {CLIENTS} clients and tables", "ms", commit, None, "", True, PEER),
    ]


def run(context: Context) -> list[Figure]:
    context = replace(context, scale=2 * context.scale)  # on two cores, query 21 then takes ten seconds
    with minio(context.new_folder()) as port, served(context, context.new_folder()) as server:
        endpoint, url = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{server.connection.port}"
        load_tables(context, server, endpoint)
        [[_, token]] = server.sql("ALTER USER ADD PAT trino")
        catalog = execute([str(BINARY), "trino-config", "--url", url, "--s3-endpoint", endpoint]).stdout.decode()
        keys = {"TARN_TOKEN": token, "AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET_KEY}
        cluster = Cluster(context.new_folder(), {"tarn": catalog}, keys, workers=2)
        cluster.java_options = [*JAVA_OPTIONS, "-Xmx4G"]
        with started(cluster):
            server.sql(f"CREATE WAREHOUSE big ENGINE = TRINO URL = '{cluster.url}'")
            figures = overheads(context, server, cluster)
        return figures + catalog_costs(server, token)
