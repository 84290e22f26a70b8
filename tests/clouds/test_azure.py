"""Azure's logins, names and signed URLs, on Azurite. Microsoft's Python client is on the other side."""

import base64
import gzip
import hashlib
import ssl
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.error import HTTPError
from urllib.parse import parse_qs, urlsplit
from urllib.request import Request, urlopen

import pytest
from azure.storage.blob import ContentSettings, generate_container_sas

from tests.clients.support import literal
from tests.services import azure_cloud
from tests.services.azure_cloud import ACCOUNT, ACCOUNT_KEY
from tests.services.entra import CLIENT_ID, CLIENT_SECRET, FEDERATED_TOKEN, IDENTITY_HEADER, Entra, write_certificate
from tests.services.proxy import Proxy

READ = "SELECT $1 FROM @s"
ONE_FILE = "FILE_FORMAT = (COMPRESSION = NONE) SINGLE = TRUE MAX_FILE_SIZE = 100000000"
WRITE = f"COPY INTO @s/out.csv FROM (SELECT 'written') {ONE_FILE}"
WRONG_KEY = base64.b64encode(b"not the key of this account").decode()
NAMES = ["100%", "a b+c", "a#b?c=d&e", "a%20b", "a//b", "a;b,c'(d)", "déjà vu/日本", "tab\there", "x<y>"]


def container_with_a_file(cloud, **options):
    bucket = cloud.new_bucket(**options)
    bucket.put("a.csv", b"hello\n")
    return bucket


def as_server(cloud, url, options=""):
    return [cloud.storage_integration("i", url), f"CREATE STAGE s URL = '{url}' STORAGE_INTEGRATION = i {options}"]


def with_sas(bucket, token):
    return f"CREATE STAGE s URL = '{bucket.url}' CREDENTIALS = (AZURE_SAS_TOKEN = '{token}')"


def sas(bucket, permission="rwdl", key=ACCOUNT_KEY, hours=1):
    expiry = datetime.now(UTC) + timedelta(hours=hours)
    return generate_container_sas(ACCOUNT, bucket.name, key, permission=permission, expiry=expiry)


def log_in(tarn, cloud, login):
    """The endpoints stay, so that nothing leads to Azure itself."""
    tarn.env |= cloud.env_via(cloud.storage_port, login)


@pytest.fixture
def tarn(tarn, azure):
    tarn.env |= azure.env
    return tarn


@pytest.fixture
def bucket(azure):
    return container_with_a_file(azure)


@pytest.fixture
def stage(azure, bucket):
    return as_server(azure, bucket.url)


@pytest.mark.parametrize("mark", ["", "?"])
def test_a_sas_token_reads_writes_and_removes(tarn, azure, bucket, mark):
    log_in(tarn, azure, "")
    stage = with_sas(bucket, mark + sas(bucket))
    assert tarn.value(stage, READ) == "hello"
    tarn.sql(stage, WRITE, "REMOVE @s/a.csv")
    assert bucket.keys() == ["out.csv"]
    assert bucket.get("out.csv") == b"written\n"


@pytest.mark.parametrize("flaw", [{"key": WRONG_KEY}, {"hours": -1}, {"permission": "rl"}])
def test_a_sas_token_that_does_not_suffice_is_refused_and_not_shown(tarn, bucket, flaw):
    token = sas(bucket, **flaw)
    message = tarn.error(with_sas(bucket, token), WRITE)
    assert "credentials" in message and "HTTP 403" in message
    assert "sig=" not in message and parse_qs(token)["sig"][0] not in message
    assert bucket.keys() == ["a.csv"]


@pytest.mark.parametrize("token", ["hunter2", "https://127.0.0.1/c?sv=1&sig=hunter2"])
def test_other_text_is_no_sas_token(tarn, bucket, token):
    message = tarn.error(with_sas(bucket, token), READ)
    assert "is not a SAS token" in message and "hunter2" not in message


def test_only_a_public_container_is_read_without_a_login(tarn, azure, bucket):
    public = container_with_a_file(azure, public_access="container")
    assert tarn.value(f"CREATE STAGE s URL = '{public.url}'", READ) == "hello"
    assert "access is denied" in tarn.error(f"CREATE STAGE s URL = '{public.url}'", WRITE)
    assert "access is denied" in tarn.error(f"CREATE STAGE s URL = '{bucket.url}'", READ)


