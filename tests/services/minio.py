"""A real S3 server."""

import http.client
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from tests.services.process import START_SECONDS, dev, free_port, running

KEY_ID = "minio-root"
SECRET_KEY = "minio-Secret-7f3a9c"


def is_ready(port: int) -> bool:
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", "/minio/health/cluster")
        return connection.getresponse().status == 200


@contextmanager
def minio(folder: Path, env: Mapping[str, str] | None = None) -> Iterator[int]:
    """Yields its port. It keeps its buckets and its log in `folder`."""
    port = free_port()
    addresses = ["--address", f"127.0.0.1:{port}", "--console-address", f"127.0.0.1:{free_port()}"]
    command = [*dev("service", "minio"), "server", str(folder / "buckets"), "--certs-dir", str(folder), *addresses]
    settings = {"MINIO_ROOT_USER": KEY_ID, "MINIO_ROOT_PASSWORD": SECRET_KEY, "MINIO_UPDATE": "off"}
    with running(command, [port], folder / "minio.log", settings | {"MINIO_BROWSER": "off"} | dict(env or {})):
        deadline = time.monotonic() + START_SECONDS
        while not is_ready(port) and time.monotonic() < deadline:
            time.sleep(0.05)
        yield port
