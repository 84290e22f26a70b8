"""Fixtures that pytest finds once Tarn is installed. Nothing starts until a test asks for one."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

import tarn

if TYPE_CHECKING:
    from snowflake.connector import SnowflakeConnection

# What lives outside any database. Roles go early, because what a dropped role owned passes to the role that drops it.
ACCOUNT_OBJECTS = (
    "ROLE",
    "USER",
    "DATABASE",
    "WAREHOUSE",
    "INTEGRATION",
    "EXTERNAL VOLUME",
    "PROVIDER",
    "SHARE",
    "RECIPIENT",
)

database_numbers = itertools.count(1)


def pytest_addoption(parser: pytest.Parser) -> None:
    allow_help = "let Tarn's file:// URLs name this folder, besides the rootdir and pytest's temporary folder"
    group = parser.getgroup("tarn")
    group.addoption("--tarn-allow-local", action="append", default=[], metavar="DIR", help=allow_help)
    parser.addini("tarn_allow_local", allow_help, type="paths")
    map_help = "use a local folder in place of a bucket, as in s3://bucket=fixtures"
    group.addoption("--tarn-map", action="append", default=[], metavar="URL=DIR", help=map_help)
    parser.addini("tarn_map", f"{map_help}; one a line, relative to the rootdir", type="linelist")
    parser.addini("tarn_init", "a file of statements that Tarn runs before the first test, relative to the rootdir")


def mappings(texts: list[str], base: Path) -> dict[str, Path]:
    """Each text is split as `--map` splits it."""
    found = {}
    for text in texts:
        url, _, folder = text.partition("/=" if "/=" in text else "=")
        if not folder.strip():
            raise pytest.UsageError(f"a mapping for Tarn is written URL=DIR, not {text!r}")
        found[url.strip().removesuffix("/")] = base / Path(folder.strip()).expanduser()
    return found


def execute(connection: SnowflakeConnection, statement: str) -> list[dict[str, Any]]:
    with connection.cursor() as cursor:
        cursor.execute(statement)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def account_objects(admin: SnowflakeConnection) -> list[tuple[str, str]]:
    """Each one's kind and quoted name."""
    return [
        (kind, '"' + row["name"].replace('"', '""') + '"')
        for kind in ACCOUNT_OBJECTS
        for row in execute(admin, f"SHOW {kind}S")
        if row.get("kind") != "INBOUND"
    ]


@pytest.fixture(scope="session")
def tarn_server(pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory) -> Iterator[tarn.Server]:
    """One Tarn server for the whole session, with a temporary lake."""
    folders = [pytestconfig.rootpath, tmp_path_factory.getbasetemp(), *pytestconfig.getini("tarn_allow_local")]
    folders += [pytestconfig.invocation_params.dir / path for path in pytestconfig.getoption("tarn_allow_local")]
    init = pytestconfig.getini("tarn_init")
    buckets = mappings(pytestconfig.getini("tarn_map"), pytestconfig.rootpath)
    buckets |= mappings(pytestconfig.getoption("tarn_map"), pytestconfig.invocation_params.dir)
    with tarn.start(allow_local=folders, map=buckets, init=pytestconfig.rootpath / init if init else None) as server:
        yield server


@pytest.fixture(scope="session")
def _tarn_admin(tarn_server: tarn.Server) -> SnowflakeConnection:
    """Out of the tests' reach, so that no role, transaction or closed connection of theirs can stop the clean-up."""
    return tarn_server.connect(client_session_keep_alive=True)


@pytest.fixture
def tarn_connection(tarn_server: tarn.Server, _tarn_admin: SnowflakeConnection) -> Iterator[SnowflakeConnection]:
    """A Snowflake connection to a new database. What a test makes, in a database or outside any, is dropped."""
    before = set(account_objects(_tarn_admin))
    database = f"TARN_TEST_{next(database_numbers)}"
    execute(_tarn_admin, f"CREATE DATABASE {database}")
    connection = tarn_server.connect(database=database)
    yield connection
    connection.close()
    for kind, name in account_objects(_tarn_admin):
        if (kind, name) not in before:
            execute(_tarn_admin, f"DROP {kind} {name}")