def test_the_server_may_have_a_sas_token(tarn, azure, bucket):
    endpoint = azure.endpoint(azure.storage_port)
    tarn.env["AZURE_STORAGE_CONNECTION_STRING"] = f"BlobEndpoint={endpoint};SharedAccessSignature={sas(bucket)}"
    assert tarn.value(*as_server(azure, bucket.url, f"ENDPOINT = '{endpoint}'"), READ) == "hello"


def test_a_key_serves_only_its_own_account(tarn, azure, bucket):
    stage = as_server(azure, bucket.url, f"ENDPOINT = '{azure.endpoint(azure.storage_port)}'")
    tarn.env |= {
        "AZURE_STORAGE_CONNECTION_STRING": tarn.env["AZURE_STORAGE_CONNECTION_STRING"].replace(ACCOUNT, "another"),
        "AZURE_STORAGE_ACCOUNT": "another",
        "AZURE_STORAGE_KEY": ACCOUNT_KEY,
    }
    message = tarn.error(*stage, READ)
    assert "no credentials" in message and f"'{ACCOUNT}', set AZURE_STORAGE_CONNECTION_STRING" in message
    tarn.env["AZURE_STORAGE_ACCOUNT"] = ACCOUNT
    assert tarn.value(*stage, READ) == "hello"


@pytest.mark.parametrize(("key", "cause"), [(WRONG_KEY, "HTTP 403"), ("hunter-2", "not Base64")])
def test_a_wrong_key_is_named_and_not_shown(tarn, azure, stage, key, cause):
    log_in(tarn, azure, f"AccountKey={key}")
    tarn.env["AZURE_LOG_LEVEL"] = "verbose"
    message = tarn.error(*stage, READ)
    assert "credentials" in message and cause in message
    assert key not in message and "x-ms-" not in message


def test_a_malformed_connection_string_is_named_and_not_shown(tarn, azure, bucket):
    tarn.env["AZURE_STORAGE_CONNECTION_STRING"] = "AccountKey=hunter22"
    message = tarn.error(*as_server(azure, bucket.url, f"ENDPOINT = '{azure.endpoint(azure.storage_port)}'"), READ)
    assert "AZURE_STORAGE_CONNECTION_STRING is malformed" in message and "hunter22" not in message


@pytest.mark.parametrize("statement", [READ, WRITE, "COPY INTO t FROM @s FILES = ('a.csv')"])
def test_a_missing_container_is_named(tarn, azure, statement):
    stage = as_server(azure, f"azure://{ACCOUNT}.blob.core.windows.net/missing/")
    message = tarn.error(*stage, "CREATE TABLE t (a TEXT)", statement)
    assert "does not exist" in message and "ContainerNotFound" in message


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (403, "<Error><Code>AuthenticationFailed</Code></Error>", "the credentials are wrong"),
        (200, "<html></html>", "it is no listing"),
        (200, '<EnumerationResults ContainerName="c"><Blobs>', "cut short"),
        (200, "", "cut short"),
    ],
)
def test_replies_that_azurite_never_gives(tarn, azure, stage, status, body, cause):
    class Canned(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("Content-Type", "application/xml")
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Canned) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        tarn.env |= azure.env_via(server.server_port)
        message = tarn.error(*stage, "LIST @s", storage_timeout=1)
        server.shutdown()
    assert cause in message and "parser error" not in message


def test_awkward_names_go_both_ways(tarn, azure):
    bucket = azure.new_bucket()
    for name in NAMES:
        bucket.put(f"in/{name}", name.encode().hex().encode())
    stage = as_server(azure, bucket.url)
    rows = tarn.rows(*stage, "SELECT METADATA$FILENAME, $1 FROM @s")
    assert sorted(rows) == [(f"in/{name}", name.encode().hex()) for name in NAMES]
    names = [name for name in NAMES if "//" not in name]
    tarn.sql(*stage, *(f"COPY INTO {literal(f'@s/out/{name}')} FROM (SELECT 1) {ONE_FILE}" for name in names))
    assert bucket.keys()[len(NAMES) :] == [f"out/{name}" for name in names]


