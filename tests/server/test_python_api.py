"""Snowflake's Python API, snowflake.core, on the REST routes of databases, schemas, stages and tasks."""

import sys
from datetime import UTC, datetime, timedelta

import pytest
from harness import eventually, python_packages, rows

sys.path.insert(0, python_packages("core"))

from snowflake.core import CreateMode, Root  # noqa: E402
from snowflake.core.database import Database  # noqa: E402
from snowflake.core.exceptions import APIError, ConflictError, ForbiddenError, NotFoundError  # noqa: E402
from snowflake.core.schema import Schema  # noqa: E402
from snowflake.core.stage import AwsCredentials, Stage, StageDirectoryTable, StageEncryption  # noqa: E402
from snowflake.core.task import Cron, Task  # noqa: E402
from snowflake.core.task.dagv1 import DAG, DAGOperation, DAGTask  # noqa: E402

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::DeprecationWarning")
AWKWARD = 'it\'s \\ "odd"; --'


@pytest.fixture
def root(connection):
    return Root(connection)


@pytest.fixture
def public(root):
    return root.databases["tarn"].schemas["public"]


def names(collection, **filters):
    return [resource.name for resource in collection.iter(**filters)]


def test_databases(root):
    sales = root.databases.create(Database(name="sales", comment=AWKWARD, data_retention_time_in_days=3))
    root.databases.create(Database(name='"a/b: c"', kind="TRANSIENT"))
    fetched = sales.fetch()
    assert (fetched.name, fetched.comment, fetched.owner, fetched.retention_time) == (
        "SALES",
        AWKWARD,
        "ACCOUNTADMIN",
        3,
    )
    assert abs(fetched.created_on - datetime.now(UTC)) < timedelta(hours=1)
    assert names(root.databases) == ["SALES", "TARN", '"a/b: c"']
    assert names(root.databases, like="%a_e%") == names(root.databases, limit=1) == ["SALES"]
    assert names(root.databases, starts_with="T") == ["TARN"]
    assert root.databases['"a/b: c"'].fetch().kind == "TRANSIENT"

    with pytest.raises(ConflictError):
        root.databases.create(Database(name="sales"))
    root.databases.create(Database(name="sales"), mode=CreateMode.if_not_exists)
    fetched.comment = "changed"
    sales.create_or_alter(fetched)
    assert (sales.fetch().comment, sales.fetch().retention_time) == ("changed", 3)
    assert root.databases.create(Database(name="sales"), mode=CreateMode.or_replace).fetch().comment is None
    sales.drop()
    sales.drop(if_exists=True)
    for missing in (sales.fetch, sales.drop, lambda: names(sales.schemas)):
        with pytest.raises(NotFoundError):
            missing()


def test_schemas(root):
    schemas = root.databases["tarn"].schemas
    raw = schemas.create(Schema(name="raw", managed_access=True, comment="landing"))
    assert names(schemas) == ["PUBLIC", "RAW"]
    assert (raw.fetch().database_name, raw.fetch().managed_access) == ("TARN", True)
    raw.drop()
    assert names(schemas) == ["PUBLIC"]


def test_stages(public, connection, tmp_path):
    options = {"directory_table": StageDirectoryTable(enable=True), "encryption": StageEncryption(type="SNOWFLAKE_SSE")}
    inbox = public.stages.create(Stage(name="inbox", **options))
    keys = AwsCredentials(aws_key_id="id", aws_secret_key="hidden-key")
    bucket = public.stages.create(
        Stage(name="bucket", url="s3://b/in/", endpoint="http://127.0.0.1:1", credentials=keys)
    )
    assert names(public.stages) == ["BUCKET", "INBOX"]
    assert (bucket.fetch().url, bucket.fetch().has_credentials) == ("s3://b/in/", True)
    assert "hidden-key" not in str(rows(connection, "SELECT query_text FROM TABLE(information_schema.query_history())"))
    assert inbox.fetch().directory_table.enable
    (tmp_path / "a.csv").write_text("1\n")
    inbox.put(tmp_path / "a.csv", "/day/", auto_compress=False)
    assert [(file.name, file.size) for file in inbox.list_files()] == [("inbox/day/a.csv", "2")]
    inbox.drop()
    assert names(public.stages) == ["BUCKET"]


def test_tasks(public, connection):
    rows(connection, "CREATE TABLE log (note TEXT)")
    settings = {"config": {"size": 2}, "session_parameters": {"TIMEZONE": "UTC"}, "user_task_timeout_ms": 5000}
    first = public.tasks.create(
        Task("first", "INSERT INTO log VALUES ('a;b')", schedule=timedelta(hours=2), **settings)
    )
    second = public.tasks.create(
        Task("second", "INSERT INTO log SELECT 'c'", predecessors=["first"], condition="1 = 1")
    )
    public.tasks.create(Task("nightly", "SELECT 1", schedule=Cron("0 3 * * *", "UTC"), warehouse="compute_wh"))
    assert names(public.tasks, root_only=True) == ["FIRST", "NIGHTLY"]
    assert [task.name for task in first.fetch_task_dependents()] == ["FIRST", "SECOND"]
    assert public.tasks["nightly"].fetch().schedule == Cron("0 3 * * *", "UTC")

    changed = first.fetch()
    changed.comment = "kept the rest"
    first.create_or_alter(changed)
    fetched = first.fetch()
    assert (fetched.comment, fetched.schedule) == ("kept the rest", timedelta(hours=2))
    assert {name: getattr(fetched, name) for name in settings} == settings

    second.resume()
    assert (second.fetch().state, second.fetch().predecessors) == ("started", ["TARN.PUBLIC.FIRST"])
    first.execute()
    eventually(lambda: rows(connection, "SELECT note FROM log ORDER BY 1") == [("a;b",), ("c",)])
    second.suspend()
    second.drop()
    assert names(public.tasks) == ["FIRST", "NIGHTLY"]


def test_a_graph_is_deployed(public):
    with DAG("graph", schedule=timedelta(minutes=5), warehouse="compute_wh") as graph:
        DAGTask("one", "SELECT 1") >> DAGTask("two", "SELECT 2")
    DAGOperation(public).deploy(graph, mode=CreateMode.or_replace)
    assert names(public.tasks) == ["GRAPH", "GRAPH$ONE", "GRAPH$TWO"]


def test_refusals_name_their_cause(root, public, server, connection):
    with pytest.raises(APIError, match="DEFAULT_DDL_COLLATION"):
        root.databases.create(Database(name="d", default_ddl_collation="en"))
    with pytest.raises(APIError, match="undrop"):
        root.databases["d"].undrop()
    with pytest.raises(APIError, match="(?i)syntax|statement count"):
        public.tasks.create(Task("t", "SELECT 1; DROP DATABASE tarn"))
    assert server.request("GET", "/api/v2/databases").status == 401
    rows(connection, "CREATE USER ann PASSWORD = 'Ann-password-1'")
    limited = Root(server.connect(user="ann", password="Ann-password-1"))
    assert names(limited.databases) == []
    with pytest.raises(ForbiddenError):
        limited.databases.create(Database(name="d"))
    assert names(root.databases) == ["TARN"]
