"""S3 through `tarn sql`: on MinIO, with boto3 as the other client, and then on servers that answer as told."""

import base64
import gzip
import hashlib
import json
import socket
import ssl
import subprocess
import urllib.error
import urllib.request
from contextlib import ExitStack, suppress

import pytest

from tests.clients.support import literal, tuples
from tests.services.aws_cloud import KMS_KEY, ROLE_ARN, client
from tests.services.aws_stand_in import ETAG, Reply, StandIn, listing, refusal, session

WRONG = "the credentials are wrong or have expired"
NAMES = ["100%", "a b", "a#b?c", "a%2Fb", "a&b=<c>", "a+b", "d=1/it's", "déjà vu/日本", "tab\there", "x\x01y"]
AS_CSV = "FILE_FORMAT = (TYPE = CSV COMPRESSION = NONE) SINGLE = TRUE"
LARGE = b"".join(b"%099d\n" % n for n in range(90_000))  # more than one part


def stage(url, options=""):
    return f"CREATE STAGE s URL = '{url}' {options}"


def keys(key_id, secret_key, token=None):
    return (
        f"CREDENTIALS = (AWS_KEY_ID = {literal(key_id)} AWS_SECRET_KEY = '{secret_key}'"
        + (f" AWS_TOKEN = '{token}'" if token else "")
        + ")"
    )


def integrated(options="", url="s3://lake/", provider="S3"):
    """Stage `s`, which uses the server's identity."""
    return [
        f"CREATE STORAGE INTEGRATION i TYPE = EXTERNAL_STAGE STORAGE_PROVIDER = '{provider}' ENABLED = TRUE "
        f"STORAGE_ALLOWED_LOCATIONS = ('*') {options}",
        stage(url, "STORAGE_INTEGRATION = i"),
    ]


def unload(name, query="SELECT 1"):
    return f"COPY INTO {literal(f'@s/{name}')} FROM ({query}) {AS_CSV} MAX_FILE_SIZE = 100000000"


