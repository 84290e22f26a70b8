"""A Delta table with a long history, beside deltalake and DuckDB's Delta extension."""

import statistics

from bench import delta_table
from bench.context import Context
from bench.delta_peer import WAYS, Deltalake, Summary
from bench.delta_table import LOG, REGIONS, ROWS_PER_COMMIT, Sales, commit_name, write_commit
from bench.measure import Answer, medians, pinned_packages, pinned_version, race_both, require_equal
from bench.peer import VERSION, Peer
from bench.readings import quote
from bench.report import DUCKDB, Figure, speedup
from bench.tarn import Lake

COMMITS = 1000
HISTORY_RATIO = 10
MOST_GROWTH = 1.25
WITH_DELTA = f"{DUCKDB} with delta"
REFRESHES_PER_RUN = 5  # one is so short that a slow write to disk would decide the median


def definitions(name: str, table: Sales) -> str:
    return f"""
        CREATE STAGE {name} URL = {quote(f"file://{table.folder}/")};
        CREATE EXTERNAL TABLE {name} LOCATION = @{name} TABLE_FORMAT = DELTA;"""


def delta_scan(context: Context, table: Sales, query: Summary) -> Answer:
    extension = pinned_packages("delta-peer") / f"duckdb_extension_delta/extensions/v{VERSION}/delta.duckdb_extension"
    scan = query.sql(f"delta_scan({quote(str(table.folder))})")
    return Peer(context.threads).once_open([f"LOAD {quote(str(extension))}", scan])[1]


def against_both(context: Context, table: Sales, lake: Lake, name: str, query: Summary, target: float) -> list[Figure]:
    """The target holds against the faster peer if it holds against each."""
    deltalake = Deltalake(context.threads)
    beside_duckdb, best, beside_best = race_both(
        lambda: lake.once_open([query.sql("sales")])[0],
        lambda: delta_scan(context, table, query),
        lambda way: deltalake.answer(way, table.folder, query),
        list(WAYS),
        context.runs,
    )
    return [
        speedup(name, beside_duckdb, target, WITH_DELTA),
        speedup(f"{name} ({best})", beside_best, target, f"deltalake {pinned_version('delta')}"),
    ]


def whole_process(context: Context, lake: Lake, query: Summary, peer: str) -> Figure:
    """For scale: the peers' times leave out their own start-up."""
    seconds = statistics.median(lake.whole_process(query.sql("sales")).seconds for _ in range(context.runs))
    return Figure("That range, from Tarn's start to its exit", "ms", seconds * 1000, None, "", True, peer)


def refresh(context: Context, original: Sales) -> Figure:
    histories = {"long_log": original.commits, "short_log": original.commits // HISTORY_RATIO}
    count = context.runs * REFRESHES_PER_RUN + 1
    waiting = context.new_folder()
    setup = f"CREATE STAGE waiting URL = {quote(f'file://{waiting}/')};"
    for name, commits in histories.items():
        table = delta_table.with_history(context, original, commits, Deltalake(context.threads))
        setup += definitions(name, table)
        for index in range(count):
            write_commit(waiting / name, commits + index, table.write_batch(original.commits + index))

    # Tarn itself copies each commit into the log, so that one process runs every refresh.
    statements = []
    for index in range(count):
        for name, commits in histories.items():
            statements += [
                f"COPY FILES INTO @{name}/{LOG}/ FROM @waiting/{name}/ FILES = ('{commit_name(commits + index)}')",
                f"ALTER EXTERNAL TABLE {name} REFRESH",
            ]
    lake = Lake.create(context, setup)
    # The rows name files and times; that each has one for every new file is what must agree.
    refreshes = [Answer([(len(answer.rows),)], answer.seconds) for answer in lake.once_open(statements)[1::2]]
    long, short = medians(list(zip(refreshes[::2], refreshes[1::2], strict=True)))
    for answer in refreshes:
        require_equal(answer.rows, [(REGIONS,)])
    for answer in lake.once_open([f"SELECT COUNT(*) FROM {name}" for name in histories]):
        require_equal(answer.rows, [((original.commits + count) * ROWS_PER_COMMIT,)])

    name = f"Refresh after one more commit, with {original.commits:,} before it"
    target, peer = f"at most {MOST_GROWTH:g} times as long", f"Tarn, with {histories['short_log']:,} commits"
    return Figure(name, "ms", long * 1000, short * 1000, target, long <= short * MOST_GROWTH, peer)


def run(context: Context) -> list[Figure]:
    table = delta_table.generate(context, max(context.scaled(COMMITS), HISTORY_RATIO), Deltalake(context.threads))
    lake = Lake.create(context, definitions("sales", table))
    size = f"{table.commits:,} commits and {table.commits * REGIONS:,} files"
    first_id = table.commits // 2 * ROWS_PER_COMMIT
    few = Summary(range(first_id, first_id + ROWS_PER_COMMIT // 2))
    return [
        *against_both(context, table, lake, f"A range of ids in a Delta table of {size}", few, target=3),
        whole_process(context, lake, few, WITH_DELTA),
        *against_both(context, table, lake, "A full scan of that table", Summary(), target=1),
        refresh(context, table),
    ]