def test_a_backslash_does_not_pass_for_a_slash(tarn, bucket, stage):
    bucket.put("folder/b.csv", b"1\n")
    link = "SELECT GET_PRESIGNED_URL(@s, 'folder\\\\b.csv')"
    assert "cannot hold a backslash" in tarn.error(*stage, link)


def test_list_gives_the_md5_or_else_the_etag(tarn, bucket, stage):
    blob = bucket.client.get_blob_client("blocks.csv")
    blob.stage_block("1", b"1\n")
    etag = blob.commit_block_list(["1"])["etag"].strip('"')
    assert [row[:3] for row in tarn.rows(*stage, "LIST @s")] == [
        (f"{bucket.url}a.csv", 6, hashlib.md5(b"hello\n").hexdigest()),
        (f"{bucket.url}blocks.csv", 2, etag),
    ]


def test_a_directory_of_a_hierarchical_account_is_no_file(tarn, bucket, stage):
    bucket.put("day", b"", metadata={"hdi_isfolder": "true"})
    bucket.put("day/empty", b"")
    assert [row[0] for row in tarn.rows(*stage, "LIST @s/day")] == [f"{bucket.url}day/empty"]


def test_a_blob_with_a_content_encoding_is_read_as_it_is_stored(tarn, bucket, stage):
    bucket.put("b.csv.gz", gzip.compress(b"packed\n"), content_settings=ContentSettings(content_encoding="gzip"))
    assert tarn.value(*stage, "SELECT $1 FROM @s/b.csv.gz") == "packed"


def test_a_large_unload_goes_in_blocks_with_an_md5(tarn, bucket, stage):
    rows = "SELECT LPAD(SEQ4()::TEXT, 999, 'x') FROM TABLE(GENERATOR(ROWCOUNT => 18000))"
    tarn.sql(*stage, f"COPY INTO @s/large.csv FROM ({rows}) {ONE_FILE}")
    content = bucket.get("large.csv")
    assert sorted(content.split()) == sorted(str(n).rjust(999, "x").encode() for n in range(18000))
    blob = bucket.client.get_blob_client("large.csv")
    assert len(blob.get_block_list()[0]) == 3
    assert blob.get_blob_properties().content_settings.content_md5 == hashlib.md5(content).digest()


def test_an_upload_that_another_writer_overtakes_fails(tarn, azure, bucket, stage):
    def overtake(request):
        if "comp=blocklist" in request.target:
            blob = bucket.client.get_blob_client("large.csv")
            block = "x" * 48
            blob.stage_block(block, b"theirs")
            blob.commit_block_list([block])

    rows = "SELECT REPEAT('x', 999) FROM TABLE(GENERATOR(ROWCOUNT => 9000))"
    with Proxy(azure.storage_port) as proxy:
        proxy.choose_fault = overtake
        tarn.env |= azure.env_via(proxy.port)
        message = tarn.error(*stage, f"COPY INTO @s/large.csv FROM ({rows}) {ONE_FILE} OVERWRITE = TRUE")
    assert "another client wrote this blob" in message
    assert bucket.get("large.csv") == b"theirs"


def test_a_presigned_url_reads_one_blob_without_a_login(tarn, bucket, stage):
    bucket.put("é +%.csv", b"signed")
    link = tarn.value(*stage, "SELECT GET_PRESIGNED_URL(@s, 'é +%.csv', 600)")
    assert urlopen(link).read() == b"signed"
    expiry = datetime.fromisoformat(parse_qs(urlsplit(link).query)["se"][0])
    assert 300 < expiry.timestamp() - time.time() <= 600
    for misuse in (Request(link, method="DELETE"), link.replace("%C3%A9%20%2B%25", "a")):
        with pytest.raises(HTTPError, match="403"):
            urlopen(misuse)


def test_a_stage_does_not_hand_out_its_sas_token(tarn, bucket):
    script = f"{with_sas(bucket, sas(bucket))}; SELECT GET_PRESIGNED_URL(@s, 'a.csv')"
    result = tarn.run("sql", "-q", script)
    assert "successfully created" in result.stdout
    assert "sig=" not in result.stdout + result.stderr