def download(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
        return reply.read()


class TestOnMinio:
    @pytest.fixture
    def bucket(self, aws, tarn):
        tarn.env |= aws.env
        bucket = aws.new_bucket()
        bucket.put("a.csv", b"7\n")
        return bucket

    @pytest.fixture
    def own(self, aws, bucket):
        return stage(bucket.url, keys(aws.key_id, aws.secret_key))

    @staticmethod
    def temporary_keys(aws, **options):
        given = client("sts", aws.endpoint).assume_role(RoleArn=ROLE_ARN, RoleSessionName="test", **options)
        return [given["Credentials"][name] for name in ("AccessKeyId", "SecretAccessKey", "SessionToken")]

    def test_each_kind_of_credentials(self, aws, tarn, bucket, own):
        for statements in (
            [own],
            [stage(bucket.url, keys(*self.temporary_keys(aws)))],
            [stage(bucket.url, f"CREDENTIALS = (AWS_ROLE = '{ROLE_ARN}')")],
            [aws.storage_integration("i", bucket.url), stage(bucket.url, "STORAGE_INTEGRATION = i")],
            integrated(url=bucket.url),
        ):
            assert tarn.value(*statements, "SELECT $1 FROM @s") == "7"

    def test_a_stages_endpoint_wins(self, aws, tarn, bucket):
        options = f"ENDPOINT = '{aws.endpoint}' {keys(aws.key_id, aws.secret_key)}"
        with StandIn(lambda _: listing()) as other:
            tarn.env |= {"AWS_ENDPOINT_URL": other.url}
            assert tarn.value(stage(f"s3compat://{bucket.name}/", options), "SELECT $1 FROM @s") == "7"
        assert other.requests == []

    @pytest.mark.parametrize("statement", ["LIST @s", "COPY INTO t FROM @s FILES = ('a.csv')", unload("b.csv")])
    def test_refusals_are_named(self, aws, tarn, bucket, statement):
        key_id, secret_key, _ = self.temporary_keys(aws)
        elsewhere = {"Effect": "Allow", "Action": ["s3:*"], "Resource": ["arn:aws:s3:::elsewhere/*"]}
        weak = self.temporary_keys(aws, Policy=json.dumps({"Version": "2012-10-17", "Statement": [elsewhere]}))
        for url, credentials, words in (
            (bucket.url, ["nobody", aws.secret_key], [WRONG, "InvalidAccessKeyId"]),
            (bucket.url, [aws.key_id, "mistyped-secret"], [WRONG, "SignatureDoesNotMatch"]),
            (bucket.url, [key_id, secret_key, "mistyped-token"], [WRONG]),
            (bucket.url, weak, ["access is denied"]),
            ("s3://no-such-bucket/", [aws.key_id, aws.secret_key], ["does not exist", "NoSuchBucket"]),
        ):
            error = tarn.error(stage(url, keys(*credentials)), "CREATE TABLE t (a INT)", statement)
            assert all(word in error for word in words), error
            assert not any(secret in error for secret in credentials[1:])

    def test_only_a_public_bucket_is_open_without_credentials(self, aws, tarn, bucket):
        assert "access is denied" in tarn.error(stage(bucket.url), "LIST @s")
        resources = [f"arn:aws:s3:::{bucket.name}{end}" for end in ("", "/*")]
        rule = {"Effect": "Allow", "Principal": "*", "Action": ["s3:GetObject", "s3:ListBucket"], "Resource": resources}
        aws.s3.put_bucket_policy(Bucket=bucket.name, Policy=json.dumps({"Version": "2012-10-17", "Statement": [rule]}))
        assert tarn.value(stage(bucket.url), "SELECT $1 FROM @s") == "7"

    def test_awkward_names_both_ways(self, tarn, bucket, own):
        for name in NAMES:
            bucket.put(f"in/{name}", b"1\n")
        unloads = [unload(f"out/{name}") for name in NAMES]
        rows = tarn.rows(own, *unloads, "SELECT METADATA$FILENAME, $1 FROM @s/in/")
        assert sorted(rows) == [(f"in/{name}", "1") for name in NAMES]
        assert [key for key in bucket.keys() if key.startswith("out/")] == [f"out/{name}" for name in NAMES]  # noqa: SIM118

    def test_list_gives_the_md5(self, tarn, bucket, own):
        assert tarn.rows(own, "LIST @s")[0][:3] == (f"{bucket.url}a.csv", 2, hashlib.md5(b"7\n").hexdigest())

    def test_content_encoding_is_not_undone(self, aws, tarn, bucket, own):
        aws.s3.put_object(Bucket=bucket.name, Key="b.csv.gz", Body=gzip.compress(b"8\n"), ContentEncoding="gzip")
        assert tarn.value(own, "SELECT $1 FROM @s/b") == "8"

    def test_a_large_file_is_written_in_parts(self, aws, tarn, bucket, own):
        bucket.put("in", LARGE)
        tarn.sql(f"{own} ENCRYPTION = (TYPE = 'AWS_SSE_S3')", unload("out", "SELECT $1 FROM @s/in ORDER BY 1"))
        assert bucket.get("out") == LARGE
        stored = aws.s3.head_object(Bucket=bucket.name, Key="out")
        assert (stored["ETag"][-3:], stored["ServerSideEncryption"]) == ('-2"', "AES256")

    @pytest.mark.parametrize(
        ("encryption", "expected"),
        [("'NONE'", None), ("'AWS_SSE_S3'", "AES256"), (f"'AWS_SSE_KMS' KMS_KEY_ID = '{KMS_KEY}'", "aws:kms")],
    )
    def test_encryption(self, aws, tarn, bucket, own, encryption, expected):
        assert tarn.value(f"{own} ENCRYPTION = (TYPE = {encryption})", unload("b"), "SELECT $1 FROM @s/b") == "1"
        stored = aws.s3.head_object(Bucket=bucket.name, Key="b")
        assert stored.get("ServerSideEncryption") == expected
        assert stored.get("SSEKMSKeyId", "").endswith(KMS_KEY) == (expected == "aws:kms")

    def test_a_presigned_url_needs_no_login(self, aws, tarn, bucket, own):
        for name in NAMES:
            bucket.put(name, name.encode())
        query = "SELECT " + ", ".join(f"GET_PRESIGNED_URL(@s, {literal(name)}, 120)" for name in NAMES)
        for statements in ([own], integrated(f"STORAGE_AWS_ROLE_ARN = '{ROLE_ARN}'", bucket.url)):
            [urls] = tarn.rows(*statements, query)
            assert [download(url).decode() for url in urls] == NAMES
            assert all("X-Amz-Expires=120&" in url and aws.secret_key not in url for url in urls)
        with pytest.raises(urllib.error.HTTPError, match="403"):
            download(urls[0].partition("?")[0])


def assert_well_signed(requests):
    assert [request.target for request in requests if request.signer and not request.is_signed_with("hush")] == []


@pytest.fixture
def s3(tarn):
    with StandIn(lambda _: listing()) as server:
        tarn.env |= {"AWS_ENDPOINT_URL": server.url}
        yield server
    assert_well_signed(server.requests)


@pytest.fixture
def sts(tarn, s3):
    with StandIn(lambda request: session(request, request.form["RoleArn"].rpartition("/")[2])) as server:
        tarn.env |= {"AWS_ENDPOINT_URL_STS": server.url}
        yield server
    assert_well_signed(server.requests)


@pytest.fixture
def localhost(tarn, s3):
    """`s3` by name. curl takes any name under localhost for loopback, without asking DNS."""
    host = f"localhost:{s3.server_port}"
    tarn.env |= {"AWS_ENDPOINT_URL": f"http://{host}"}
    with ExitStack() as stack:
        with suppress(OSError):  # it tries ::1 too, where nobody else is to answer
            stack.enter_context(socket.socket(socket.AF_INET6)).bind(("::1", s3.server_port))
        yield host


class TestIdentity:
    SERVER = {"AWS_ACCESS_KEY_ID": "server", "AWS_SECRET_ACCESS_KEY": "hush"}
    ROLE = f"STORAGE_AWS_ROLE_ARN = '{ROLE_ARN}' STORAGE_AWS_EXTERNAL_ID = 'a+b=c'"

    @staticmethod
    def write_files(tarn, config="", credentials=""):
        (tarn.home / ".aws").mkdir()
        (tarn.home / ".aws/config").write_text(config)
        (tarn.home / ".aws/credentials").write_text(credentials)

    def test_the_role_and_its_external_id_reach_sts_once(self, tarn, s3, sts):
        tarn.env |= self.SERVER
        tarn.sql(*integrated(self.ROLE), "LIST @s", "LIST @s")
        [asked] = sts.requests
        assert (asked.form["RoleArn"], asked.form["ExternalId"], asked.signer[0]) == (ROLE_ARN, "a+b=c", "server")
        used = [(request.signer[0], request.headers["X-Amz-Security-Token"]) for request in s3.requests]
        assert used == [("tarn", "token-of-tarn")] * 2

    def test_a_session_at_its_end_is_replaced(self, tarn, s3, sts):
        tarn.env |= self.SERVER
        sts.answer = lambda request: session(request, f"key{len(sts.requests)}", 0 if len(sts.requests) == 1 else 3600)
        tarn.sql(*integrated(self.ROLE), "LIST @s", "LIST @s", "LIST @s")
        assert [request.signer[0] for request in s3.requests] == ["key1", "key2", "key2"]

    @pytest.mark.parametrize(
        ("reply", "words"),
        [
            (refusal(403, "AccessDenied"), "access is denied"),
            (refusal(403, "InvalidClientTokenId"), WRONG),
            (Reply("<AssumeRoleResponse/>"), "holds no credentials"),
        ],
    )
    def test_without_the_role_nothing_is_sent(self, tarn, s3, sts, reply, words):
        tarn.env |= self.SERVER
        sts.answer = lambda _: reply
        error = tarn.error(*integrated(self.ROLE), "LIST @s", storage_timeout=1)
        assert words in error and f"assume the role {ROLE_ARN}" in error
        assert s3.requests == []

    def test_a_profile_with_keys_and_a_region(self, tarn, s3):
        credentials = "[work]\naws_access_key_id = filed\naws_secret_access_key = hush\n"
        self.write_files(tarn, "[profile work]\nregion = eu-north-1\n", credentials)
        tarn.env |= {"AWS_PROFILE": "work"}
        tarn.sql(*integrated(), "LIST @s")
        assert [request.signer for request in s3.requests] == [("filed", "eu-north-1")]

    def test_a_profile_that_takes_a_role_with_keys_from_a_process(self, tarn, s3, sts):
        (tarn.home / "keys").write_text(json.dumps({"Version": 1, "AccessKeyId": "run", "SecretAccessKey": "hush"}))
        config = f"[default]\nrole_arn = {ROLE_ARN}\nsource_profile = base\n"
        self.write_files(tarn, f"{config}[profile base]\ncredential_process = cat {tarn.home}/keys\n")
        tarn.sql(*integrated(), "LIST @s")
        assert [request.signer[0] for request in sts.requests + s3.requests] == ["run", "tarn"]

    def test_web_identity(self, tarn, s3, sts):
        (tarn.home / "token").write_text("from.the.cluster\n")
        tarn.env |= {"AWS_WEB_IDENTITY_TOKEN_FILE": str(tarn.home / "token"), "AWS_ROLE_ARN": ROLE_ARN}
        tarn.sql(*integrated(), "LIST @s")
        assert [(asked.form["WebIdentityToken"], asked.signer) for asked in sts.requests] == [
            ("from.the.cluster", None)
        ]
        assert s3.requests[0].signer[0] == "tarn"

    @pytest.mark.parametrize(
        ("variables", "words"),
        [
            ({}, "set AWS_ACCESS_KEY_ID"),
            ({"AWS_ACCESS_KEY_ID": "half"}, "set both"),
            ({"AWS_PROFILE": "absent"}, "no such profile"),
            ({"AWS_PROFILE": "loop"}, "leads to no credentials"),
        ],
    )
    def test_a_server_without_an_identity_says_so(self, tarn, s3, variables, words):
        self.write_files(tarn, f"[profile loop]\nrole_arn = {ROLE_ARN}\nsource_profile = loop\n")
        tarn.env |= variables
        error = tarn.error(*integrated(), "LIST @s")
        assert "the server has no credentials" in error and words in error
        assert s3.requests == []

    @pytest.mark.parametrize("is_container", [False, True])
    def test_a_metadata_service_is_asked_only_with_the_flag(self, tarn, s3, is_container):
        given = {
            "AccessKeyId": "machine",
            "SecretAccessKey": "hush",
            "Token": "t",
            "Expiration": "2099-01-01T00:00:00Z",
        }
        answer = json.dumps(given | {"Code": "Success"})
        with StandIn(lambda request: Reply(answer if request.target.endswith("/name") else "name")) as metadata:
            tarn.env |= {"AWS_EC2_METADATA_SERVICE_ENDPOINT": metadata.url, "AWS_EC2_METADATA_DISABLED": "false"}
            if is_container:
                tarn.env |= {"AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{metadata.url}/name"}
            assert "--instance-credentials" in tarn.error(*integrated(), "LIST @s")
            assert metadata.requests == []
            result = tarn.run("sql", "--instance-credentials", "-q", ";".join([*integrated(), "LIST @s"]))
        assert result.returncode == 0, result.stderr
        assert [request.signer[0] for request in s3.requests] == ["machine"]
        assert [request.target for request in metadata.requests if "placement" in request.target] == []
        assert (len(metadata.requests) == 1) == is_container


class TestProtocol:
    OWN = stage("s3://lake/", keys("id", "hush", "hush-token"))
    TOKENLESS = OWN.replace(" AWS_TOKEN = 'hush-token'", "")
    READ = "SELECT $1 FROM @s"

    @pytest.mark.parametrize(
        ("provider", "variables", "region"),
        [
            ("S3", {}, "us-east-1"),
            ("S3", {"AWS_DEFAULT_REGION": "eu-west-2"}, "eu-west-2"),
            ("S3", {"AWS_DEFAULT_REGION": "eu-west-2", "AWS_REGION": "eu-west-3"}, "eu-west-3"),
            ("S3GOV", {"AWS_REGION": "eu-west-3"}, "us-gov-west-1"),
            ("S3CHINA", {"AWS_REGION": "cn-northwest-1"}, "cn-northwest-1"),
        ],
    )
    def test_the_first_region(self, tarn, s3, provider, variables, region):
        tarn.env |= TestIdentity.SERVER | variables
        tarn.sql(*integrated("", f"{provider.lower()}://lake/", provider), "LIST @s")
        assert s3.requests[0].signer[1] == region

    @pytest.mark.parametrize(("status", "code"), [(301, "PermanentRedirect"), (400, "AuthorizationHeaderMalformed")])
    def test_the_buckets_true_region_is_found_and_kept(self, tarn, s3, status, code):
        def answer(request):
            if request.signer[1] == "ap-south-1":
                return Reply(headers=ETAG) if request.method == "PUT" else listing()
            is_told = status == 301 or request.method == "HEAD"
            return refusal(status, code, headers={"x-amz-bucket-region": "ap-south-1"} if is_told else {})

        s3.answer = answer
        tarn.sql(self.OWN, unload("a") + " OVERWRITE = TRUE", "LIST @s")
        assert [(sent.method, sent.signer[1], sent.body) for sent in s3.requests[-2:]] == [
            ("PUT", "ap-south-1", b"1\n"),
            ("GET", "ap-south-1", b""),
        ]
        assert "%2Fap-south-1%2F" in tarn.value(self.TOKENLESS, "SELECT GET_PRESIGNED_URL(@s, 'a')")

    def test_a_redirect_to_another_host_is_not_followed(self, tarn, s3):
        with StandIn(lambda _: listing()) as other:
            s3.answer = lambda _: refusal(307, "TemporaryRedirect", headers={"Location": other.url})
            assert "TemporaryRedirect" in tarn.error(self.OWN, "LIST @s")
        assert other.requests == []

    @pytest.mark.parametrize(
        ("forced", "host", "root"), [("", "localhost", "/lake/"), ("false", "lake.localhost", "/")]
    )
    def test_addressing_and_keys_with_empty_parts(self, tarn, s3, localhost, forced, host, root):
        names = ["/a", "a//b", "c/"]
        s3.answer = lambda request: listing(*names) if request.query else Reply("1\n", headers=ETAG)
        tarn.env |= {"AWS_S3_FORCE_PATH_STYLE": forced}
        rows = tarn.rows(self.OWN, "SELECT METADATA$FILENAME FROM @s")
        assert sorted(rows) == [(name,) for name in names]
        assert {request.headers["Host"] for request in s3.requests} == {f"{host}:{s3.server_port}"}
        assert sorted(request.target for request in s3.requests[1:]) == [root + name for name in names]

    def test_a_signed_url_with_the_bucket_in_the_host(self, tarn, s3, localhost):
        tarn.env |= {"AWS_S3_FORCE_PATH_STYLE": "false"}
        [urls] = tarn.rows(self.TOKENLESS, "SELECT GET_PRESIGNED_URL(@s, 'a b'), GET_PRESIGNED_URL(@s, 'a//b')")
        assert [url.partition("?")[0] for url in urls] == [
            f"http://lake.{localhost}/{key}" for key in ("a%20b", "a//b")
        ]

    def test_an_upload_is_plain_and_has_its_md5(self, tarn, s3):
        tarn.env |= TestIdentity.SERVER
        s3.answer = lambda request: Reply(headers=ETAG) if request.method == "PUT" else listing()
        tarn.sql(*integrated("STORAGE_AWS_OBJECT_ACL = 'bucket-owner-full-control'"), unload("a") + " OVERWRITE = TRUE")
        [put] = [request for request in s3.requests if request.method == "PUT"]
        assert (put.body, put.headers["x-amz-acl"]) == (b"1\n", "bucket-owner-full-control")
        assert base64.b64decode(put.headers["Content-MD5"]) == hashlib.md5(b"1\n").digest()
        assert [name for name in put.headers if any(w in name.lower() for w in ("checksum", "trailer", "encod"))] == []

    @pytest.mark.parametrize(
        "spoilt",
        [
            Reply(""),
            Reply("<html>Welcome</html>"),
            Reply(listing("a").body[:-25]),
            listing("a", more="<IsTruncated>true</IsTruncated>"),
            listing("a", more="<KeyCount>2</KeyCount>"),
            refusal(200, "InternalError"),
        ],
    )
    def test_a_spoilt_listing_is_asked_for_again(self, tarn, s3, spoilt):
        s3.answer = lambda _: spoilt if len(s3.requests) == 1 else listing("a", "b")
        assert [row[0] for row in tarn.rows(self.OWN, "LIST @s")] == ["s3://lake/a", "s3://lake/b"]

    @pytest.mark.parametrize(
        "spoilt",
        [
            Reply("9", 206, ETAG | {"Content-Range": "bytes 0-1/2"}),
            Reply("9\n", 206, ETAG | {"Content-Range": "bytes 2-3/4"}),
            Reply("9\n9\n", 200, ETAG),
            Reply("9\n", 200),
            Reply("9\n", 500, ETAG),
        ],
    )
    def test_other_bytes_are_never_taken(self, tarn, s3, spoilt):
        replies = iter([listing("a"), spoilt, Reply("1\n", 206, ETAG | {"Content-Range": "bytes 0-1/2"})])
        s3.answer = lambda _: next(replies)
        assert tuples(tarn.sql(self.OWN, self.READ)[-1]) == [("1",)]
        assert s3.requests[-1].headers["If-Match"] == ETAG["ETag"]

    def test_a_completion_that_fails_after_its_200_is_repeated(self, tarn, s3):
        done = Reply("<CompleteMultipartUploadResult><ETag>v1</ETag></CompleteMultipartUploadResult>")
        endings = [refusal(200, "InternalError"), Reply(" "), done]

        def answer(request):
            if request.method == "POST":
                return endings.pop(0) if "uploadId" in request.query else Reply("<R><UploadId>u</UploadId></R>")
            return Reply(headers=ETAG) if request.method == "PUT" else listing()

        s3.answer = answer
        tarn.sql(self.OWN, unload("a", "SELECT REPEAT('x', 9000000)") + " OVERWRITE = TRUE")
        assert endings == []
        assert [request.query["partNumber"] for request in s3.requests if request.method == "PUT"] == ["1", "2"]

    def test_a_server_that_ignores_if_match_is_caught(self, tarn, s3):
        s3.answer = lambda request: listing("a") if request.query else Reply("9\n", headers={"ETag": '"v2"'})
        assert "overwritten" in tarn.error(self.OWN, self.READ)

    def test_a_secret_that_the_service_repeats_is_left_out(self, tarn, s3):
        s3.answer = lambda request: refusal(400, "InvalidToken", f"Bad: {request.headers['X-Amz-Security-Token']}")
        error = tarn.error(self.OWN, "LIST @s")
        assert "InvalidToken: Bad: ***" in error and "hush" not in error

    def test_a_key_cannot_add_a_header(self, tarn, s3):
        tarn.env |= TestIdentity.SERVER | {"AWS_ACCESS_KEY_ID": "id\r\nX-Mine: 1"}
        assert "control character" in tarn.error(*integrated(), "LIST @s")
        assert s3.requests == []

    def test_tls_trusts_only_the_chosen_authorities(self, tarn, tmp_path):
        key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
        request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        with StandIn(lambda _: listing("a"), tls) as server:
            plain = tarn.env = tarn.env | {"AWS_ENDPOINT_URL": server.url}
            assert "AWS_CA_BUNDLE" in tarn.error(self.OWN, "LIST @s")
            assert server.requests == []
            for variable in ("AWS_CA_BUNDLE", "SSL_CERT_FILE"):
                tarn.env = plain | {variable: str(certificate)}
                assert len(tarn.rows(self.OWN, "LIST @s")) == 1
