"""--map and the other flags about buckets. No test here has a cloud to contact."""

import socket

import pytest


@pytest.fixture
def files(tarn):
    (tarn.cwd / "files/in").mkdir(parents=True)
    (tarn.cwd / "files/in/a.csv").write_text("7\n")
    return tarn.cwd / "files"


@pytest.fixture
def silent_endpoint():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener, f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_a_mapped_stage_contacts_nothing(tarn, files, silent_endpoint):
    listener, endpoint = silent_endpoint
    stage = (
        f"CREATE STAGE s URL = 's3compat://lake/in/' ENDPOINT = '{endpoint}' DIRECTORY = (ENABLE = TRUE) "
        "CREDENTIALS = (AWS_KEY_ID = 'k' AWS_SECRET_KEY = 's')"
    )
    assert tarn.rows(stage, "SELECT METADATA$FILENAME, $1 FROM @s", map="s3compat://lake=files") == [("in/a.csv", "7")]
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_the_flag_repeats_and_its_url_may_hold_an_equals_sign(tarn, files):
    script = "CREATE STAGE s URL = 'gcs://lake/'; SELECT METADATA$FILENAME FROM @s ORDER BY 1"
    maps = ["--map", "gcs://lake=files", "--map", "gcs://lake/day=1/=files/in"]
    assert tarn.run("sql", "--format", "csv", *maps, "-q", script).stdout.split()[-2:] == ["day=1/a.csv", "in/a.csv"]


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--map", "s3://lake"], "URL=DIR"),
        (["--map", "file:///lake=files"], "URL=DIR"),
        (["--map", "azure://lake=files"], "ACCOUNT.blob.core.windows.net"),
        (["--map", "s3://lake=absent"], "a folder that exists"),
        (["--map", "s3://lake=files", "--map", "s3://lake/=files/in"], "mapped twice"),
        (["--storage-timeout", "0"], "a number from 1"),
    ],
)
def test_bad_flags(tarn, files, flags, complaint):
    result = tarn.run("sql", *flags, "-q", "SELECT 1")
    assert result.returncode == 2 and complaint in result.stderr


def test_the_storage_timeout_ends_a_request_that_gets_no_answer(tarn, silent_endpoint):
    stage = f"CREATE STAGE s URL = 's3compat://lake/' ENDPOINT = '{silent_endpoint[1]}'"
    assert "did not answer" in tarn.error(stage, "LIST @s", storage_timeout=1)


@pytest.mark.parametrize(
    "options",
    [
        "URL = 's3://lake/' CREDENTIALS = (AWS_KEY_ID = 'k' AWS_SECRET_KEY = hunter2)",
        "URL = 's3://lake/' CREDENTIALS = (AWS_KEY_ID = 'k' AWS_SECRET = 'hunter2')",
        "URL = 's3://lake/' CREDENTIALS = 'hunter2'",
        "URL = 's3://lake/' AWS_SECRET_KEY = 'hunter2'",
        "URL = 's3://lake/' ENCRYPTION = (MASTER_KEY = 'hunter2')",
        "URL = 's3://lake/' ENDPOINT = 'me:hunter2@127.0.0.1'",
        "URL = 's3://me:hunter2@lake/'",
        "URL = 'azure://acme.blob.core.windows.net/lake/?sv=1&sig=hunter2'",
        "URL = 'https://acme.blob.core.windows.net/lake/?sv=1&sig=hunter2'",
        "CREDENTIALS = (AZURE_SAS_TOKEN = 'hunter2')",
    ],
)
def test_a_refused_stage_repeats_no_secret(tarn, options):
    assert "hunter2" not in tarn.error(f"CREATE STAGE s {options}").lower()
