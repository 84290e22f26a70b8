"""A server whose warehouse BIG is a Trino cluster, set up as docs/scaling.md says."""

import io
import subprocess
from contextlib import contextmanager

import pyarrow.parquet as pq

from tests.iceberg.served.lake import serving, unique
from tests.server.harness import BINARY
from tests.services.minio import KEY_ID, SECRET_KEY
from tests.services.trino import Cluster, started

REFUSED = "090230"
FAILED = "090231"


class Schema:
    """A new one, with a stage S on MinIO. `local` and `big` run statements, each in a session of its own."""

    def __init__(self, site):
        self.site, self.lake, self.name = site, site.lake, unique("S")
        self.folder = f"{site.bucket.name}/{self.name}"
        site.database.sql(
            f"CREATE SCHEMA {site.database.name}.{self.name}",
            f"CREATE STAGE {self.name}.S URL = 's3compat://{self.folder}/' ENDPOINT = '{site.bucket.endpoint}' "
            f"CREDENTIALS = (AWS_KEY_ID = '{KEY_ID}' AWS_SECRET_KEY = '{SECRET_KEY}')",
        )
        self.local_session, self.big_session = self.new_session(), self.new_session("USE WAREHOUSE BIG")

    def new_session(self, *statements):
        session = self.site.database.new_session()
        self.lake.sql(f"USE SCHEMA {self.name}", *statements, session=session)
        return session

    def local(self, *statements):
        return self.lake.sql(*statements, session=self.local_session)

    def big(self, *statements):
        return self.lake.sql(*statements, session=self.big_session)

    def put(self, name, content):
        with self.site.bucket.root.open_output_stream(f"{self.folder}/{name}") as stream:
            stream.write(content)

    def put_parquet(self, name, table):
        content = io.BytesIO()
        pq.write_table(table, content)
        self.put(name, content.getvalue())

    def trino_id(self, query_id=None):
        """Of that statement, or of the last in the session of BIG. None if it did not run there."""
        query_id = query_id or self.big("SELECT LAST_QUERY_ID()")[0][0]
        history = "TABLE(INFORMATION_SCHEMA.QUERY_HISTORY(RESULT_LIMIT => 10000))"
        [(engine, trino_id)] = self.local(f"SELECT ENGINE, TRINO_QUERY_ID FROM {history} WHERE QUERY_ID = '{query_id}'")
        assert engine == ("TRINO" if trino_id else "TARN")
        return trino_id


class Site:
    def __init__(self, bucket, lake, database, cluster):
        self.bucket, self.lake, self.database, self.cluster = bucket, lake, database, cluster

    def new_schema(self):
        return Schema(self)


@contextmanager
def site_on(bucket, folder, workers):
    with serving(folder / "tarn") as lake:
        database = bucket.database(lake)
        user = database.client()
        flags = ["--url", lake.url, "--database", database.name, "--s3-endpoint", bucket.endpoint]
        catalog = subprocess.run([BINARY, "trino-config", *flags], stdout=subprocess.PIPE, text=True, check=True).stdout
        keys = {"TARN_TOKEN": user.secret, "AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET_KEY}
        with started(Cluster(folder, {"tarn": catalog}, keys, workers)) as cluster:
            database.sql(f"CREATE WAREHOUSE BIG ENGINE = TRINO URL = '{cluster.url}'")
            site = Site(bucket, lake, database, cluster)
            site.trino_role = user.role
            yield site
