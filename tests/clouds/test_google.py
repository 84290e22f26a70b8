"""What is particular to GCS: logins, endpoints, resumable uploads and signed links."""

import base64
import gzip
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding

from tests.clients.support import literal
from tests.services.google_cloud import ACCOUNT, write_key_file
from tests.services.proxy import Fault, Proxy

KEY_FILE = "GOOGLE_APPLICATION_CREDENTIALS"
READ = "SELECT $1 FROM @s"
PLAIN = "FILE_FORMAT = (TYPE = CSV COMPRESSION = NONE) SINGLE = TRUE MAX_FILE_SIZE = 100000000"
AWKWARD = ["100%25 a+b.csv", "a#b?c&d=e;f.csv", "déjà vu/日本.csv", "tab\there.csv"]


class TokenRequest(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()))
        status, reply = self.server.answer
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def tokens(google):
    """Stands in for the OAuth service and the metadata server, and gives a token that the emulator accepts."""
    key = serialization.load_pem_private_key(json.loads(google.key_file.read_text())["private_key"].encode(), None)
    signature = base64.urlsafe_b64encode(key.sign(b"token", padding.PKCS1v15(), hashes.SHA256())).decode().rstrip("=")
    reply = {"access_token": f"token.{signature}", "token_type": "Bearer", "expires_in": 3600}
    with HTTPServer(("127.0.0.1", 0), TokenRequest) as server:
        server.host, server.requests = f"127.0.0.1:{server.server_port}", []
        server.answer = (200, reply | {"issued_token_type": "urn:ietf:params:oauth:token-type:access_token"})
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def tarn(tarn, google, tokens):
    tarn.env |= google.env | {"GCE_METADATA_ROOT": tokens.host, "http_proxy": "", "all_proxy": "", "ALL_PROXY": ""}
    return tarn


@pytest.fixture
def bucket(google):
    return google.new_bucket()


@pytest.fixture
def stage(google, bucket):
    """Gives the statements that make it."""
    return lambda options="", url=bucket.url: [
        google.storage_integration("i", url),
        f"CREATE STAGE s URL = '{url}' STORAGE_INTEGRATION = i {options}",
    ]


@pytest.fixture
def own_endpoint(google):
    return f"ENDPOINT = 'http://127.0.0.1:{google.storage_port}'"


def write_gcloud_login(tarn, tokens):
    del tarn.env[KEY_FILE]
    file = tarn.home / ".config/gcloud/application_default_credentials.json"
    file.parent.mkdir(parents=True)
    login = {"type": "authorized_user", "client_id": "id", "client_secret": "hush1", "refresh_token": "hush2"}
    file.write_text(json.dumps(login | {"token_uri": f"http://{tokens.host}/token"}))


def test_a_service_account_needs_no_token_service(tarn, bucket, stage, tokens):
    bucket.put("a.csv", b"one\n")
    assert tarn.value(*stage(), READ) == "one"
    assert tokens.requests == []


def test_a_login_of_gcloud_is_refreshed(tarn, bucket, stage, tokens, own_endpoint):
    bucket.put("a.csv", b"one\n")
    write_gcloud_login(tarn, tokens)
    assert "access is denied" in tarn.error(*stage(), READ)  # an emulator is not shown it
    assert tarn.value(*stage(own_endpoint), READ) == "one"
    [(_, form)] = tokens.requests
    assert parse_qs(form)["refresh_token"] == ["hush2"]


def test_a_revoked_login_is_named(tarn, stage, tokens, own_endpoint):
    write_gcloud_login(tarn, tokens)
    tokens.answer = (400, {"error": "invalid_grant", "error_description": "Token has been expired or revoked."})
    error = tarn.error(*stage(own_endpoint), "LIST @s")
    assert "the credentials are wrong" in error and "invalid_grant" in error and "hush" not in error


def test_the_metadata_server_is_asked_only_with_the_flag(tarn, bucket, stage, tokens, own_endpoint):
    bucket.put("a.csv", b"one\n")
    del tarn.env[KEY_FILE]
    assert "access is denied" in tarn.error(*stage(own_endpoint), READ)
    assert tokens.requests == []
    result = tarn.run("sql", "--instance-credentials", "--format", "csv", "-q", ";".join([*stage(own_endpoint), READ]))
    assert result.stdout.split()[-1:] == ["one"], result.stderr
    assert tokens.requests[-1][0].startswith("/computeMetadata/v1/instance/service-accounts/")


def test_federation_reads_a_file_but_no_url_without_the_flag(tarn, bucket, stage, tokens, tmp_path):
    bucket.put("a.csv", b"one\n")
    (tmp_path / "subject").write_text("from-elsewhere")
    tarn.env[KEY_FILE] = str(tmp_path / "federation.json")
    account = {"type": "external_account", "audience": "a", "subject_token_type": "t"}
    account["token_url"] = f"http://{tokens.host}/exchange"

    def use(source):
        (tmp_path / "federation.json").write_text(json.dumps(account | {"credential_source": source}))

    use({"url": f"http://{tokens.host}/subject"})
    assert "--instance-credentials" in tarn.error(*stage(), READ)
    assert tokens.requests == []
    use({"file": str(tmp_path / "subject")})
    assert tarn.value(*stage(), READ) == "one"
    assert parse_qs(tokens.requests[0][1])["subject_token"] == ["from-elsewhere"]


def test_a_bad_key_file_is_named(tarn, stage, tmp_path):
    file = tmp_path / "other.json"
    tarn.env[KEY_FILE] = str(file)
    assert f"cannot read the credentials file {file}" in tarn.error(*stage(), "LIST @s")
    write_key_file(file)
    assert "the credentials are wrong" in tarn.error(*stage(), "LIST @s")
    key = json.loads(file.read_text())
    for text in (json.dumps(key | {"private_key": "hush"}), '{"private_key": "hush', '{"type": ["hush"]}'):
        file.write_text(text)
        error = tarn.error(*stage(), "LIST @s")
        assert "the credentials are wrong" in error and "hush" not in error


