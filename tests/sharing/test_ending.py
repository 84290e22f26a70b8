"""Access ends at once, for URLs that were handed out too."""

import pytest
import requests

from tests.iceberg.served.lake import StatementError
from tests.server.harness import eventually


@pytest.fixture
def read(share):
    share.sql("CREATE ICEBERG TABLE T (ID INT) AS SELECT 1")
    share.offer("TABLE T")
    share.mount()
    assert share.by_pandas() == share.by_tarn() == [(1,)]
    return share


@pytest.mark.parametrize(
    "ending",
    [
        "REVOKE SELECT ON TABLE T FROM SHARE {0}",
        "REVOKE USAGE ON DATABASE {0} FROM SHARE {0}",
        "ALTER SHARE {0} REMOVE ACCOUNTS = {0}",
        "ALTER RECIPIENT {0} SET EXPIRES_AT = '2020-01-01'",
        "ALTER RECIPIENT {0} ROTATE TOKEN",
        "DROP RECIPIENT {0}",
        "DROP SHARE {0}",
    ],
)
def test_both_are_refused(read, ending):
    [url] = read.file_urls()
    read.sql(ending.format(read.name))
    with pytest.raises(requests.HTTPError, match="40[14]"):
        read.by_pandas()
    with pytest.raises(StatementError, match="does not exist|token"):
        read.by_tarn()
    assert read.lake.request("GET", url).status in (401, 403)


def test_a_token_runs_out_and_a_new_one_works(read):
    [(soon,)] = read.sql("SELECT DATEADD(SECOND, 1, CURRENT_TIMESTAMP())::TEXT")
    read.sql(f"ALTER RECIPIENT {read.name} SET EXPIRES_AT = '{soon}'")
    eventually(lambda: read.ask("GET", "").status == 401)
    with pytest.raises(StatementError, match="expired"):
        read.by_tarn()
    read.take_token(f"ALTER RECIPIENT {read.name} ROTATE TOKEN")
    read.consumer.sql(f"ALTER PROVIDER {read.name} SET BEARER_TOKEN = '{read.token}'")
    assert read.by_pandas() == read.by_tarn() == [(1,)]
    assert read.token not in read.lake.stderr() + read.consumer.stderr()
    assert read.token not in str(read.consumer.sql("SELECT QUERY_TEXT FROM TABLE(INFORMATION_SCHEMA.QUERY_HISTORY())"))


def test_a_url_runs_out(read):
    read.sql("ALTER ACCOUNT SET SHARED_FILE_URL_LIFETIME_IN_SECONDS = 1")
    [url] = read.file_urls()
    read.sql("ALTER ACCOUNT UNSET SHARED_FILE_URL_LIFETIME_IN_SECONDS")
    eventually(lambda: read.lake.request("GET", url).status == 403)


def test_a_view_of_another_database_ends_with_the_reference(share):
    reference = f"REFERENCE_USAGE ON DATABASE {share.name}_OTHER"
    share.lake.sql(f"CREATE DATABASE {share.name}_OTHER", f"CREATE TABLE {share.name}_OTHER.PUBLIC.U AS SELECT 1 AS ID")
    share.sql(
        f"CREATE SECURE VIEW T AS SELECT * FROM {share.name}_OTHER.PUBLIC.U", f"GRANT {reference} TO SHARE {share.name}"
    )
    share.offer("VIEW T")
    [url] = share.file_urls()
    assert share.lake.request("GET", url).status == 200
    share.sql(f"REVOKE {reference} FROM SHARE {share.name}")
    assert share.lake.request("GET", url).status == 403
