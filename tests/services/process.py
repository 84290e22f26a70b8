"""Starts a server on loopback, and ends it."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
START_SECONDS = 120  # only ends a hang


def dev(*arguments: str) -> list[str]:
    """The lines that ./dev prints."""
    return subprocess.run([ROOT / "dev", *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command: Sequence[str], ports: Sequence[int], log: Path, env: Mapping[str, str]) -> Iterator[None]:
    """Enters once every port listens. `env` is added to this process's."""
    with log.open("w") as output:
        process = subprocess.Popen(
            command, env=os.environ | dict(env), stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not all(map(is_listening, ports)):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.05)
        yield
    finally:
        process.kill()
        process.wait()
