"""Starting a server, and a plain HTTP session on Tarn's."""

import http.client
import json
import os
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.context import Context
from bench.measure import ROOT, BenchError
from bench.tarn import BINARY

PASSWORD = "TARN_ADMIN_PASSWORD=bench-password"


@dataclass(frozen=True)
class Running:
    port: int
    seconds_to_ready: float


@contextmanager
def serving(context: Context, command: Sequence[str]) -> Iterator[Running]:
    log = context.new_folder() / "log"
    start = time.perf_counter()
    with (
        log.open("w") as stderr,
        subprocess.Popen(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=stderr) as process,
    ):
        try:
            assert process.stdout is not None
            ready = re.search(rb"listening on http://127\.0\.0\.1:(\d+)", process.stdout.readline())
            if not ready:
                raise BenchError(f"a server did not start:\n{log.read_text()}")
            yield Running(int(ready[1]), time.perf_counter() - start)
        finally:
            process.terminate()


class Served:
    """A session on a server whose stage `inbox` is over `folder`."""

    def __init__(self, connection: http.client.HTTPConnection, pid: int, folder: Path) -> None:
        self.connection, self.pid, self.folder = connection, pid, folder
        self.headers: dict[str, str] = {}
        login = {"data": {"LOGIN_NAME": "ADMIN", "PASSWORD": PASSWORD.partition("=")[2]}}
        token = self.post("/session/v1/login-request?databaseName=TARN&schemaName=PUBLIC", login)["token"]
        self.headers["Authorization"] = f'Snowflake Token="{token}"'
        self.sql(f"CREATE STAGE IF NOT EXISTS inbox URL = 'file://{folder}/'")

    @contextmanager
    def another_session(self) -> Iterator["Served"]:
        with closing(http.client.HTTPConnection("127.0.0.1", self.connection.port)) as connection:
            yield Served(connection, self.pid, self.folder)

    def get(self, path: str, authorization: str) -> bytes:
        self.connection.request("GET", path, headers={"Authorization": authorization})
        reply = self.connection.getresponse()
        if reply.status != 200:
            raise BenchError(f"{path} gave the status {reply.status}")
        return reply.read()

    def post(self, path: str, body: object) -> Any:
        self.connection.request("POST", path, json.dumps(body).encode(), self.headers)
        reply = json.load(self.connection.getresponse())
        if not reply["success"]:
            raise BenchError(reply["message"])
        return reply["data"]

    def sql(self, *statements: str) -> Any:
        """The rows of the last, as text."""
        return [self.post("/queries/v1/query-request", {"sqlText": text}) for text in statements][-1]["rowset"]

    def cpu_seconds(self) -> float:
        after_name = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        user, system = map(int, after_name[11:13])
        return (user + system) / os.sysconf("SC_CLK_TCK")

    def peak_megabytes(self) -> float:
        kibibytes = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]
        return int(kibibytes) * 1024 / 1e6


@contextmanager
def served(context: Context, folder: Path) -> Iterator[Served]:
    home = context.new_folder()
    noting_pid = ["sh", "-c", 'echo $$ > "$0" && exec "$@"', str(home / "pid")]
    flags = [
        "--port",
        "0",
        "--threads",
        str(context.threads),
        "--data",
        str(home / "lake"),
        "--allow-local",
        str(folder),
    ]
    with (
        serving(context, [*noting_pid, "env", PASSWORD, str(BINARY), "serve", *flags]) as server,
        closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection,
    ):
        yield Served(connection, int((home / "pid").read_text()), folder)
