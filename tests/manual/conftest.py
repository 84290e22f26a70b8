import os
import sys
import tempfile

import pytest

from tests.manual.reader import Reader
from tests.server.harness import QUIET_CLIENTS, python_packages

# Before anything imports the connector, which must not read the user's own settings either.
CONNECTOR_HOME = tempfile.TemporaryDirectory()
CONNECTOR = python_packages("connector-4")
sys.path.insert(0, CONNECTOR)
os.environ |= QUIET_CLIENTS | {"SNOWFLAKE_HOME": CONNECTOR_HOME.name}


@pytest.fixture
def reader(tmp_path):
    with Reader(tmp_path, CONNECTOR) as reader:
        yield reader
