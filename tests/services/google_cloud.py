"""GCS and Pub/Sub, from the Go program in tests/services/google. See tests/clouds/conftest.py."""

import json
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime
from urllib.parse import quote

import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.clients.support import literal
from tests.services.process import dev, free_port, running

ACCOUNT = "tarn@tarn.iam.gserviceaccount.com"
PEM = serialization.Encoding.PEM


def write_key_file(path):
    """A new service account's key, as Google's console gives it. Returns the public key."""
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    secret = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    fields = {"type": "service_account", "client_email": ACCOUNT, "private_key_id": "1", "private_key": secret.decode()}
    # The SDK signs its own tokens. Were it to ask for one, that would not be of Google.
    path.write_text(json.dumps(fields | {"token_uri": "http://127.0.0.1:1/"}))
    return key.public_key().public_bytes(PEM, serialization.PublicFormat.SubjectPublicKeyInfo)


class Control:
    """The emulators' port that asks for no login."""

    def __init__(self, port):
        self.port = port

    def __call__(self, method, path, **arguments):
        with requests.Session() as session:
            session.trust_env = False
            reply = session.request(method, f"http://127.0.0.1:{self.port}/{path}", **arguments)
        reply.raise_for_status()
        return reply


class Bucket:
    def __init__(self, control, name):
        self.control, self.name, self.url = control, name, f"gcs://{name}/"
        control("POST", "storage/v1/b", json={"name": name})

    def _path(self, key):
        return f"storage/v1/b/{self.name}/o/{quote(key, safe='')}"

    def put(self, key, content, **parameters):
        parameters |= {"uploadType": "media", "name": key}
        self.control("POST", f"upload/storage/v1/b/{self.name}/o", params=parameters, data=content)

    def get(self, key):
        return self.control("GET", self._path(key), params={"alt": "media"}).content

    def delete(self, key):
        self.control("DELETE", self._path(key))

    def keys(self):
        return [item["name"] for item in self.control("GET", f"storage/v1/b/{self.name}/o").json().get("items", [])]

    def resource(self, key):
        """The object's description. Once it is gone, only its name is known."""
        try:
            return self.control("GET", self._path(key)).json()
        except requests.HTTPError:
            return {"kind": "storage#object", "bucket": self.name, "name": key, "generation": "1"}

    def kms_key(self, key):
        return self.control("GET", "kms-key", params={"name": key}).text


class Queue:
    def __init__(self, control, name):
        self.control, self.path, self.subscription = control, f"queues/{name}", f"projects/tarn/subscriptions/{name}"
        control("PUT", self.path)

    def integration(self, name):
        return (
            f"CREATE NOTIFICATION INTEGRATION {name} TYPE = QUEUE ENABLED = TRUE NOTIFICATION_PROVIDER = GCP_PUBSUB "
            f"GCP_PUBSUB_SUBSCRIPTION_NAME = '{self.subscription}'"
        )

    def announce(self, bucket, key, deleted=False):
        resource = bucket.resource(key)
        attributes = {
            "notificationConfig": f"projects/_/buckets/{bucket.name}/notificationConfigs/1",
            "eventType": "OBJECT_DELETE" if deleted else "OBJECT_FINALIZE",
            "payloadFormat": "JSON_API_V1",
            "bucketId": bucket.name,
            "objectId": key,
            "objectGeneration": resource["generation"],
            "eventTime": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        }
        self.send(json.dumps(resource), attributes)

    def send(self, text, attributes=None):
        self.control("POST", self.path, json={"data": text, "attributes": attributes})

    def is_empty(self):
        return self.control("GET", f"{self.path}/is-empty").json()


class Google:
    def __init__(self, key_file):
        self.key_file = key_file
        self.storage_port, self.pubsub_port, self.control = free_port(), free_port(), Control(free_port())
        self.env = self.env_via(self.storage_port)

    def env_via(self, port):
        return {
            "GOOGLE_APPLICATION_CREDENTIALS": str(self.key_file),
            "CLOUD_STORAGE_EMULATOR_ENDPOINT": f"http://127.0.0.1:{port}",
            "PUBSUB_EMULATOR_HOST": f"127.0.0.1:{self.pubsub_port}",
        }

    def storage_integration(self, name, *urls):
        return (
            f"CREATE STORAGE INTEGRATION {name} TYPE = EXTERNAL_STAGE STORAGE_PROVIDER = 'GCS' ENABLED = TRUE "
            f"STORAGE_ALLOWED_LOCATIONS = ({', '.join(map(literal, urls))})"
        )

    def new_bucket(self, public=False):
        return Bucket(self.control, f"{'public' if public else 'private'}-{uuid.uuid4().hex[:12]}")

    def new_queue(self):
        return Queue(self.control, f"events-{uuid.uuid4().hex[:12]}")


@contextmanager
def start(folder):
    command = dev("service", "google")
    google = Google(folder / "key.json")
    public_key = folder / "public.pem"
    public_key.write_bytes(write_key_file(google.key_file))
    ports = {"storage": google.storage_port, "pubsub": google.pubsub_port, "control": google.control.port}
    command += [f"-public-key={public_key}", *(f"-{name}-port={port}" for name, port in ports.items())]
    with running(command, list(ports.values()), folder / "emulators.log", {}):
        yield google
