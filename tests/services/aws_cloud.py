"""AWS on loopback: MinIO for S3 and STS, and moto for SQS and SNS. tests/clouds/conftest.py says what any cloud offers.

This one also has:
  key_id, secret_key, endpoint   MinIO's, for CREDENTIALS and ENDPOINT
  s3                             boto3's client for it
  new_topic()                    an SNS topic: arn, announce(bucket, key, deleted=False), send(text), subscribers()
and a bucket has a `name`, and a queue an `arn`. A topic delivers, in SNS's envelope, to the queues that subscribe to
it: Tarn does that for AWS_SNS_TOPIC, and `queue.subscribe(topic)` does it for a test.
"""

import json
import os
import sys
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime
from urllib.parse import quote_plus

import boto3
from botocore.config import Config

from tests.services.minio import KEY_ID, SECRET_KEY, minio
from tests.services.process import dev, free_port, running

REGION = "us-east-1"
ROLE_ARN = "arn:aws:iam::123456789012:role/tarn"
KMS_KEY = "tarn-key"


def client(service, endpoint):
    config = Config(s3={"addressing_style": "path"}, request_checksum_calculation="when_required", proxies={})
    keys = {"aws_access_key_id": KEY_ID, "aws_secret_access_key": SECRET_KEY}
    return boto3.client(service, endpoint_url=endpoint, region_name=REGION, config=config, **keys)


def unique(kind):
    return f"{kind}-{uuid.uuid4().hex[:12]}"


def event(bucket, key, deleted):
    """As in the S3 user guide's "Event message structure"."""
    record = {
        "eventVersion": "2.1",
        "eventSource": "aws:s3",
        "awsRegion": REGION,
        "eventTime": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "eventName": "ObjectRemoved:Delete" if deleted else "ObjectCreated:Put",
        "s3": {
            "s3SchemaVersion": "1.0",
            "bucket": {"name": bucket.name, "arn": f"arn:aws:s3:::{bucket.name}"},
            "object": {"key": quote_plus(key, safe="/")},
        },
    }
    return json.dumps({"Records": [record]})


class Bucket:
    def __init__(self, s3):
        self._s3 = s3
        self.name = unique("bucket")
        self.url = f"s3://{self.name}/"
        s3.create_bucket(Bucket=self.name)

    def put(self, key, content):
        self._s3.put_object(Bucket=self.name, Key=key, Body=content)

    def get(self, key):
        return self._s3.get_object(Bucket=self.name, Key=key)["Body"].read()

    def delete(self, key):
        self._s3.delete_object(Bucket=self.name, Key=key)

    def keys(self):
        pages = self._s3.get_paginator("list_objects_v2").paginate(Bucket=self.name)
        return sorted(entry["Key"] for page in pages for entry in page.get("Contents", []))


class Queue:
    def __init__(self, sqs):
        self._sqs = sqs
        self._url = sqs.create_queue(QueueName=unique("queue"))["QueueUrl"]
        self.arn = self._attributes()["QueueArn"]

    def integration(self, name):
        return (
            f"CREATE NOTIFICATION INTEGRATION {name} TYPE = QUEUE ENABLED = TRUE "
            f"NOTIFICATION_PROVIDER = AWS_SQS AWS_SQS_ARN = '{self.arn}'"
        )

    def announce(self, bucket, key, deleted=False):
        self.send(event(bucket, key, deleted))

    def send(self, text):
        self._sqs.send_message(QueueUrl=self._url, MessageBody=text)

    def is_empty(self):
        """A message that was received but not acknowledged still counts."""
        counts = self._attributes()
        return counts["ApproximateNumberOfMessages"] == counts["ApproximateNumberOfMessagesNotVisible"] == "0"

    def subscribe(self, topic):
        topic.sns.subscribe(TopicArn=topic.arn, Protocol="sqs", Endpoint=self.arn)

    def _attributes(self):
        return self._sqs.get_queue_attributes(QueueUrl=self._url, AttributeNames=["All"])["Attributes"]


class Topic:
    def __init__(self, sns):
        self.sns = sns
        self.arn = sns.create_topic(Name=unique("topic"))["TopicArn"]

    def announce(self, bucket, key, deleted=False):
        self.send(event(bucket, key, deleted))

    def send(self, text):
        self.sns.publish(TopicArn=self.arn, Subject="Amazon S3 Notification", Message=text)

    def subscribers(self):
        """The queues' ARNs."""
        return [entry["Endpoint"] for entry in self.sns.list_subscriptions_by_topic(TopicArn=self.arn)["Subscriptions"]]


class Aws:
    key_id, secret_key = KEY_ID, SECRET_KEY

    def __init__(self, storage_port, moto_port):
        self.storage_port = storage_port
        self.endpoint = f"http://127.0.0.1:{storage_port}"
        moto = f"http://127.0.0.1:{moto_port}"
        self.env = {
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_REGION": REGION,
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ENDPOINT_URL_SQS": moto,
            "AWS_ENDPOINT_URL_SNS": moto,
        }
        self.s3, self._sqs, self._sns = client("s3", self.endpoint), client("sqs", moto), client("sns", moto)

    def env_via(self, port):
        return self.env | {"AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{port}"}

    def storage_integration(self, name, *urls):
        """MinIO's STS takes any role, and gives it the caller's rights."""
        locations = ", ".join(f"'{url}'" for url in urls)
        return (
            f"CREATE STORAGE INTEGRATION {name} TYPE = EXTERNAL_STAGE STORAGE_PROVIDER = 'S3' ENABLED = TRUE "
            f"STORAGE_AWS_ROLE_ARN = '{ROLE_ARN}' STORAGE_ALLOWED_LOCATIONS = ({locations})"
        )

    def new_bucket(self):
        return Bucket(self.s3)

    def new_queue(self):
        return Queue(self._sqs)

    def new_topic(self):
        return Topic(self._sns)


@contextmanager
def start(folder):
    port = free_port()
    moto = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with (
        running(moto, [port], folder / "moto.log", {"PYTHONPATH": os.pathsep.join(dev("pip", "clouds"))}),
        minio(folder, {"MINIO_KMS_SECRET_KEY": f"{KMS_KEY}:{'A' * 43}="}) as storage_port,
    ):
        yield Aws(storage_port, port)
