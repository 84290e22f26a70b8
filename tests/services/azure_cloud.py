"""Azure's blobs and queues, on Azurite."""

import base64
import json
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime

from azure.storage.blob import BlobServiceClient
from azure.storage.queue import QueueServiceClient

from tests.services.process import dev, free_port, running

ACCOUNT = "devstoreaccount1"
ACCOUNT_KEY = base64.b64encode(b"the key of the account that Tarn's tests use").decode()
TENANT = "a123b4c5-1234-123a-a12b-1a23b45678c9"


def unique_name():
    return f"t{uuid.uuid4().hex[:16]}"


class Container:
    def __init__(self, client):
        self.client = client
        self.name = client.container_name
        self.url = f"azure://{ACCOUNT}.blob.core.windows.net/{self.name}/"

    def put(self, key, content, **options):
        self.client.upload_blob(key, content, overwrite=True, **options)

    def get(self, key):
        return self.client.download_blob(key, decompress=False).readall()

    def delete(self, key):
        self.client.delete_blob(key)

    def keys(self):
        return sorted(blob.name for blob in self.client.list_blobs())


class Queue:
    def __init__(self, client):
        self.client = client
        self.url = f"https://{ACCOUNT}.queue.core.windows.net/{client.queue_name}"

    def integration(self, name):
        return (
            f"CREATE NOTIFICATION INTEGRATION {name} TYPE = QUEUE ENABLED = TRUE "
            f"NOTIFICATION_PROVIDER = AZURE_STORAGE_QUEUE AZURE_STORAGE_QUEUE_PRIMARY_URI = '{self.url}' "
            f"AZURE_TENANT_ID = '{TENANT}'"
        )

    def announce(self, bucket, key, deleted=False):
        """In Event Grid's schema, whose subject has the blob's name as it is."""
        event = {
            "topic": f"/subscriptions/s/resourceGroups/g/providers/Microsoft.Storage/storageAccounts/{ACCOUNT}",
            "subject": f"/blobServices/default/containers/{bucket.name}/blobs/{key}",
            "eventType": "Microsoft.Storage.BlobDeleted" if deleted else "Microsoft.Storage.BlobCreated",
            "eventTime": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f0Z"),
            "id": str(uuid.uuid4()),
            "data": {
                "api": "DeleteBlob" if deleted else "PutBlob",
                "blobType": "BlockBlob",
                "url": f"https://{ACCOUNT}.blob.core.windows.net/{bucket.name}/{key}",
            },
            "dataVersion": "",
            "metadataVersion": "1",
        }
        self.send(base64.b64encode(json.dumps(event).encode()).decode())

    def send(self, text):
        self.client.send_message(text)

    def is_empty(self):
        """A message that was received but not acknowledged still counts."""
        return self.client.get_queue_properties().approximate_message_count == 0


class Azure:
    def __init__(self, storage_port, queue_port, certificate):
        self.storage_port, self.queue_port = storage_port, queue_port
        self.scheme = "https" if certificate else "http"
        self.env = self.env_via(storage_port)
        text = self.env["AZURE_STORAGE_CONNECTION_STRING"]
        options = {"connection_verify": str(certificate)} if certificate else {}
        self.blobs = BlobServiceClient.from_connection_string(text, **options)
        self.queues = QueueServiceClient.from_connection_string(text, **options)

    def endpoint(self, port):
        return f"{self.scheme}://127.0.0.1:{port}/{ACCOUNT}"

    def env_via(self, port, login=f"AccountKey={ACCOUNT_KEY}"):
        endpoints = f"BlobEndpoint={self.endpoint(port)};QueueEndpoint={self.endpoint(self.queue_port)}"
        return {"AZURE_STORAGE_CONNECTION_STRING": f"AccountName={ACCOUNT};{endpoints};{login}"}

    def storage_integration(self, name, *urls):
        locations = ", ".join(f"'{url}'" for url in urls)
        return (
            f"CREATE STORAGE INTEGRATION {name} TYPE = EXTERNAL_STAGE STORAGE_PROVIDER = 'AZURE' ENABLED = TRUE "
            f"AZURE_TENANT_ID = '{TENANT}' STORAGE_ALLOWED_LOCATIONS = ({locations})"
        )

    def new_bucket(self, **options):
        return Container(self.blobs.create_container(unique_name(), **options))

    def new_queue(self):
        return Queue(self.queues.create_queue(unique_name()))


@contextmanager
def start(folder, certificate=None):
    """With a PEM file that holds a certificate and its key, it speaks HTTPS and also takes bearer tokens."""
    ports = {service: free_port() for service in ("blob", "queue", "table")}  # the last cannot be left out
    command = [*dev("service", "azurite"), "--disableTelemetry", "--skipApiVersionCheck", "--inMemoryPersistence"]
    for service, port in ports.items():
        command += [f"--{service}Host", "127.0.0.1", f"--{service}Port", str(port)]
    if certificate:
        command += ["--oauth", "basic", "--cert", str(certificate), "--key", str(certificate)]
    accounts = {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{ACCOUNT_KEY}"}
    with running(command, list(ports.values()), folder / "azurite.log", accounts):
        yield Azure(ports["blob"], ports["queue"], certificate)
