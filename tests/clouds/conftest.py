"""Tarn against servers on loopback that stand in for the three clouds.

Each of `aws`, `azure` and `google` has:
  env                               the endpoints, and the identity of Tarn's server
  storage_port, env_via(port)       where its buckets are, and `env` with a proxy's port in that place
  storage_integration(name, *urls)  the statement that creates one
  new_bucket()                      url (ending in a slash), put(key, bytes), get(key), delete(key), keys()
  new_queue()                       integration(name), announce(bucket, key, deleted=False), send(text), is_empty()
Buckets and queues are used through other clients than Tarn's. `announce` sends an event in the cloud's own form.
"""

import importlib
import os
import sys

import pytest

pytest.register_assert_rewrite("tests.clients.support")

from tests.clients.support import Tarn  # noqa: E402
from tests.services.process import dev  # noqa: E402

sys.path.insert(0, *dev("pip", "clouds"))
# Whoever runs the tests may have real credentials.
for name in list(os.environ):
    if name.startswith(("AWS_", "AZURE_", "GOOGLE_", "CLOUD_STORAGE_", "STORAGE_EMULATOR_", "PUBSUB_")):
        del os.environ[name]
os.environ |= {
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_PROXY": "127.0.0.1,localhost",
    "no_proxy": "127.0.0.1,localhost",
}


def cloud_fixture(name):
    @pytest.fixture(scope="session", name=name)
    def started(tmp_path_factory):
        with importlib.import_module(f"tests.services.{name}_cloud").start(tmp_path_factory.mktemp(name)) as cloud:
            yield cloud

    return started


aws, azure, google = map(cloud_fixture, ("aws", "azure", "google"))


@pytest.fixture(params=["aws", "azure", "google"])
def cloud(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def tarn(tmp_path):
    """It knows of no cloud until one's `env` is added to its own."""
    return Tarn(tmp_path)
