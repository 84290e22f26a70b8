"""Tarn, MinIO and one Trino cluster for all tests. The cluster has two workers, or none if TARN_TRINO_WORKERS is 0."""

import os
import sys

import pytest

from tests.server.harness import QUIET_CLIENTS, python_packages
from tests.services.minio import minio

sys.path[:0] = map(python_packages, ("iceberg", "delta", "connector-4"))

from tests.iceberg.served.bucket import Bucket  # noqa: E402
from tests.trino.site import site_on  # noqa: E402

os.environ |= QUIET_CLIENTS


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    workers = int(os.environ.get("TARN_TRINO_WORKERS", "2"))
    folder = tmp_path_factory.mktemp
    with minio(folder("minio")) as port, site_on(Bucket(port), folder("site"), workers) as made:
        yield made


@pytest.fixture
def db(site):
    return site.new_schema()
