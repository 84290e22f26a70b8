"""Through a proxy that spoils requests, a statement gives the right answer or an error, and never fewer rows."""

import gzip
import io
import itertools
import random
import signal
import threading

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.clients.support import HANG_SECONDS, STRICT, tuples
from tests.services.proxy import Fault, Proxy

STALLS = [Fault.STALL, Fault.STALL_IN_BODY]
QUICK_FAULTS = [fault for fault in Fault if fault not in STALLS]
HASTY = {"storage_timeout": 1}
ROWS = 1000


def lines(numbers):
    return "".join(f"{n},{n:030}\n" for n in numbers).encode()


def parquet(numbers):
    file = io.BytesIO()
    pq.write_table(pa.table({"n": numbers}), file, row_group_size=50_000)
    return file.getvalue()


@pytest.fixture
def proxy(cloud, tarn):
    with Proxy(cloud.storage_port) as started:
        tarn.env |= cloud.env_via(started.port)
        yield started


@pytest.fixture
def bucket(cloud):
    return cloud.new_bucket()


@pytest.fixture
def stage(cloud, bucket):
    """The statements that make it."""
    return [cloud.storage_integration("i", bucket.url), f"CREATE STAGE s URL = '{bucket.url}' STORAGE_INTEGRATION = i"]


def is_storage(request):
    return not (request.method == "POST" and request.target == "/")  # as AWS's token service is called


def at_random(seed):
    """Spoils a third of the requests, but the same one at most twice running, so that patience must win."""
    dice, faults, streaks, lock = random.Random(seed), itertools.cycle(QUICK_FAULTS), {}, threading.Lock()

    def choose(request):
        with lock:
            is_spoilt = streaks.get(request, 0) < 2 and dice.random() < 1 / 3
            streaks[request] = streaks.get(request, 0) + 1 if is_spoilt else 0
            return next(faults) if is_spoilt else None

    return choose


def test_passing_faults_change_no_answer(tarn, proxy, bucket, stage):
    for day in range(24):
        text = lines(range(day * ROWS, (day + 1) * ROWS))
        bucket.put(f"csv/{day}.csv", gzip.compress(text) if day % 2 else text)
    large = range(200_000)
    bucket.put("large/a.csv", lines(large))
    bucket.put("parquet/a.parquet", parquet(large))
    proxy.choose_fault = at_random(seed=1)
    *_, small_files, large_file, columnar = tarn.sql(
        *stage,
        "CREATE FILE FORMAT p TYPE = PARQUET",
        "SELECT COUNT(*), SUM($1::INT) FROM @s/csv/",
        "SELECT COUNT(*), SUM($1::INT) FROM @s/large/",
        "SELECT COUNT(*), SUM($1:n::INT) FROM @s/parquet/ (FILE_FORMAT => 'p')",
    )
    assert tuples(small_files) == [(24 * ROWS, sum(range(24 * ROWS)))]
    assert tuples(large_file) == tuples(columnar) == [(len(large), sum(large))]


@pytest.mark.parametrize("fault", QUICK_FAULTS)
def test_each_fault_once_on_every_request(tarn, proxy, bucket, stage, fault):
    bucket.put("in/a.csv", lines(range(ROWS)))
    seen = set()

    def first_time(request):
        # An upload's target may differ from one attempt to the next.
        kind = (request.method, request.target.partition("?")[0])
        is_new = kind not in seen and is_storage(request)
        seen.add(kind)
        return fault if is_new else None

    proxy.choose_fault = first_time
    unload = "COPY INTO @s/out/a.csv FROM (SELECT $1, $2 FROM @s/in/) FILE_FORMAT = (COMPRESSION = NONE) SINGLE = TRUE"
    assert tarn.rows(*stage, unload)[0][0] == ROWS
    assert bucket.get("out/a.csv") == lines(range(ROWS))


