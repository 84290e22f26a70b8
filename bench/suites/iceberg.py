"""Reading an Iceberg table of many files beside pyiceberg and DuckDB's Iceberg extension, and filling one."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from bench import iceberg_peer, iceberg_table
from bench.context import Context
from bench.delta_peer import Summary
from bench.delta_table import COLUMNS, REGIONS, ROWS_PER_COMMIT
from bench.iceberg_table import Table
from bench.measure import Answer, pinned_packages, pinned_version, race, race_both
from bench.peer import Peer
from bench.readings import quote
from bench.report import DUCKDB, Figure, speedup
from bench.suites.delta import whole_process
from bench.tarn import Lake

COMMITS = 1000
TARGET_COLUMNS = """id LONG, customer STRING, category STRING, sold_at TIMESTAMP, quantity INT, amount NUMBER(12, 2),
    weight DOUBLE, region STRING"""
DIGEST = f"SELECT COUNT(*), SUM(HASH({', '.join(COLUMNS)})) FROM {{table}}"
EXTENSION_VERSION = pinned_version("iceberg-peer")
WITH_EXTENSION = f"DuckDB {EXTENSION_VERSION} with iceberg"
PYICEBERG = f"pyiceberg {pinned_version('iceberg')}"


def volume(name: str, folder: Path) -> str:
    location = f"NAME = 'folder' STORAGE_PROVIDER = 'LOCAL' STORAGE_BASE_URL = {quote(f'file://{folder}/')}"
    return f"CREATE EXTERNAL VOLUME {name} STORAGE_LOCATIONS = (({location}))"


def definitions(table: Table) -> str:
    return f"""
        {volume("sales", table.folder)} ALLOW_WRITES = FALSE;
        CREATE CATALOG INTEGRATION files CATALOG_SOURCE = OBJECT_STORE TABLE_FORMAT = ICEBERG ENABLED = TRUE;
        CREATE ICEBERG TABLE sales EXTERNAL_VOLUME = 'sales' CATALOG = 'files'
          METADATA_FILE_PATH = 'metadata/{table.metadata().name}';"""


class ExtensionPeer(Peer):
    def command(self, queries: Sequence[str]) -> list[str]:
        return ["env", f"PYTHONPATH={pinned_packages('iceberg-peer')}", *super().command(queries)]


def with_extension(context: Context, query: str) -> Answer:
    names, folder = ("avro", "iceberg"), pinned_packages("iceberg-peer")
    files = (f"{folder}/duckdb_extension_{n}/extensions/v{EXTENSION_VERSION}/{n}.duckdb_extension" for n in names)
    return ExtensionPeer(context.threads).once_open([*(f"LOAD {quote(file)}" for file in files), query])[-1]


def against_both(context: Context, table: Table, lake: Lake, name: str, query: Summary, target: float) -> list[Figure]:
    """The target holds against the faster peer if it holds against each."""
    metadata = table.metadata()
    beside_duckdb, best, beside_best = race_both(
        lambda: lake.once_open([query.sql("sales")])[0],
        lambda: with_extension(context, query.sql(f"iceberg_scan({quote(str(metadata))})")),
        lambda way: iceberg_peer.answer(way, metadata, context.threads, query),
        list(iceberg_peer.WAYS),
        context.runs,
    )
    return [
        speedup(name, beside_duckdb, target, WITH_EXTENSION),
        speedup(f"{name} ({best})", beside_best, target, PYICEBERG),
    ]


def bulk_insert(context: Context, batches: int) -> list[Figure]:
    """Both read the same few large Parquet files. An answer is a digest, by DuckDB, of what was written."""
    source, peer = iceberg_table.generate(context, "large-files", batches), Peer(context.threads)
    megabytes = {}

    def weigh_and_remove(writer: str, folder: Path) -> None:
        megabytes[writer] = sum(file.stat().st_size for file in folder.rglob("*.*")) / 1e6
        shutil.rmtree(folder)

    def ours() -> Answer:
        folder = context.new_folder()
        target = f"CREATE ICEBERG TABLE target ({TARGET_COLUMNS}) CATALOG = 'SNOWFLAKE' EXTERNAL_VOLUME = 'target'"
        lake = Lake.create(context, f"{definitions(source)} {volume('target', folder)}; {target}")
        insert, information = lake.once_open(
            ["INSERT INTO target SELECT * FROM sales", "SELECT SYSTEM$GET_ICEBERG_TABLE_INFORMATION('target')"]
        )
        metadata = json.loads(str(information.rows[0][0]))["metadataLocation"]
        digest = with_extension(context, DIGEST.format(table=f"iceberg_scan({quote(metadata)})"))
        weigh_and_remove("Tarn", folder)
        return Answer(digest.rows, insert.seconds)

    def theirs() -> Answer:
        folder = context.new_folder()
        rows = f"FROM read_parquet({quote(f'{source.folder}/data/*.parquet')})"
        statement = f"COPY ({rows}) TO {quote(str(folder))} (FORMAT parquet, PER_THREAD_OUTPUT)"
        _, copy = peer.once_open(["SET preserve_insertion_order = false", statement])
        digest = with_extension(context, DIGEST.format(table=f"read_parquet({quote(f'{folder}/*.parquet')})"))
        weigh_and_remove(DUCKDB, folder)
        return Answer(digest.rows, copy.seconds)

    name = f"Insert of {batches * ROWS_PER_COMMIT:,} rows into an Iceberg table, beside plain Parquet"
    return [
        speedup(name, race(ours, theirs, context.runs), at_least=0.8),
        Figure("The files that it writes", "MB", megabytes["Tarn"], megabytes[DUCKDB], "", True),
    ]


def run(context: Context) -> list[Figure]:
    commits = context.scaled(COMMITS)
    table = iceberg_table.generate(context, "history", commits)
    lake = Lake.create(context, definitions(table))
    size = f"{commits:,} commits and {commits * REGIONS:,} files"
    first_id = commits // 2 * ROWS_PER_COMMIT
    few = Summary(range(first_id, first_id + ROWS_PER_COMMIT // 2))
    return [
        *against_both(context, table, lake, f"A range of ids in an Iceberg table of {size}", few, target=3),
        whole_process(context, lake, few, WITH_EXTENSION),
        *against_both(context, table, lake, "A full scan of that table", Summary(), target=1),
        *bulk_insert(context, commits),
    ]