def test_a_stage_without_an_integration_is_anonymous(tarn, google, bucket):
    public = google.new_bucket(public=True)
    public.put("a.csv", b"one\n")
    assert tarn.value(f"CREATE STAGE s URL = '{public.url}'", READ) == "one"
    assert "access is denied" in tarn.error(f"CREATE STAGE s URL = '{bucket.url}'", READ)


@pytest.mark.parametrize("statement", ["LIST @s", f"COPY INTO @s/a.csv FROM (SELECT 1) {PLAIN} OVERWRITE = TRUE"])
def test_a_missing_bucket_is_named(tarn, stage, statement):
    assert "does not exist" in tarn.error(*stage(url="gcs://missing/"), statement)


def test_the_endpoint_is_the_stages_or_else_either_variable(tarn, google, bucket, stage):
    bucket.put("a.csv", b"one\n")
    with Proxy(google.storage_port) as first, Proxy(google.storage_port) as second:
        tarn.env |= {"CLOUD_STORAGE_EMULATOR_ENDPOINT": "", "STORAGE_EMULATOR_HOST": f"127.0.0.1:{first.port}"}
        assert tarn.value(*stage(f"ENDPOINT = 'http://127.0.0.1:{second.port}'"), READ) == "one"
        assert second.requests and not first.requests
        assert tarn.value(*stage(), READ) == "one"
        assert first.requests


def test_a_proxy_is_used_unless_the_host_is_exempt(tarn, google, bucket, stage):
    bucket.put("a.csv", b"one\n")
    with Proxy(google.storage_port) as proxy:
        tarn.env["http_proxy"] = f"http://127.0.0.1:{proxy.port}"
        assert tarn.value(*stage(), READ) == "one"
        assert not proxy.requests
        tarn.env |= {"no_proxy": "", "NO_PROXY": ""}
        assert tarn.value(*stage(), READ) == "one"
        assert proxy.requests


def test_awkward_names_come_and_go(tarn, bucket, stage):
    names = sorted([*AWKWARD, "two//slashes.csv"])
    for name in names:
        bucket.put(name, name.encode())
    assert [row[:3] for row in tarn.rows(*stage(), "LIST @s")] == [
        (bucket.url + name, len(name.encode()), hashlib.md5(name.encode()).hexdigest()) for name in names
    ]
    assert tarn.rows(*stage(), "SELECT METADATA$FILENAME, $1 FROM @s ORDER BY 1") == [(name, name) for name in names]
    unloads = [f"COPY INTO {literal(f'@s/out/{name}')} FROM (SELECT 7) {PLAIN}" for name in AWKWARD]
    tarn.sql(*stage(), *unloads)
    assert [bucket.get(f"out/{name}") for name in AWKWARD] == [b"7\n"] * len(AWKWARD)


def test_an_object_with_gzip_encoding_is_read_as_stored(tarn, bucket, stage):
    bucket.put("a.csv.gz", gzip.compress(b"one\n" * 1000), contentEncoding="gzip")
    assert tarn.rows(*stage(), "SELECT COUNT(*), MIN($1) FROM @s") == [(1000, "one")]


def test_a_large_unload_outlasts_lost_parts_and_answers(tarn, google, bucket, stage):
    text = "".join(f"{n:099}\n" for n in range(180_000)).encode()
    bucket.put("in/a.csv", text)
    faults = iter([Fault.LOST_ANSWER, None, Fault.RESET, None, Fault.LOST_ANSWER])
    with Proxy(google.storage_port) as proxy:
        proxy.choose_fault = lambda request: next(faults, None) if request.method == "PUT" else None
        tarn.env |= google.env_via(proxy.port)
        encrypted = stage("ENCRYPTION = (TYPE = 'GCS_SSE_KMS' KMS_KEY_ID = 'for-parts')")
        tarn.sql(*encrypted, f"COPY INTO @s/large.csv FROM (SELECT $1 FROM @s/in/ ORDER BY 1) {PLAIN}")
    assert list(faults) == []
    assert hashlib.md5(bucket.get("large.csv")).digest() == hashlib.md5(text).digest()
    assert bucket.kms_key("large.csv") == "for-parts"


def test_a_kms_key_is_passed_on(tarn, bucket, stage):
    key = "projects/p/locations/eu/keyRings/r/cryptoKeys/k"
    encrypted = stage(f"ENCRYPTION = (TYPE = 'GCS_SSE_KMS' KMS_KEY_ID = '{key}')")
    tarn.sql(*encrypted, f"COPY INTO @s/secret.csv FROM (SELECT 1) {PLAIN}")
    assert bucket.kms_key("secret.csv") == key


def test_a_presigned_url_works_without_a_login(tarn, bucket, stage):
    for name in AWKWARD:
        bucket.put(name, name.encode())
    links = ", ".join(f"GET_PRESIGNED_URL(@s, {literal(name)}, 600) AS u{i}" for i, name in enumerate(AWKWARD))
    [urls] = tarn.rows(*stage(), f"SELECT {links}")
    assert [requests.get(url).content.decode() for url in urls] == AWKWARD
    query = parse_qs(urlsplit(urls[0]).query)
    assert query["X-Goog-Expires"] == ["600"] and query["X-Goog-Credential"][0].startswith(f"{ACCOUNT}/")
    assert requests.get(urls[0].replace("Expires=600", "Expires=601")).status_code == 403
