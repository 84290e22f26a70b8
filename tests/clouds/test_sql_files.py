"""The SQL tests for stages and external tables, with real buckets in place of their folders."""

import re
import subprocess

import pytest

from tests.clients.support import BINARY, ROOT

FILES = sorted(path for name in ("stages", "external_tables") for path in (ROOT / "tests/sql" / name).glob("*.test"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}.{path.stem}")
def test_a_file_passes_on_buckets(cloud, tarn, path):
    folders = set(re.findall(r"URL = 'file://\{dir\}/(\w+)", path.read_text()))
    buckets = {folder: cloud.new_bucket() for folder in folders}
    settings = {
        "TARN_TEST_BUCKETS": " ".join(f"{folder}={bucket.url}" for folder, bucket in buckets.items()),
        "TARN_TEST_INTEGRATION": cloud.storage_integration("test_buckets", "*"),
    }
    name = f"{path.parent.name}.{path.stem}"
    command = [BINARY.with_name("sql_tests"), f"--gtest_filter={name}"]
    env = tarn.env | cloud.env | settings
    result = subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-2000:]
    assert f"[       OK ] {name}" in result.stdout
    assert any(bucket.keys() for bucket in buckets.values())
