"""The contract of every object store, on each cloud's bucket."""

import subprocess

from tests.clients.support import BINARY


def test_a_bucket_keeps_the_contract(cloud, tarn):
    env = tarn.env | cloud.env | {"TARN_TEST_BUCKET": cloud.new_bucket().url}
    command = [BINARY.with_name("contract_tests"), "--gtest_filter=*/bucket"]
    result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-2000:]
    assert "[       OK ] Stores/ObjectStoreContract.lists_more_keys_than_a_page_holds/bucket" in result.stdout
