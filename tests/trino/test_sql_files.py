"""The queries of tests/sql on both warehouses. The files' own runner checks the local answers."""

import re

import pytest

from tests.server.harness import ROOT
from tests.sql_runner.records import sql_records
from tests.trino.compare import Tally

pytestmark = pytest.mark.long
FOLDERS = ("semantics", "query", "functions")
UNREPEATABLE = r"LAST_QUERY_ID|RANDOM|UUID_STRING|CURRENT_TIME|CURRENT_SESSION|SAMPLE"


@pytest.mark.parametrize("folder", FOLDERS)
def test_answers_are_the_same_or_refused(site, folder):
    tally = Tally()
    for path in sorted((ROOT / "tests/sql" / folder).glob("*.test")):
        db = site.new_schema()
        for head, sql in sql_records(path):
            if re.search(UNREPEATABLE, sql):
                continue
            if re.match(r"(SELECT|WITH)\b", sql) and ";\n" not in sql:
                tally.compare(db, sql)
                # A query of constants stays in Tarn. Beside a table, its values make the round trip.
                if head.startswith("query") and not re.search(r"\bFROM\b", sql):
                    tally.compare(db, f"SELECT * FROM ({sql}\n), (VALUES (1))")
                continue
            for statement in sql.split(";\n"):
                for session in (db.local_session, db.big_session)[: 1 + statement.startswith(("ALTER SESSION", "SET"))]:
                    site.lake.query(session, statement)
    print(tally)
    assert not tally.differences, "\n\n".join(tally.differences)
    assert tally.same > 20
