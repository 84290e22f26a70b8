"""AUTO_REFRESH on a server, by each cloud's events."""

import base64
import json
import random
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.clouds.served import served
from tests.server.harness import eventually
from tests.services import aws_cloud
from tests.services.minio import KEY_ID, SECRET_KEY, minio
from tests.services.proxy import Fault, Proxy

AWKWARD = ["plain.csv", "a b+c%20d.csv", "année/é=1&2.csv"]
MALFORMED = ["not JSON", "{}", '{"Records": [{"s3": 1}]}', "[1, 2", base64.b64encode(b"\xff\xfe").decode()]
TABLE = "CREATE EXTERNAL TABLE t (n INT AS value:c1::INT) LOCATION = @s FILE_FORMAT = (TYPE = CSV)"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a server with these variables and flags."""
    with ExitStack() as servers:

        def started(env, *flags):
            for name, value in env.items():
                monkeypatch.setenv(name, value)
            return servers.enter_context(served(tmp_path, *flags))

        yield started


def define(server, cloud, bucket, queue):
    """The stage s and the table t, over the bucket's folder lake/. As in Snowflake, S3's name no integration."""
    is_s3 = bucket.url.startswith("s3:")
    server.sql(
        cloud.storage_integration("store", bucket.url),
        queue.integration("events"),
        f"CREATE STAGE s URL = '{bucket.url}lake/' STORAGE_INTEGRATION = store DIRECTORY = (ENABLE = TRUE "
        + ("AUTO_REFRESH = TRUE)" if is_s3 else "AUTO_REFRESH = TRUE NOTIFICATION_INTEGRATION = 'EVENTS')"),
        TABLE + " PATTERN = 'lake/.*[.]csv'" + ("" if is_s3 else " INTEGRATION = 'EVENTS'"),
    )
    server.settle("@s", "t")


def wired(start, cloud, env=None):
    server, bucket, queue = start(env or cloud.env), cloud.new_bucket(), cloud.new_queue()
    define(server, cloud, bucket, queue)
    return server, bucket, queue


def upload(bucket, queue, key, content=b"1\n"):
    bucket.put(key, content)
    queue.announce(bucket, key)


def table_files(server, table="t"):
    return server.column(f"SELECT file_name FROM TABLE(INFORMATION_SCHEMA.EXTERNAL_TABLE_FILES('{table}'))")


def test_files_come_and_go_by_their_events(start, cloud):
    server, bucket, queue = wired(start, cloud)
    bucket.put("lake/unannounced.csv", b"100\n")
    for key in [*(f"lake/{name}" for name in AWKWARD), "lake/notes.txt", "lakeside/other.csv"]:
        upload(bucket, queue, key)
    queue.announce(bucket, "lake/never-there.csv")
    queue.send(MALFORMED[0])
    # A message is acknowledged only after its commit, so there is nothing more to wait for.
    eventually(queue.is_empty)
    assert server.directory() == sorted([*AWKWARD, "notes.txt"])
    assert server.column("SELECT METADATA$FILENAME FROM t") == sorted(f"lake/{name}" for name in AWKWARD)

    upload(bucket, queue, "lake/plain.csv", b"50\n")
    bucket.delete(f"lake/{AWKWARD[1]}")
    queue.announce(bucket, f"lake/{AWKWARD[1]}", deleted=True)
    queue.announce(bucket, f"lake/{AWKWARD[2]}", deleted=True)  # an old event: the file is there
    eventually(queue.is_empty)
    assert server.directory() == sorted(["plain.csv", AWKWARD[2], "notes.txt"])
    assert server.sql("SELECT SUM(n) FROM t") == [["51"]]
    assert server.files_metered() == (4 + 1) + (3 + 1)

    status = server.status("t")
    assert (status["executionState"], status["pendingFileCount"], status["malformedMessageCount"]) == ("RUNNING", 0, 1)
    assert status["notificationChannelName"] in queue.integration("events")
    assert status["lastForwardedFilePath"].startswith("lake/") and status["lagMilliseconds"] >= 0
    assert "malformed" in status["channelErrorMessage"]
    assert [record["message"] for record in server.events("auto_refresh_error")] == [status["channelErrorMessage"]]


def test_spoiled_events_and_kills_end_in_what_a_listing_gives(start, cloud):
    server, bucket, queue = wired(start, cloud)
    dice = random.Random(5)
    contents, held_back = {}, []
    for step in range(1, 91):
        key = f"lake/{dice.randrange(3)}/{dice.randrange(6)} é+.csv"
        deleted = key in contents and dice.random() < 0.4
        if deleted:
            bucket.delete(key)
            del contents[key]
        else:
            bucket.put(key, b"%d\n" % step)
            contents[key] = step
        held_back += [(key, deleted)] * dice.choice([0, 1, 1, 1, 3])
        dice.shuffle(held_back)
        while len(held_back) > 4:
            queue.announce(bucket, *held_back.pop())
        if dice.random() < 0.1:
            queue.send(dice.choice(MALFORMED))
        if step in (25, 55):
            server.kill()
        if step in (35, 56):
            server.start()
    server.list_every(1)
    assert sorted(contents) == bucket.keys()
    expected = sorted([key, str(step)] for key, step in contents.items())

    def is_current():
        reply = server.query(server.admin, "SELECT METADATA$FILENAME, n FROM t")
        return reply["success"] and sorted(reply["data"]["rowset"]) == expected

    eventually(is_current)
    listing = sorted([name.removeprefix(f"{bucket.url}lake/"), md5] for name, _, md5, _ in server.sql("LIST @s"))
    eventually(lambda: sorted(server.sql("SELECT relative_path, md5 FROM DIRECTORY(@s)")) == listing)


def test_a_topic_is_subscribed_to_and_its_envelope_opened(start, aws):
    server, bucket, queue, topic = start(aws.env), aws.new_bucket(), aws.new_queue(), aws.new_topic()
    server.sql(
        aws.storage_integration("store", bucket.url),
        queue.integration("events"),
        f"CREATE STAGE s URL = '{bucket.url}' STORAGE_INTEGRATION = store",
        f"{TABLE} AWS_SNS_TOPIC = '{topic.arn}'",
    )
    server.settle("t")
    eventually(lambda: topic.subscribers() == [queue.arn])
    topic.send(json.dumps({"Service": "Amazon S3", "Event": "s3:TestEvent", "Bucket": bucket.name}))
    upload(bucket, topic, AWKWARD[1])
    eventually(lambda: table_files(server) == [AWKWARD[1]] and queue.is_empty())
    assert server.status("t")["malformedMessageCount"] == 0


def test_a_disabled_integration_leaves_its_queue_alone(start, aws):
    server, bucket, queue = wired(start, aws)
    server.sql("ALTER NOTIFICATION INTEGRATION events SET ENABLED = FALSE")
    assert "notificationChannelName" not in server.status("t")
    server.settle("@s")
    upload(bucket, queue, "lake/a.csv")
    server.list_every(1)
    eventually(lambda: server.directory() == ["a.csv"])
    # The table leaves AUTO_REFRESH out, so with no queue it is not listed either.
    assert (table_files(server), queue.is_empty()) == ([], False)
    server.sql("ALTER NOTIFICATION INTEGRATION events SET ENABLED = TRUE")
    eventually(lambda: table_files(server) == ["lake/a.csv"])


def test_a_missing_queue_is_named(start, aws):
    server, bucket, queue = start(aws.env), aws.new_bucket(), aws.new_queue()
    queue.arn += "-missing"
    define(server, aws, bucket, queue)
    eventually(lambda: server.status("@s")["executionState"] == "STALLED_INITIALIZATION_ERROR")
    message = server.status("@s")["channelErrorMessage"]
    assert queue.arn in message and "does not exist" in message


def test_a_stage_learns_nothing_of_files_that_it_cannot_reach_and_keeps_no_message(start, aws):
    server, bucket, queue = wired(start, aws)
    server.sql(
        f"ALTER INTEGRATION store SET STORAGE_BLOCKED_LOCATIONS = ('{bucket.url}lake/payroll/')",
        f"CREATE STAGE anonymous URL = '{bucket.url}' "
        "DIRECTORY = (ENABLE = TRUE AUTO_REFRESH = TRUE REFRESH_ON_CREATE = FALSE)",
    )
    eventually(lambda: server.status("@anonymous")["executionState"] == "STALLED_EXECUTION_ERROR")
    upload(bucket, queue, "lake/payroll/secret.csv")
    eventually(queue.is_empty)
    assert "secret" not in json.dumps([server.status(name) for name in ("@anonymous", "@s", "t")])


def test_an_owner_without_the_integrations_gets_no_listing_and_no_subscription(start, aws):
    server, bucket, queue, topic = start(aws.env), aws.new_bucket(), aws.new_queue(), aws.new_topic()
    bucket.put("a.csv", b"1\n")
    server.sql(
        aws.storage_integration("store", bucket.url),
        f"CREATE STAGE s URL = '{bucket.url}' STORAGE_INTEGRATION = store "
        f"DIRECTORY = (ENABLE = TRUE AWS_SNS_TOPIC = '{topic.arn}' REFRESH_ON_CREATE = FALSE)",
        "GRANT OWNERSHIP ON STAGE s TO ROLE sysadmin",
        queue.integration("events"),
        "ALTER STAGE s SET DIRECTORY = (ENABLE = TRUE AUTO_REFRESH = TRUE)",
    )
    eventually(lambda: "integration 'STORE'" in server.status("@s").get("error", ""))
    eventually(lambda: "lastPulledFromChannelTimestamp" in server.status("@s"))
    assert (server.directory(), topic.subscribers()) == ([], [])
    server.sql("GRANT USAGE ON INTEGRATION store TO sysadmin", "GRANT USAGE ON INTEGRATION events TO sysadmin")
    eventually(lambda: (server.directory(), topic.subscribers()) == (["a.csv"], [queue.arn]))


def test_a_mapped_bucket_is_watched_and_its_queue_never_contacted(start, aws, tmp_path):
    bucket, queue = aws.new_bucket(), aws.new_queue()
    (tmp_path / "fixtures/lake").mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as trap:
        env = aws.env | {"AWS_ENDPOINT_URL_SQS": f"http://127.0.0.1:{trap.getsockname()[1]}"}
        server = start(env, "--map", f"{bucket.url}={tmp_path / 'fixtures'}")
        server.sql(
            aws.storage_integration("store", bucket.url),
            queue.integration("events"),
            f"CREATE STAGE s URL = '{bucket.url}lake/' STORAGE_INTEGRATION = store",
            f"{TABLE} AUTO_REFRESH = TRUE PATTERN = 'lake/a.csv'",
        )
        server.settle("t")
        (tmp_path / "fixtures/lake/a.csv").write_text("1\n")
        eventually(lambda: server.files_metered() == 1)
        assert "notificationChannelName" not in server.status("t")
        assert server.stop() == 0
        trap.setblocking(False)
        with pytest.raises(BlockingIOError):
            trap.accept()


def test_a_stuck_object_keeps_its_message_and_holds_up_neither_others_nor_the_end(start, aws):
    with Proxy(aws.storage_port) as proxy:
        server, bucket, queue = wired(start, aws, aws.env_via(proxy.port))
        proxy.choose_fault = lambda request: Fault.STALL if "stuck.txt" in request.target else None
        upload(bucket, queue, "lake/stuck.txt")
        eventually(lambda: server.status("@s").get("oldestPendingFilePath") == "lake/stuck.txt")
        upload(bucket, queue, "lake/a.csv")
        eventually(lambda: table_files(server) == ["lake/a.csv"])
        assert server.stop() == 0
        assert not queue.is_empty()
        assert server.events("auto_refresh_error") == []


def test_a_key_that_cannot_be_checked_gives_way_to_a_listing(start, aws):
    server, bucket, queue = wired(start, aws)
    bucket.put("lake/a.csv", b"1\n")
    queue.announce(bucket, "lake//MinIO refuses this name")
    eventually(lambda: server.directory() == ["a.csv"] and server.status("@s")["executionState"] == "RUNNING")
    assert "MinIO refuses this name" in server.status("@s")["error"]


def test_many_events_at_once_cost_a_listing_and_one_commit(start, aws):
    with Proxy(aws.storage_port) as proxy:
        server, bucket, queue = wired(start, aws, aws.env_via(proxy.port))
        keys = [f"lake/{number}.csv" for number in range(120)]
        for key in keys:
            bucket.put(key, b"1\n")
        records = [json.loads(aws_cloud.event(bucket, key, False))["Records"][0] for key in keys]
        queue.send(json.dumps({"Records": records}))
        eventually(queue.is_empty)
        assert [request for request in proxy.requests if request.method == "HEAD"] == []
        history = "TABLE(INFORMATION_SCHEMA.EXTERNAL_TABLE_FILE_REGISTRATION_HISTORY('t'))"
        assert server.sql(f"SELECT COUNT(*), COUNT(DISTINCT job_created_time) FROM {history}") == [["120", "1"]]


def test_a_slow_manual_refresh_is_not_started_again_and_events_follow_it(start, aws):
    with Proxy(aws.storage_port) as proxy, ThreadPoolExecutor() as pool:
        server, bucket, queue = wired(start, aws, aws.env_via(proxy.port))
        listings, may_go_on = [], threading.Event()

        def hold_listings(request):
            if "list-type" in request.target:
                listings.append(request)
                may_go_on.wait()

        proxy.choose_fault = hold_listings
        refresh = pool.submit(server.sql, "ALTER STAGE s REFRESH", token=server.token())
        try:
            eventually(lambda: listings)
            upload(bucket, queue, "lake/a.csv")
            eventually(lambda: table_files(server) == ["lake/a.csv"])
            assert (server.status("@s")["pendingFileCount"], queue.is_empty()) == (1, False)
        finally:
            may_go_on.set()
        refresh.result()
        eventually(queue.is_empty)
        assert (server.directory(), len(listings)) == (["a.csv"], 1)


def stage_on_minio(url, endpoint):
    return (
        f"CREATE STAGE s URL = '{url}' ENDPOINT = '{endpoint}' DIRECTORY = (ENABLE = TRUE AUTO_REFRESH = TRUE) "
        f"CREDENTIALS = (AWS_KEY_ID = '{KEY_ID}' AWS_SECRET_KEY = '{SECRET_KEY}')"
    )


def access_token(server, user):
    return server.sql(f"ALTER USER {user} ADD PROGRAMMATIC ACCESS TOKEN webhook")[0][1]


def test_minio_posts_its_own_events(start, tmp_path):
    server = start({})
    webhook = {
        "MINIO_NOTIFY_WEBHOOK_ENABLE_TARN": "on",
        "MINIO_NOTIFY_WEBHOOK_ENDPOINT_TARN": f"{server.url}/api/events/s3",
        "MINIO_NOTIFY_WEBHOOK_AUTH_TOKEN_TARN": access_token(server, "admin"),
    }
    with minio(tmp_path, webhook) as port:
        s3 = aws_cloud.client("s3", f"http://127.0.0.1:{port}")
        bucket = aws_cloud.Bucket(s3)
        rule = {"QueueArn": "arn:minio:sqs::TARN:webhook", "Events": ["s3:ObjectCreated:*", "s3:ObjectRemoved:*"]}
        s3.put_bucket_notification_configuration(
            Bucket=bucket.name, NotificationConfiguration={"QueueConfigurations": [rule]}
        )
        server.sql(stage_on_minio(f"s3compat://{bucket.name}/", f"http://127.0.0.1:{port}"), TABLE)
        server.settle("@s")
        for name in AWKWARD:
            bucket.put(name, b"1\n")
        eventually(lambda: server.directory() == table_files(server) == sorted(AWKWARD))
        bucket.delete(AWKWARD[1])
        eventually(lambda: server.directory() == table_files(server) == sorted([AWKWARD[0], AWKWARD[2]]))
        assert server.sql("SELECT SUM(n) FROM t") == [["2"]]


def test_the_webhook_counts_only_what_its_caller_could_refresh(start, aws):
    server, bucket = start({}), aws.new_bucket()
    server.sql(
        stage_on_minio(bucket.url, aws.endpoint),
        TABLE,
        "CREATE ROLE notifier",
        "CREATE USER minio",
        "GRANT ROLE notifier TO USER minio",
        "GRANT USAGE ON DATABASE tarn TO ROLE notifier",
        "GRANT USAGE ON SCHEMA public TO ROLE notifier",
    )
    server.settle("@s")
    bucket.put("a.csv", b"1\n")
    event = aws_cloud.event(bucket, "a.csv", False)

    def post(body, token):
        return server.request("POST", "/api/events/s3", body, headers={"Authorization": f"Bearer {token}"}).status

    token = access_token(server, "minio")
    assert (post(event, "wrong"), post(event, token), server.directory()) == (401, 200, [])
    server.sql("GRANT USAGE ON STAGE s TO ROLE notifier")
    assert (post(event, token), server.directory(), table_files(server)) == (200, ["a.csv"], [])
    assert (post("{}", token), post(event + " " * 300_000, token)) == (400, 413)
    assert post(aws_cloud.event(bucket, "a//b", False), token) == 503
