"""Delta tables: public ones, those that `deltalake` writes, and logs written here from the protocol."""

import sys

import pytest

pytest.register_assert_rewrite("tests.clients.support", "tests.delta.oracle", "tests.delta.tables")

from tests.clients.support import Tarn  # noqa: E402
from tests.delta.tables import Lake  # noqa: E402
from tests.services.process import dev  # noqa: E402

sys.path.insert(0, *dev("pip", "delta"))


@pytest.fixture
def tarn(tmp_path):
    return Tarn(tmp_path)


@pytest.fixture
def lake(tarn, tmp_path):
    return Lake(tarn, tmp_path)
