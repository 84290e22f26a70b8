"""dbt-snowflake against `tarn serve`. The fixtures of dbt's own tests make each class a project and a schema."""

import os
import sys
from unittest import mock

import pytest

from tests.server.harness import PASSWORD, QUIET_CLIENTS, Server, python_packages

PACKAGES = python_packages("dbt")
sys.path.insert(0, PACKAGES)
os.environ |= QUIET_CLIENTS | {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}

from dbt.tests.fixtures.project import *  # noqa: E402, F403


@pytest.fixture(scope="class")
def logs_dir(tmp_path_factory):
    """In place of one in the checkout."""
    with mock.patch.dict(os.environ, DBT_LOG_PATH=str(tmp_path_factory.mktemp("logs"))):
        yield os.environ["DBT_LOG_PATH"]


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    started = Server(tmp_path_factory.mktemp("server")).start()
    yield started
    started.close()


@pytest.fixture(scope="class")
def dbt_profile_target(server):
    place = {"host": "127.0.0.1", "port": server.port, "protocol": "http", "account": "any"}
    return place | {"type": "snowflake", "threads": 4, "user": "ADMIN", "password": PASSWORD, "database": "TARN"}
