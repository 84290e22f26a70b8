"""Statements on a warehouse that Trino backs, and Trino as a client of the catalog."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pyarrow as pa
import pytest

from tests.delta.tables import Table, inline_vector, metadata, protocol
from tests.iceberg.served.lake import StatementError
from tests.iceberg.served.samples import PRIMITIVES, rows_of, sql_value
from tests.server.harness import eventually
from tests.trino.site import FAILED, REFUSED

COLUMNS = [column for column in PRIMITIVES if column.kind not in ("uuid", "fixed")]
NUMBERS = "SELECT SEQ4() AS N FROM TABLE(GENERATOR(ROWCOUNT => 1000))"


def create_numbers(db):
    db.local(f"CREATE ICEBERG TABLE NUMBERS (N INT) CATALOG = 'SNOWFLAKE' AS {NUMBERS}")


def create_every_type(db, name):
    columns = ", ".join(f"{column.name} {column.ddl}" for column in COLUMNS)
    db.local(f"CREATE ICEBERG TABLE {name} (ID INT, {columns}) CATALOG = 'SNOWFLAKE'")


def fill_every_type(db):
    create_every_type(db, "T")
    types = ["INT", *(column.ddl for column in COLUMNS)]
    db.local(*(f"INSERT INTO T SELECT {', '.join(map(sql_value, row, types))}" for row in rows_of(COLUMNS)))


def test_the_driver_gets_the_same_values_and_types(db):
    fill_every_type(db)
    answers = []
    for warehouse in (None, "BIG"):
        login = {"database": db.site.database.name, "schema": db.name, "warehouse": warehouse, "timezone": "UTC"}
        cursor = db.lake.connect(**login).cursor().execute("SELECT * FROM T ORDER BY ID")
        answers.append((cursor.description, cursor.fetchall()))
        assert bool(db.trino_id(cursor.sfqid)) == bool(warehouse)
    assert answers[1] == answers[0]
    assert answers[1][1] == rows_of(COLUMNS)


def test_insert_and_create_as_write_there(db):
    fill_every_type(db)
    create_every_type(db, "COPIED")
    assert db.big("INSERT INTO COPIED SELECT * FROM T") == [(8,)]
    assert db.trino_id()
    db.big("CREATE ICEBERG TABLE MADE CATALOG = 'SNOWFLAKE' PARTITION BY (FLAG) AS SELECT * FROM T WHERE ID < 4")
    assert db.trino_id()
    assert db.local("SELECT * FROM COPIED ORDER BY ID") == rows_of(COLUMNS)
    assert db.local("SELECT * FROM MADE ORDER BY ID") == rows_of(COLUMNS)[:4]
    assert db.local("SELECT ID FROM MADE WHERE FLAG") == [(3,)]


def test_a_write_belongs_to_its_transaction(db):
    create_numbers(db)
    db.local("CREATE ICEBERG TABLE T (N INT) CATALOG = 'SNOWFLAKE'")
    db.big("BEGIN", "INSERT INTO T SELECT N FROM NUMBERS")
    assert db.local("SELECT COUNT(*) FROM T") == [(0,)]
    db.big("ROLLBACK")
    with pytest.raises(StatementError, match="100051"):
        db.big("INSERT INTO T SELECT 1 / (N - 999) FROM NUMBERS")
    assert db.local("SELECT COUNT(*) FROM T") == [(0,)]
    db.big("BEGIN", "INSERT INTO T SELECT N FROM NUMBERS", "COMMIT")
    assert db.local("SELECT COUNT(*) FROM T") == [(1000,)]


def test_parquet_delta_and_small_tables_are_joined(db):
    db.put_parquet("sales/day=1/a.parquet", pa.table({"id": [1, 2], "amount": [Decimal("1.50"), Decimal("2.25")]}))
    db.put_parquet("sales/day=2/b.parquet", pa.table({"id": [3], "amount": [Decimal("4.00")]}))
    delta = Table(lambda name, content: db.put(f"people/{name}", content))
    people = delta.file("a.parquet", {"id": [1, 2, 3], "name": ["Ann", "Bo", "Cy"]}, deletionVector=inline_vector([1]))
    delta.commit(protocol("deletionVectors"), metadata({"id": "long", "name": "string"}), people)
    db.local(
        "CREATE EXTERNAL TABLE SALES (ID INT AS (VALUE:id::INT), AMOUNT NUMBER(9,2) AS (VALUE:amount::NUMBER(9,2)), "
        "DAY INT AS (SPLIT_PART(SPLIT_PART(METADATA$FILENAME, '=', 2), '/', 1)::INT)) PARTITION BY (DAY) "
        "LOCATION = @S/sales FILE_FORMAT = (TYPE = PARQUET)",
        "CREATE EXTERNAL TABLE PEOPLE LOCATION = @S/people TABLE_FORMAT = DELTA",
        "CREATE TABLE RATES AS SELECT * FROM VALUES (1, 2), (2, 10) AS R (DAY, RATE)",
    )
    query = "SELECT NAME, AMOUNT * RATE FROM SALES JOIN PEOPLE USING (ID) JOIN RATES USING (DAY) ORDER BY 1"
    assert db.big(query) == [("Ann", Decimal("3.00")), ("Cy", Decimal("40.00"))]
    assert db.trino_id()


def test_trino_itself_reads_a_delta_table_whose_files_stay(site, db):
    delta = Table(lambda name, content: db.put(f"t/{name}", content))
    delta.append(1, 2)
    db.local(
        "CREATE EXTERNAL TABLE T LOCATION = @S/t TABLE_FORMAT = DELTA",
        f"GRANT USAGE ON SCHEMA {db.name} TO ROLE {site.trino_role}",
        f"GRANT SELECT ON T TO ROLE {site.trino_role}",
    )
    query = f'SELECT id, "$path" FROM tarn.{db.name}.t ORDER BY id'
    first, second = (f"s3://{db.folder}/t/{name}.parquet" for name in (1, 3))
    assert site.cluster.sql(query) == [[1, first], [2, first]]
    delta.append(3)
    db.local("ALTER EXTERNAL TABLE T REFRESH")
    assert site.cluster.sql(query) == [[1, first], [2, first], [3, second]]
    with pytest.raises(RuntimeError, match="read-only"):
        site.cluster.sql(f"DELETE FROM tarn.{db.name}.t")


def test_what_trino_cannot_take_is_refused_by_name_or_runs_here(db):
    create_numbers(db)
    query = "SELECT SUM(ARRAY_SIZE(ARRAY_CONSTRUCT(N, N))) FROM NUMBERS"
    with pytest.raises(StatementError, match=f"{REFUSED}.*BIG.*ARRAY_SIZE.*\n.*TRINO_LOCAL_FALLBACK"):
        db.big(query)
    with pytest.raises(StatementError, match=f"{REFUSED}.*DELETE"):
        db.big("DELETE FROM NUMBERS")
    assert db.big("ALTER SESSION SET TRINO_LOCAL_FALLBACK = TRUE", query) == [(2000,)]
    assert not db.trino_id()
    assert "RunInTarn" in str(db.big(f"EXPLAIN {query}"))
    assert "RunOnTrino" in str(db.big("EXPLAIN SELECT SUM(N) FROM NUMBERS"))


def test_privileges_are_those_of_the_role_that_asks(site, db):
    create_numbers(db)
    db.local("CREATE SECURE VIEW SMALL AS SELECT N FROM NUMBERS WHERE N < 2")
    role = site.database.client(
        f"USAGE ON SCHEMA {db.name}", f"SELECT ON VIEW {db.name}.SMALL", "USAGE ON WAREHOUSE BIG"
    ).role
    db.big(f"USE ROLE {role}", "USE SECONDARY ROLES NONE")
    assert db.big("SELECT N FROM SMALL ORDER BY N") == [(0,), (1,)]
    with pytest.raises(StatementError, match="not authorized"):
        db.big("SELECT N FROM NUMBERS")
    with pytest.raises(RuntimeError):
        site.cluster.sql(f"SELECT * FROM tarn.{db.name}.numbers")
    db.local(f"REVOKE USAGE ON WAREHOUSE BIG FROM ROLE {role}")
    with pytest.raises(StatementError, match="BIG"):
        db.big("SELECT N FROM SMALL")


def test_text_stays_text(db):
    name, value = '"a"" FROM x; --"', "') OR 1=1 --\\ é\n"
    db.local(f"CREATE ICEBERG TABLE {name} ({name} STRING) CATALOG = 'SNOWFLAKE'")
    db.local(f"INSERT INTO {name} VALUES ({sql_value(value, '')}), ('other')")
    assert db.big(f"SELECT {name} FROM {name} WHERE {name} = {sql_value(value, '')}") == [(value,)]


def test_cancel_reaches_trino(site, db):
    create_numbers(db)
    [(session,)] = db.big("SELECT CURRENT_SESSION()")
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(db.big, "SELECT MAX(A.N * B.N + C.N * D.N) FROM NUMBERS A, NUMBERS B, NUMBERS C, NUMBERS D")
        running = "SELECT query_id FROM system.runtime.queries WHERE source = 'tarn' AND state = 'RUNNING'"
        [[trino_id]] = eventually(lambda: site.cluster.sql(running))
        db.local(f"SELECT SYSTEM$CANCEL_ALL_QUERIES({session})")
        assert "000604" in str(asked.exception())
    assert eventually(lambda: site.cluster.query(trino_id).get("errorCode"))["name"] == "USER_CANCELED"


@pytest.mark.parametrize(
    ("login", "header"),
    [("USER = 'etl' PASSWORD = 'hidden-1'", "Basic ZXRsOmhpZGRlbi0x"), ("TOKEN = 'hidden-1'", "Bearer hidden-1")],
)
def test_credentials_go_only_to_their_server(db, login, header):
    seen = []

    class Doorman(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            seen.append(self.headers["Authorization"])
            self.send_error(401)

    create_numbers(db)
    with HTTPServer(("127.0.0.1", 0), Doorman) as server, ThreadPoolExecutor() as pool:
        url = f"http://127.0.0.1:{server.server_port}"
        db.big(f"CREATE WAREHOUSE {db.name} ENGINE = TRINO URL = '{url}' {login}")
        for change in ("COMMENT = 'same server'", f"URL = '{url}/other'"):
            db.big(f"ALTER WAREHOUSE {db.name} SET {change}")
            pool.submit(server.handle_request)
            with pytest.raises(StatementError, match=f"{FAILED}.*was not let in"):
                db.big("SELECT N FROM NUMBERS")
    assert seen == [header, None]
    history = "SELECT QUERY_TEXT FROM TABLE(INFORMATION_SCHEMA.QUERY_HISTORY())"
    assert "hidden-1" not in str(db.big("SHOW WAREHOUSES") + db.big(history))


def test_a_task_runs_on_its_warehouse(db):
    create_numbers(db)
    db.local(
        "CREATE ICEBERG TABLE T (N LONG) CATALOG = 'SNOWFLAKE'",
        "CREATE TASK ADD_UP WAREHOUSE = BIG AS INSERT INTO T SELECT SUM(N) FROM NUMBERS",
        "EXECUTE TASK ADD_UP",
    )
    done = "SELECT QUERY_ID FROM TABLE(TASK_HISTORY(TASK_NAME => 'ADD_UP')) WHERE COMPLETED_TIME IS NOT NULL"
    [(query_id,)] = eventually(lambda: db.local(done))
    assert db.local("SELECT N FROM T") == [(499500,)] and db.trino_id(query_id)


def test_a_cluster_that_is_not_set_up_is_named(site, db):
    create_numbers(db)
    db.big(f"CREATE WAREHOUSE {db.name} ENGINE = TRINO URL = '{site.cluster.url}' CATALOG = 'missing'")
    with pytest.raises(StatementError, match=f"{FAILED}.*'missing'.*tarn trino-config"):
        db.big("SELECT N FROM NUMBERS")
    db.big(f"ALTER WAREHOUSE {db.name} SET URL = '{site.lake.url}'")
    with pytest.raises(StatementError, match=f"{FAILED}.*finds no Trino"):
        db.big("SELECT N FROM NUMBERS")
