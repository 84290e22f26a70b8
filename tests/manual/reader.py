"""Follows a page in a scratch folder, as its reader would.

| Block                                     | The reader                                                         |
|-------------------------------------------|--------------------------------------------------------------------|
| Any whose first line is `# NAME.EXT`      | Saves it. Another block must use it                                |
| `sh`                                      | Runs it in a shell of its own; every command must succeed          |
| `sh` that ends by starting a server       | Leaves that running                                                |
| `python`                                  | Runs it as a script                                                |
| `sql`                                     | Runs it on the server as ADMIN, and looks at the last result       |
| `text`                                    | Expects it at the end of the output of the block before            |

What differs from the page: the port is a free one, the system's folders are within the scratch folder (see `sudo`
here), pip and Spark find their packages already fetched, and INSTALLS and START_SERVICE are stood in for.
"""

import os
import re
import shlex
import signal
import subprocess
import sys
import tarfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from tests.manual import service
from tests.manual.pages import ROOT, blocks, ends_with
from tests.server.harness import BINARY, HANG_SECONDS, QUIET_CLIENTS, eventually
from tests.services.process import free_port

# These compile or unpack Tarn. The built program and python/ take their place, and pip gets the rest of the line.
# Each has the fixture of tests/packaging that really installs that way.
INSTALLS = {"pip install . ": "git_environment", "pip install tarn-*.whl ": "wheel_environment"}
# No systemd runs the unit. Its ExecStart line is run here, and test_service.py checks the rest.
START_SERVICE = "sudo systemctl enable --now tarn"

START_SERVER = re.compile(r"(\w+=\S+ )*tarn serve\b[^#]*")
SYSTEM_FOLDER = re.compile(r"(?:(?<![\w/.])|(?<=file://))/(?=(etc|opt|srv|var)/)")
FOUND_BY_PYTEST = re.compile(r"pytest\.ini|test_\w+\.py")
TASK_SECONDS = 60  # only ends a hang


def cell(value):
    return "NULL" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


