"""Delta tables on a server and in buckets. tests/delta has the rest."""

import re
from urllib.parse import parse_qs, unquote, urlsplit

from tests.clients.support import Stage
from tests.clouds.served import served
from tests.delta.tables import CREATE, ID, IDS, REFRESH, Table, add, commit_name, metadata, protocol, remove
from tests.server.harness import eventually
from tests.services.proxy import Proxy


def stage_on(cloud, bucket):
    return [cloud.storage_integration("i", bucket.url), f"CREATE STAGE s URL = '{bucket.url}' STORAGE_INTEGRATION = i"]


def table_in(bucket):
    return Table(lambda name, content: bucket.put(f"t/{name}", content))


def test_a_commit_in_a_folder_is_registered_before_anyone_asks(tmp_path):
    stage = Stage(tmp_path / "allowed")
    table = Table(lambda name, content: stage.write(f"t/{name}", content))
    table.append(1)
    with served(tmp_path, "--allow-local", stage.folder) as server:
        server.sql(stage.create(), f"{CREATE} AUTO_REFRESH = TRUE")
        server.settle("t")
        table.file("uncommitted.parquet", {"id": [100]})
        table.commit(metadata(ID | {"city": "string"}), table.file("2.parquet", {"id": [2], "city": ["Oslo"]}))
        eventually(lambda: server.files_metered() == 1)
        assert server.sql("SELECT id, city FROM t ORDER BY id") == [["1", None], ["2", "Oslo"]]


def test_a_commit_arrives_by_its_event_and_a_bad_one_is_reported(tmp_path, monkeypatch, cloud):
    for name, value in cloud.env.items():
        monkeypatch.setenv(name, value)
    bucket, queue = cloud.new_bucket(), cloud.new_queue()
    table = table_in(bucket)
    table.append(1)
    table.append(2)
    with served(tmp_path) as server:
        channel = "" if bucket.url.startswith("s3:") else "INTEGRATION = 'EVENTS'"
        server.sql(*stage_on(cloud, bucket), queue.integration("events"), f"{CREATE} AUTO_REFRESH = TRUE {channel}")
        server.settle("t")
        name = table.commit(remove("1.parquet"), table.file("3.parquet", {"id": [3]}))
        for key in ("3.parquet", name):
            queue.announce(bucket, f"t/{key}")
        eventually(lambda: server.files_metered() == 1)
        assert server.column(IDS) == ["2", "3"]

        table.put(commit_name(3), b'{"add": {"pa')
        queue.announce(bucket, f"t/{commit_name(3)}")
        eventually(lambda: commit_name(3) in server.status("t").get("error", ""))
        assert server.column(IDS) == ["2", "3"]


def test_a_refresh_reads_only_the_new_commit(tarn, aws, tmp_path):
    bucket, data = aws.new_bucket(), tmp_path / "data"
    table = table_in(bucket)
    table.append(1)
    table.version = 197
    table.append(2)
    table.checkpoint([protocol(), metadata(ID), add("1.parquet"), add(f"s3a://{bucket.name}/t/2.parquet")])
    table.put("_delta_log/_last_checkpoint", b'{"version": 198, "size": 4}')
    table.append(3)
    with Proxy(aws.storage_port) as proxy:
        tarn.env |= aws.env_via(proxy.port)
        tarn.sql(*stage_on(aws, bucket), CREATE, data=data)
        name = table.append(4)
        proxy.requests.clear()
        tarn.sql(REFRESH, data=data)
        targets = [urlsplit(request.target) for request in proxy.requests]
        assert tarn.rows(IDS, data=data) == [(1,), (2,), (3,), (4,)]
    prefixes = [parse_qs(target.query).get("prefix", [""])[0] for target in targets if "list-type" in target.query]
    assert prefixes and all(re.fullmatch(r"t/_delta_log/\d{18}", prefix) for prefix in prefixes), prefixes
    touched = {unquote(target.path).partition("/t/")[2] for target in targets if "list-type" not in target.query}
    assert touched == {name, "4.parquet", "_delta_log/_last_checkpoint"}
