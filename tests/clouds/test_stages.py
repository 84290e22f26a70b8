"""A stage's options reach its bucket, and its secrets reach nothing else."""

import urllib.request

import pytest

from tests.clients.support import PROMPT
from tests.server.harness import Server


@pytest.fixture
def bucket(aws):
    bucket = aws.new_bucket()
    bucket.put("in/a.csv", b"7\n")
    return bucket


def keyed_stage(aws, bucket, options="", secret=None):
    return (
        f"CREATE STAGE s URL = 's3compat://{bucket.name}/in/' ENDPOINT = '{aws.endpoint}' {options} "
        f"CREDENTIALS = (AWS_KEY_ID = '{aws.key_id}' AWS_SECRET_KEY = '{secret or aws.secret_key}')"
    )


def files_holding(secret, folder):
    return [path for path in folder.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]


def test_credentials_last_and_are_kept_sealed(aws, bucket, tarn):
    shown = tarn.sql(
        keyed_stage(aws, bucket),
        "SHOW STAGES",
        "DESC STAGE s",
        "SELECT * FROM information_schema.stages",
        "SELECT * FROM TABLE(information_schema.query_history())",
        data="lake",
    )
    assert "CREDENTIALS = '***'" in str(shown) and aws.secret_key not in str(shown)
    assert tarn.value("SELECT $1 FROM @s", data="lake") == "7"
    assert files_holding(aws.key_id, tarn.cwd) and not files_holding(aws.secret_key, tarn.cwd)

    (tarn.cwd / "lake/secret-key").unlink()
    assert "SET CREDENTIALS again" in tarn.error("LIST @s", data="lake")
    again = f"ALTER STAGE s SET CREDENTIALS = (AWS_KEY_ID = '{aws.key_id}' AWS_SECRET_KEY = '{aws.secret_key}')"
    assert tarn.value(again, "SELECT $1 FROM @s", data="lake") == "7"


def test_wrong_credentials_fail_at_the_first_use(aws, bucket, tarn):
    error = tarn.error(keyed_stage(aws, bucket, secret="hunter22"), "LIST @s")
    assert "credentials are wrong" in error and "hunter22" not in error
    error = tarn.error(keyed_stage(aws, bucket, "DIRECTORY = (ENABLE = TRUE)", "hunter22"), data="lake")
    assert "credentials are wrong" in error and "hunter22" not in error
    assert tarn.rows("SHOW STAGES", data="lake") == []


def test_a_stage_without_credentials_does_not_borrow_the_servers(aws, bucket, tarn):
    tarn.env |= aws.env
    assert "denied" in tarn.error(f"CREATE STAGE s URL = '{bucket.url}'", "LIST @s")
    role = "CREDENTIALS = (AWS_ROLE = 'arn:aws:iam::123456789012:role/tarn')"
    assert tarn.value(f"CREATE STAGE s URL = '{bucket.url}' {role}", "SELECT $1 FROM @s") == "7"


def test_written_files_are_encrypted_as_the_stage_says(aws, bucket, tarn):
    tarn.sql(
        keyed_stage(aws, bucket, "ENCRYPTION = (TYPE = 'AWS_SSE_KMS' KMS_KEY_ID = 'tarn-key')"),
        "COPY INTO @s/out FROM (SELECT 1) SINGLE = TRUE",
    )
    assert aws.s3.head_object(Bucket=bucket.name, Key="in/out")["ServerSideEncryption"] == "aws:kms"


def test_a_server_hands_out_files_and_logs_no_secret(aws, bucket, tmp_path):
    server = Server(tmp_path / "server", "--data", "lake", "--log-level", "debug").start()
    try:
        token = server.token()
        assert server.query(token, keyed_stage(aws, bucket))["success"]
        assert not server.query(token, keyed_stage(aws, bucket, "COLOUR = 1"))["success"]
        urls = "SELECT GET_PRESIGNED_URL(@s, 'a.csv'), BUILD_STAGE_FILE_URL(@s, 'a.csv')"
        [(signed, served)] = server.query(token, urls)["data"]["rowset"]
        assert signed.startswith(aws.endpoint) and aws.secret_key not in signed
        with urllib.request.urlopen(signed) as reply:
            assert reply.read() == b"7\n"
        assert server.request("GET", served, token=token).body == b"7\n"
        assert server.request("GET", served + "x", token=token).status == 404
    finally:
        server.close()
    assert files_holding(aws.secret_key, server.scratch) == []


def test_a_presigned_url_does_not_show_a_stored_token(aws, bucket, tmp_path):
    server = Server(tmp_path / "server").start()
    try:
        token = server.token()
        assert server.query(token, keyed_stage(aws, bucket)[:-1] + " AWS_TOKEN = 'hush')")["success"]
        [[url]] = server.query(token, "SELECT GET_PRESIGNED_URL(@s, 'a.csv')")["data"]["rowset"]
        assert url.startswith(server.url) and "hush" not in url
    finally:
        server.close()


def test_the_shell_does_not_remember_credentials(aws, bucket, tarn):
    with tarn.shell() as shell:
        for statement, answer in [(keyed_stage(aws, bucket), "successfully created"), ("LIST @s", "in/a.csv")]:
            shell.sendline(f"{statement};")
            shell.expect(answer)
            shell.expect(PROMPT)
    assert files_holding("LIST", tarn.home) and not files_holding(aws.secret_key, tarn.home)