class Reader(ExitStack):
    """Leaving it ends what the page started."""

    def __init__(self, scratch, packages):
        super().__init__()
        self.scratch, self.folder, self.root = scratch, scratch / "work", scratch / "root"
        self.port = free_port()
        self.server = self.password = self.connection = None
        self.replacements = dict.fromkeys(INSTALLS, "pip install ") | {"8080": str(self.port)}
        for folder in (self.folder, self.root / "etc/systemd/system", scratch / "bin", scratch / "tmp"):
            folder.mkdir(parents=True)
        (scratch / "bin/tarn").symlink_to(BINARY)
        (scratch / "bin/sudo").symlink_to(Path(__file__).with_name("sudo"))
        self.env = QUIET_CLIENTS | {
            "PATH": f"{scratch}/bin:{Path(sys.executable).parent}:{os.defpath}",
            "HOME": str(scratch),
            "TMPDIR": str(scratch / "tmp"),
            "LANG": "C.UTF-8",
            "SCRATCH_ROOT": str(self.root),
            "TARN_BINARY": str(BINARY),
            "PYTHONPATH": f"{ROOT}/python:{packages}",
            "PYTEST_PLUGINS": "tarn.pytest_plugin",
            "PIP_NO_INDEX": "1",
            "PIP_NO_DEPS": "1",
        }

    def add_to_path(self, variable, folder):
        self.env[variable] = f"{folder}:{self.env[variable]}"

    def add_tarball(self):
        """Of the same shape as the real one, with a link in place of the program."""
        with tarfile.open(self.folder / "tarn-0-linux-x86_64.tar.gz", "w:gz") as archive:
            archive.add(self.scratch / "bin/tarn", "tarn-0-linux-x86_64/tarn")
            archive.add(service.UNIT, "tarn-0-linux-x86_64/tarn.service")

    def follow(self, markdown):
        steps = blocks(markdown)
        assert steps, "the page has nothing to run"
        for block in steps:
            try:
                if block.file_name:
                    self.save(block, others=[other.text for other in steps if other is not block])
                else:
                    self.run(block)
            except Exception as error:
                error.add_note(f"in the block at line {block.line}:\n{block.text}")
                raise

    def adapted(self, text):
        for old, new in self.replacements.items():
            text = text.replace(old, new)
        return SYSTEM_FOLDER.sub(f"{self.root}/", text)

    def save(self, block, others):
        name = block.file_name
        user = r"^pytest\b" if FOUND_BY_PYTEST.fullmatch(name) else re.escape(name)
        assert any(re.search(user, text, re.MULTILINE) for text in others), f"nothing uses {name}"
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(self.adapted(block.text))

    def run(self, block):
        text = self.adapted(block.text)
        match block.language:
            case "sh":
                output = self.shell(text)
            case "python":
                output = self.finish([sys.executable, "-c", text])
            case "sql":
                return self.sql(text, block.shown)
            case _:
                raise AssertionError(f"no way to run a block of {block.language!r}")
        assert block.shown is None or ends_with(output, block.shown), f"the page shows another output than:\n{output}"

    def shell(self, text):
        *lines, last = text.splitlines()
        bash = ["bash", "-euo", "pipefail", "-c"]
        if last == START_SERVICE:
            output = self.finish([*bash, "\n".join(lines)])
            self.start_service()
        elif server := START_SERVER.match(last):
            output = self.finish([*bash, "\n".join(lines)])
            self.serve([*bash, f"exec env {server[0]} --port {self.port}"], self.env, given_in=last)
        else:
            output = self.finish([*bash, text])
        return output

    def start(self, command, env, **pipes):
        """In a process group of its own, so that nothing that it starts outlives the test."""
        process = subprocess.Popen(
            command, cwd=self.folder, env=env, stdin=subprocess.DEVNULL, text=True, start_new_session=True, **pipes
        )

        def end():
            with process, suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

        return process, end

    def finish(self, command):
        process, end = self.start(command, self.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        try:
            output, errors = process.communicate(timeout=3 * HANG_SECONDS)
        finally:
            end()
        assert process.returncode == 0, f"exit status {process.returncode}:\n{output}{errors}"
        return output

    def serve(self, command, env, given_in):
        """ADMIN's password is in the text `given_in`, or else the server prints one."""
        log = self.scratch / "server.log"
        with log.open("w") as file:
            self.server, end = self.start(command, env, stdout=file, stderr=file)
        self.callback(end)
        ready = f"tarn: listening on http://127.0.0.1:{self.port}\n"
        eventually(lambda: ready in log.read_text() or self.server.poll() is not None)
        assert self.server.poll() is None, log.read_text()
        given = re.search(r"TARN_ADMIN_PASSWORD=(\S+)", given_in)
        self.password = (given or re.search(r"password of ADMIN is (\S+)", log.read_text()))[1]
        self.connection = self.enter_context(closing(self.connect()))

    def start_service(self):
        unit = service.settings(self.adapted((self.root / "etc/systemd/system/tarn.service").read_text()))
        assert re.search(f"^{unit['User']}:", (self.root / "etc/passwd").read_text(), re.MULTILINE)
        for name in unit["StateDirectory"].split():
            (self.root / "var/lib" / name).mkdir(int(unit["StateDirectoryMode"], 8), parents=True)
        variables = Path(unit["EnvironmentFile"]).read_text()
        env = service.settings(variables)
        command = shlex.split(re.sub(r"\$(\w+)", lambda name: env[name[1]], unit["ExecStart"]))
        self.serve(command, env | {"PATH": os.defpath}, given_in=variables)

    def connect(self):
        import snowflake.connector

        place = {"host": "127.0.0.1", "port": self.port, "protocol": "http", "database": "TARN", "schema": "PUBLIC"}
        return snowflake.connector.connect(account="any", user="ADMIN", password=self.password, **place)

    def last_result(self, text):
        cursor = self.connection.execute_string(text, remove_comments=True)[-1]
        return [[column.name for column in cursor.description], *([*map(cell, row)] for row in cursor)]

    def sql(self, text, shown):
        """A lone query is repeated until it gives what is shown, since a task may still be at work."""
        assert self.connection, "no server has been started for this SQL"
        result = self.last_result(text)
        if shown is None:
            return
        expected = [re.split(r"  +", line.strip()) for line in shown.splitlines()]
        deadline = time.monotonic() + TASK_SECONDS
        while result != expected and re.fullmatch(r"SELECT [^;]*;\n", text) and time.monotonic() < deadline:
            time.sleep(0.05)
            result = self.last_result(text)
        assert result == expected, f"the page shows another result than {result}"
