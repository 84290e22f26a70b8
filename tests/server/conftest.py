import itertools
import os
import sys
import tempfile
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("harness")

from harness import BINARY, CONNECTOR, QUIET_CLIENTS, Server, python_packages  # noqa: E402

# Before any test imports the connector, which must not read the user's own settings either.
CONNECTOR_HOME = tempfile.TemporaryDirectory()
os.environ |= QUIET_CLIENTS | {"SNOWFLAKE_HOME": CONNECTOR_HOME.name}
sys.path.insert(0, python_packages(f"connector-{CONNECTOR}"))

collect_ignore = ["test_sqlalchemy.py" if CONNECTOR == 4 else "test_python_api.py"]


@pytest.fixture
def start_server(tmp_path):
    """Starts a server with the given flags. After the test, it must stop cleanly."""
    if not BINARY.is_file():
        pytest.exit(f"{BINARY} does not exist: run ./dev build, or set TARN_BINARY", returncode=1)
    numbers = itertools.count(1)
    with ExitStack() as servers:

        def start(*flags, **options):
            server = Server(tmp_path / f"server-{next(numbers)}", *flags, **options)
            servers.callback(server.close)
            return server.start()

        yield start


@pytest.fixture
def server(start_server):
    """With a new temporary lake."""
    return start_server()


@pytest.fixture
def connection(server):
    """The Python connector's, as ADMIN."""
    return server.connect()
