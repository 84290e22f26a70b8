"""systemd accepts the unit, and its filter of system calls leaves the server and its workers what they need."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.manual.service import UNIT, settings
from tests.pipelines.documents import picture
from tests.server.harness import BINARY
from tests.services.process import dev

pytestmark = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")

WORKERS = """
```sql
CREATE FUNCTION py() RETURNS INT LANGUAGE PYTHON RUNTIME_VERSION = '3.13' HANDLER = 'f' AS 'def f(): return 1';
CREATE FUNCTION js() RETURNS INT LANGUAGE JAVASCRIPT AS 'return 2';
CREATE STAGE inbox URL = 'file://./';
SELECT py() AS py, js() AS js, LEFT(AI_PARSE_DOCUMENT(TO_FILE('@inbox/a.png')):content::VARCHAR, 5) AS ocr;
```

```text
PY  JS  OCR
1   2   Hello
```
"""


def analyze(*arguments):
    result = subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result


def system_calls(names):
    """With each @group replaced by its members."""
    calls = set()
    for name in names:
        if name.startswith("@"):
            calls |= system_calls(re.findall(r"^ +([@\w-]+)$", analyze("syscall-filter", name).stdout, re.MULTILINE))
        else:
            calls.add(name)
    return calls


def test_systemd_has_no_complaint(tmp_path):
    (unit := tmp_path / UNIT.name).write_text(UNIT.read_text().replace("/opt/tarn/tarn", str(BINARY)))
    assert [line for line in analyze("verify", unit).stderr.splitlines() if UNIT.name in line] == []


def serve_filtered(reader, calls):
    (reader.folder / "a.png").write_bytes(picture("Hello world", "png"))
    reader.add_to_path("PATH", *dev("service", "documents"))
    launcher = [sys.executable, Path(__file__).with_name("filtered.py"), ",".join(calls)]
    flags = ["--data", "lake", "--allow-local", ".", "--port", str(reader.port)]
    reader.serve([*launcher, BINARY, "serve", *flags], reader.env, given_in="")


@pytest.fixture(scope="module")
def allowed_calls():
    return system_calls(settings(UNIT.read_text())["SystemCallFilter"].split())


def test_workers_run_under_the_filter(reader, allowed_calls):
    serve_filtered(reader, allowed_calls)
    reader.follow(WORKERS)
    assert "Seccomp:\t2" in Path(f"/proc/{reader.server.pid}/status").read_text()


def test_python_needs_landlock_in_the_filter(reader, allowed_calls):
    from snowflake.connector import DatabaseError

    serve_filtered(reader, {call for call in allowed_calls if not call.startswith("landlock")})
    with pytest.raises(DatabaseError, match="Landlock"):
        reader.follow(WORKERS)
