"""To add a suite, write a module with a `run` function and list it here."""

from collections.abc import Callable

from bench.context import Context
from bench.report import Figure
from bench.suites import (
    bucket,
    delta,
    export,
    iceberg,
    memory,
    million,
    pipelines,
    pruning,
    scan,
    server,
    startup,
    statistics,
    tpch,
    trino,
)

SUITES: dict[str, Callable[[Context], list[Figure]]] = {
    "scan": scan.run,
    "pruning": pruning.run,
    "statistics": statistics.run,
    "million": million.run,
    "bucket": bucket.run,
    "delta": delta.run,
    "iceberg": iceberg.run,
    "memory": memory.run,
    "startup": startup.run,
    "server": server.run,
    "pipelines": pipelines.run,
    "tpch": tpch.run,
    "export": export.run,
    "trino": trino.run,
}
