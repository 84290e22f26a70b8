"""Running programs, and comparing what two engines answered and how long they took."""

import pickle
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from pathlib import Path

type Rows = list[tuple[object, ...]]

ROOT = Path(__file__).resolve().parents[1]
HOPELESS = 3  # a way that takes this many times as long as the fastest is not run again


class BenchError(Exception):
    pass


@dataclass(frozen=True)
class Answer:
    rows: Rows
    seconds: float


@dataclass(frozen=True)
class Finished:
    stdout: bytes
    stderr: str
    seconds: float


def execute(command: Sequence[str]) -> Finished:
    start = time.perf_counter()
    result = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True)
    seconds = time.perf_counter() - start
    stderr = result.stderr.decode(errors="replace")
    if result.returncode != 0:
        raise BenchError(f"{command[0]} exited with {result.returncode}:\n{stderr}")
    return Finished(result.stdout, stderr, seconds)


@cache
def pinned_packages(name: str) -> Path:
    """The folder in which the list tools/python/NAME.txt is installed."""
    return Path(execute([str(ROOT / "dev"), "pip", name]).stdout.decode().strip())


def python_on(packages: str, module: str, *arguments: object, **variables: object) -> bytes:
    """Runs a module with a list of pinned packages on its path, and gives its output."""
    settings = (f"{name}={value}" for name, value in {"PYTHONPATH": pinned_packages(packages), **variables}.items())
    return execute(["env", *settings, sys.executable, "-m", module, *map(str, arguments)]).stdout


def unpickled_answer(output: bytes) -> Answer:
    answer: Answer = pickle.loads(output)
    return answer


def pinned_version(name: str) -> str:
    """The version of the first package in that list."""
    return str(re.findall(r"^[\w-]+==(.+)", (ROOT / f"tools/python/{name}.txt").read_text(), re.MULTILINE)[0])


def peak_megabytes(command: Sequence[str]) -> tuple[float, Finished]:
    """The command's peak resident memory, and its output."""
    finished = execute([sys.executable, "-I", "-S", str(ROOT / "bench/peak_memory.py"), *command])
    return int(finished.stderr.splitlines()[-1]) / 1e6, finished


def require_equal(ours: Rows, theirs: Rows, peer: str = "peer") -> None:
    if not theirs:
        raise BenchError("the query has no rows, so it measures nothing")
    for our_row, their_row in zip_longest(ours, theirs):
        if our_row != their_row:
            raise BenchError(f"the answers differ:\n  Tarn {our_row}\n  {peer} {their_row}")


def medians(pairs: Sequence[tuple[Answer, Answer]]) -> tuple[float, float]:
    """Each side's median seconds. The first pair only warms the caches, but every pair must agree."""
    for ours, theirs in pairs:
        require_equal(ours.rows, theirs.rows)
    return (
        statistics.median(ours.seconds for ours, _ in pairs[1:]),
        statistics.median(theirs.seconds for _, theirs in pairs[1:]),
    )


def race(ours: Callable[[], Answer], theirs: Callable[[], Answer], runs: int) -> tuple[float, float]:
    """The two take turns, so that a slow spell of the machine falls on both."""
    return medians([(ours(), theirs()) for _ in range(runs + 1)])


def race_all(
    ours: Callable[[], Answer], peers: Mapping[str, tuple[Callable[[], Answer], int]], runs: int
) -> tuple[float, dict[str, float]]:
    """Each peer comes with its own number of runs, at most `runs`. One run of ours warms the caches for all."""
    expected, own = ours().rows, []
    times: dict[str, list[float]] = {name: [] for name in peers}
    for turn in range(runs):
        own.append(ours())
        require_equal(own[-1].rows, expected)
        for name, (peer, its_runs) in peers.items():
            if turn < its_runs:
                answer = peer()
                require_equal(expected, answer.rows, name)
                times[name].append(answer.seconds)
    return statistics.median(answer.seconds for answer in own), {name: statistics.median(times[name]) for name in peers}


def race_both(
    ours: Callable[[], Answer],
    duckdb: Callable[[], Answer],
    library: Callable[[str], Answer],
    ways: Sequence[str],
    runs: int,
) -> tuple[tuple[float, float], str, tuple[float, float]]:
    """A race against DuckDB and each of a library's ways: the first's medians, the fastest way, and its medians."""
    with_duckdb = []
    with_library: dict[str, list[tuple[Answer, Answer]]] = {way: [] for way in ways}
    for _ in range(runs + 1):
        own = ours()
        with_duckdb.append((own, duckdb()))
        answers = {way: library(way) for way in ways}
        least = min(answer.seconds for answer in answers.values())
        ways = [way for way in ways if answers[way].seconds < least * HOPELESS]
        for way in ways:
            with_library[way].append((own, answers[way]))
    seconds = {way: medians(with_library[way]) for way in ways}
    best = min(ways, key=lambda way: seconds[way][1])
    return medians(with_duckdb), best, seconds[best]