def test_encryption_is_the_accounts_own(tarn, azure, bucket):
    tarn.sql(*as_server(azure, bucket.url, "ENCRYPTION = (TYPE = 'NONE')"), WRITE)
    assert bucket.get("out.csv") == b"written\n"
    client_side = f"ENCRYPTION = (TYPE = 'AZURE_CSE' MASTER_KEY = '{WRONG_KEY}')"
    assert "AZURE_CSE" in tarn.error(*as_server(azure, bucket.url, client_side))


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return write_certificate(tmp_path_factory.mktemp("azure-tls") / "certificate.pem")


@pytest.fixture(scope="module")
def secure(certificate):
    with azure_cloud.start(certificate.parent, certificate) as cloud:
        yield cloud


class TestTokens:
    """On a second Azurite, since tokens need HTTPS."""

    @pytest.fixture
    def bucket(self, secure):
        return container_with_a_file(secure)

    @pytest.fixture(autouse=True)
    def entra(self, tarn, secure, certificate):
        with Entra(certificate) as server:
            log_in(tarn, secure, "")
            tarn.env |= {
                "SSL_CERT_FILE": str(certificate),
                "AZURE_AUTHORITY_HOST": server.url,
                "AZURE_CLIENT_ID": CLIENT_ID,
                # With both of these, the SDK asks no other source of a managed identity.
                "IDENTITY_ENDPOINT": server.url,
                "IDENTITY_HEADER": IDENTITY_HEADER,
            }
            yield server

    @pytest.mark.parametrize("proof", ["CLIENT_SECRET", "CLIENT_CERTIFICATE_PATH", "FEDERATED_TOKEN_FILE"])
    def test_a_service_principal_reads_and_writes(self, tarn, entra, bucket, stage, certificate, proof):
        token_file = tarn.home / "token"
        token_file.write_text(FEDERATED_TOKEN)
        paths = {"CLIENT_CERTIFICATE_PATH": certificate, "FEDERATED_TOKEN_FILE": token_file}
        tarn.env[f"AZURE_{proof}"] = str(paths.get(proof, CLIENT_SECRET))
        assert tarn.value(*stage, WRITE, "SELECT $1 FROM @s/a.csv") == "hello"
        assert bucket.get("out.csv") == b"written\n"
        assert entra.requests == 1

    def test_a_wrong_secret_is_named_and_an_outage_is_waited_out(self, tarn, entra, stage):
        tarn.env["AZURE_CLIENT_SECRET"] = "hunter2"
        entra.outages = 2
        message = tarn.error(*stage, READ)
        assert "credentials are wrong" in message and "invalid_client" in message and "hunter2" not in message
        assert entra.requests == 3

    def test_a_managed_identity_needs_the_flag(self, tarn, entra, stage):
        assert "--instance-credentials" in tarn.error(*stage, READ)
        assert entra.requests == 0
        result = tarn.run("sql", "--instance-credentials", "-q", "; ".join([*stage, READ]))
        assert "hello" in result.stdout, result.stderr

    @pytest.mark.parametrize("seconds", [60, 604800])
    def test_a_service_principal_signs_with_a_delegation_key(self, tarn, stage, certificate, seconds):
        tarn.env["AZURE_CLIENT_SECRET"] = CLIENT_SECRET
        link = tarn.value(*stage, f"SELECT GET_PRESIGNED_URL(@s, 'a.csv', {seconds})")
        fields = {name: values[0] for name, values in parse_qs(urlsplit(link).query).items()}
        assert fields["skoid"] == CLIENT_ID and fields["se"] <= fields["ske"]
        assert datetime.fromisoformat(fields["ske"]) - datetime.fromisoformat(fields["skt"]) <= timedelta(days=7)
        assert urlopen(link, context=ssl.create_default_context(cafile=certificate)).read() == b"hello\n"

    def test_a_token_is_not_sent_in_clear(self, tarn, entra, azure, stage):
        tarn.env["AZURE_CLIENT_SECRET"] = CLIENT_SECRET
        log_in(tarn, azure, "")
        assert "https" in tarn.error(*stage, READ)
        assert entra.requests == 0

    def test_an_unknown_certificate_is_refused(self, tarn, secure, stage):
        tarn.env |= secure.env
        del tarn.env["SSL_CERT_FILE"]
        assert "certificate" in tarn.error(*stage, READ)
