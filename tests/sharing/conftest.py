"""One Tarn provides shares, to the Delta Sharing client and to another Tarn."""

import os
import sys

import pytest

from tests.server.harness import QUIET_CLIENTS, python_packages

sys.path[:0] = map(python_packages, ("delta-sharing", "iceberg"))
os.environ |= QUIET_CLIENTS

from tests.iceberg.served.lake import serving  # noqa: E402
from tests.sharing.share import Share  # noqa: E402


@pytest.fixture(scope="session")
def provider(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("provider")) as lake:
        yield lake


@pytest.fixture(scope="session")
def consumer(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("consumer")) as lake:
        yield lake


@pytest.fixture
def share(provider, consumer, tmp_path):
    return Share(provider, consumer, tmp_path)
