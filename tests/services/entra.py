"""Microsoft Entra ID's token endpoint for one application, and App Service's for a managed identity."""

import base64
import ipaddress
import json
import ssl
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.services.azure_cloud import TENANT

CLIENT_ID = "11111111-2222-3333-4444-555555555555"
CLIENT_SECRET = "client~Secret+91&d"
FEDERATED_TOKEN = "token.from.kubernetes"
IDENTITY_HEADER = "proof-of-being-on-this-machine"


def write_certificate(path):
    """Self-signed, for 127.0.0.1, with its key in the same file."""
    key = rsa.generate_private_key(65537, 2048)
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), now - day, now + day)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(private + certificate.public_bytes(pem))
    return path


def access_token():
    """Azurite checks its claims, and not its signature."""
    now = int(time.time())
    claims = {"aud": "https://storage.azure.com", "iss": f"https://sts.windows.net/{TENANT}/", "tid": TENANT}
    claims |= {"oid": CLIENT_ID, "iat": now - 60, "nbf": now - 60, "exp": now + 3600}
    parts = (json.dumps(part).encode() for part in ({"alg": "RS256", "typ": "JWT"}, claims, "unsigned"))
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(self.headers["X-IDENTITY-HEADER"] == IDENTITY_HEADER)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked = (self.path, form["client_id"], form["scope"])
        is_known = asked == (f"/{TENANT}/oauth2/v2.0/token", CLIENT_ID, "https://storage.azure.com/.default")
        self.answer(is_known and self.server.is_proof(form))

    def answer(self, is_granted):
        self.server.requests += 1
        if self.server.requests <= self.server.outages:
            status, reply = 503, {"error": "temporarily_unavailable"}
        elif is_granted:
            status, reply = 200, {"token_type": "Bearer", "expires_in": 3600, "access_token": access_token()}
        else:
            status, reply = 401, {"error": "invalid_client"}
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Entra(ThreadingHTTPServer):
    """It serves within a `with` block. The certificate is both its own and the application's."""

    def __init__(self, certificate):
        super().__init__(("127.0.0.1", 0), Handler)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self.server_address[1]}/"
        self.public_key = x509.load_pem_x509_certificate(certificate.read_bytes()).public_key()
        self.requests = 0
        self.outages = 0  # so many of the first requests fail

    def is_proof(self, form):
        if "client_secret" in form:
            return form["client_secret"] == CLIENT_SECRET
        if form["client_assertion"] == FEDERATED_TOKEN:
            return True
        signed, _, signature = form["client_assertion"].encode().rpartition(b".")
        try:
            self.public_key.verify(
                base64.urlsafe_b64decode(signature + b"=="), signed, padding.PKCS1v15(), hashes.SHA256()
            )
        except InvalidSignature:
            return False
        return True

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
