"""A worker or the coordinator is killed in the middle of a write."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.server.harness import eventually
from tests.trino.site import FAILED

pytestmark = pytest.mark.long


@pytest.mark.parametrize("victim", ["worker", "coordinator"])
def test_the_error_is_clear_and_nothing_was_written(site, db, victim):
    db.local(
        "CREATE ICEBERG TABLE NUMBERS (N INT) CATALOG = 'SNOWFLAKE' PARTITION BY (BUCKET(8, N)) "
        "AS SELECT SEQ4() FROM TABLE(GENERATOR(ROWCOUNT => 5000))",
        "CREATE ICEBERG TABLE T (N LONG) CATALOG = 'SNOWFLAKE' TARGET_FILE_SIZE = '16MB' AS SELECT 7",
    )
    [(location,)] = db.local("SELECT PARSE_JSON(SYSTEM$GET_ICEBERG_TABLE_INFORMATION('T')):metadataLocation::TEXT")
    data = location.rpartition("/metadata/")[0] + "/data"
    before = site.bucket.files(data)
    node = site.cluster.workers[0] if victim == "worker" else site.cluster.coordinator
    endless = "INSERT INTO T SELECT (A.N * 7919 + B.N * 104729) * (C.N + 15485863) FROM NUMBERS A, NUMBERS B, NUMBERS C"
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(db.big, endless)
        eventually(lambda: asked.done() or len(site.bucket.files(data)) > len(before))
        assert db.local("SELECT * FROM T") == [(7,)]
        lost = site.cluster.nodes if victim == "coordinator" else [node]
        node.kill()
        error = str(asked.exception())
    for other in lost:
        other.kill()
    site.cluster.start(*lost)
    assert FAILED in error and "lost " in error and victim in error and "Nothing was changed" in error
    assert db.local("SELECT * FROM T") == [(7,)]
    assert db.big("INSERT INTO T SELECT N FROM NUMBERS", "SELECT COUNT(*) FROM T") == [(5001,)]
