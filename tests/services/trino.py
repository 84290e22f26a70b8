"""A real Trino cluster."""

import http.client
import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tests.services.process import START_SECONDS, dev, free_port

JAVA_OPTIONS = ["-Xmx2G", "-XX:+UseSerialGC", "-Djdk.attach.allowAttachSelf=true", "-Duser.timezone=UTC"]
QUICK_START = ["-XX:TieredStopAtLevel=1", "-Xshare:auto"]  # at the cost of long queries' speed
SESSION = {"X-Trino-User": "tester", "X-Trino-Catalog": "tarn", "X-Trino-Schema": "public"}


class Node:
    def __init__(self, home: Path, name: str) -> None:
        self.home, self.name, self.port = home, name, free_port()
        self.process: subprocess.Popen[bytes] | None = None

    def kill(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()


class Cluster:
    """With no workers, the coordinator does their work. `catalogs` has the text of each catalog's file."""

    def __init__(self, folder: Path, catalogs: Mapping[str, str], env: Mapping[str, str], workers: int) -> None:
        self.catalogs, self.env, self.java_options = catalogs, env, JAVA_OPTIONS + QUICK_START
        self.prefix = Path(*dev("service", "trino"))
        self.coordinator = Node(folder / "coordinator", "coordinator")
        self.workers = [Node(folder / f"worker{n}", f"worker{n}") for n in range(workers)]
        self.nodes = [self.coordinator, *self.workers]
        self.url = f"http://127.0.0.1:{self.coordinator.port}"

    def settings(self, node: Node) -> dict[str, object]:
        own = {"node-scheduler.include-coordinator": not self.workers, "query.min-expire-age": "1h"}
        return {
            "coordinator": node is self.coordinator,
            "node.id": node.name,
            "node.environment": "test",
            "node.internal-address": "127.0.0.1",
            "node.bind-ip": "127.0.0.1",
            "http-server.http.port": node.port,
            "http-server.log.enabled": False,
            "discovery.uri": self.url,
            "plugin.dir": node.home / "plugin",
            # Or a lost worker would be waited for five minutes.
            "query.remote-task.max-error-duration": "3s",
            "exchange.max-error-duration": "3s",
        } | (own if node is self.coordinator else {})

    def launch(self, node: Node) -> None:
        server = self.prefix / "opt/trino-server"
        if not node.home.exists():
            (node.home / "etc/catalog").mkdir(parents=True)
            (node.home / "plugin").mkdir()
            (node.home / "plugin/iceberg").symlink_to(server / "plugin/iceberg")
        for name, text in self.catalogs.items():
            (node.home / f"etc/catalog/{name}.properties").write_text(text)
        lines = (f"{name}={value}\n" for name, value in self.settings(node).items())
        (node.home / "etc/config.properties").write_text("".join(lines))
        # Java can look up no name but these.
        (node.home / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
        places = ["-Djdk.net.hosts.file=hosts", f"-Djava.io.tmpdir={node.home}", "-Dconfig=etc/config.properties"]
        command = [str(self.prefix / "bin/java"), *self.java_options, *places, "-cp", f"{server}/lib/*"]
        with (node.home / "log").open("w") as log:
            node.process = subprocess.Popen(
                [*command, "io.trino.server.TrinoServer"],
                cwd=node.home,
                env=os.environ | {"AWS_EC2_METADATA_DISABLED": "true"} | dict(self.env),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    def start(self, *nodes: Node) -> None:
        """Returns when the coordinator knows of every node."""
        for node in nodes:
            self.launch(node)
        deadline = time.monotonic() + 3 * START_SECONDS
        for node in nodes:
            while "SERVER STARTED" not in (log := (node.home / "log").read_text()):
                if node.process is None or node.process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"Trino's {node.name} did not start:\n{log[-5000:]}")
                time.sleep(0.2)
        while self.sql("SELECT count(*) FROM system.runtime.nodes WHERE state = 'active'") != [[len(self.nodes)]]:
            if time.monotonic() > deadline:
                raise RuntimeError("Trino's workers did not join the coordinator")
            time.sleep(0.5)

    def request(self, method: str, target: str, body: str = "") -> Any:
        with closing(http.client.HTTPConnection("127.0.0.1", self.coordinator.port)) as connection:
            connection.request(method, target.removeprefix(self.url), body.encode(), SESSION)
            return json.load(connection.getresponse())

    def sql(self, text: str) -> list[list[Any]]:
        """Trino's own SQL, with no Tarn in between."""
        page, rows = self.request("POST", "/v1/statement", text), []
        while "nextUri" in page:
            page = self.request("GET", page["nextUri"])
            rows += page.get("data", [])
        if "error" in page:
            raise RuntimeError(page["error"]["message"])
        return rows

    def query(self, query_id: str) -> Any:
        """All that Trino knows of it."""
        return self.request("GET", f"/v1/query/{query_id}")


@contextmanager
def started(cluster: Cluster) -> Iterator[Cluster]:
    try:
        cluster.start(*cluster.nodes)
        yield cluster
    finally:
        for node in cluster.nodes:
            node.kill()
