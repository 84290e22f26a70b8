"""Managed tables through the REST catalog of `tarn serve`. Tests share a server, and each has its own database."""

import os

import pytest

from tests.iceberg.served.bucket import Bucket
from tests.iceberg.served.lake import Database, serving
from tests.iceberg.served.spark import local_spark
from tests.server.harness import QUIET_CLIENTS
from tests.services.minio import minio

os.environ |= QUIET_CLIENTS


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as lake:
        yield lake


@pytest.fixture
def db(server):
    return Database(server)


@pytest.fixture(scope="session")
def bucket(tmp_path_factory):
    with minio(tmp_path_factory.mktemp("minio")) as port:
        yield Bucket(port)


@pytest.fixture(scope="session")
def spark_session(tmp_path_factory):
    with local_spark(tmp_path_factory.mktemp("spark")) as session:
        yield session


@pytest.fixture
def spark(spark_session, db):
    return spark_session.use(db)