def test_a_stalled_request_is_given_up_and_sent_again(tarn, proxy, bucket, stage):
    for fault in STALLS:
        bucket.put(f"{fault.name}.csv", lines(range(ROWS)))
    waiting = {f"{fault.name}.csv": fault for fault in STALLS}
    proxy.choose_fault = lambda request: waiting.pop(request.target.partition("?")[0].rpartition("/")[2], None)
    assert tarn.value(*stage, "SELECT COUNT(*) FROM @s", storage_timeout=16) == 2 * ROWS
    assert not waiting


@pytest.mark.parametrize("fault", [Fault.UNAVAILABLE, Fault.SHORT_BODY, Fault.CUT_BODY])
def test_a_file_that_cannot_be_read_is_never_skipped(tarn, proxy, bucket, stage, fault, tmp_path):
    for name in ("good", "unlucky"):
        bucket.put(f"{name}.csv", lines(range(ROWS)))
    flags = HASTY | {"data": tmp_path / "data"}
    tarn.sql(
        *stage,
        "CREATE EXTERNAL TABLE e LOCATION = @s FILE_FORMAT = (TYPE = CSV)",
        "CREATE TABLE t (a INT, b TEXT)",
        data=flags["data"],
    )
    proxy.choose_fault = lambda request: fault if "unlucky" in request.target else None
    for statements in ([STRICT, "SELECT COUNT(*) FROM e"], ["COPY INTO t FROM @s ON_ERROR = CONTINUE"]):
        assert f"Cannot read '{bucket.url}unlucky.csv'" in tarn.error(*statements, **flags)
    assert tarn.value("SELECT COUNT(*) FROM t", **flags) == 0


@pytest.mark.parametrize("fault", [Fault.RESET, Fault.SHORT_BODY, Fault.CUT_BODY])
def test_a_listing_that_fails_unregisters_nothing(tarn, proxy, bucket, stage, fault, tmp_path):
    for number in range(10):
        bucket.put(f"{number}.csv", b"1\n")
    data = tmp_path / "data"
    tarn.sql(*stage, "ALTER STAGE s SET DIRECTORY = (ENABLE = TRUE)", "ALTER STAGE s REFRESH", data=data)
    proxy.choose_fault = lambda request: fault if is_storage(request) else None
    assert f"Cannot list '{bucket.url}'" in tarn.error("ALTER STAGE s REFRESH", data=data, **HASTY)
    assert tarn.value("SELECT COUNT(*) FROM DIRECTORY(@s)", data=data) == 10


def test_a_file_that_changes_during_a_scan_is_not_mixed(tarn, proxy, bucket, stage):
    bucket.put("a.csv", b"1\n" * 6_000_000)
    reads, lock = itertools.count(1), threading.Lock()

    def overwrite_at_third_read(request):
        with lock:
            if "a.csv" in request.target and next(reads) == 3:
                bucket.put("a.csv", b"2\n" * 6_000_000)

    proxy.choose_fault = overwrite_at_third_read
    assert "was overwritten while the query ran" in tarn.error(*stage, "SELECT SUM($1::INT) FROM @s")


@pytest.mark.filterwarnings("ignore:.*use of forkpty:DeprecationWarning")
@pytest.mark.parametrize(
    "statement", ["SELECT $1 FROM @s", "COPY INTO @s/a.csv FROM (SELECT 1) SINGLE = TRUE OVERWRITE = TRUE", "RM @s"]
)
def test_a_stalled_statement_can_be_cancelled(tarn, proxy, bucket, stage, statement):
    bucket.put("a.csv", b"1\n")
    stalled = threading.Event()
    proxy.choose_fault = lambda request: (stalled.set() or Fault.STALL) if "a.csv" in request.target else None
    with tarn.shell(storage_timeout=40) as shell:
        shell.sendline("; ".join([*stage, f"{statement};"]))
        assert stalled.wait(HANG_SECONDS)
        shell.kill(signal.SIGINT)
        shell.expect("canceled")
