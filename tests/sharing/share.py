"""A database with a share and a recipient of the same name, and the ways to read that share."""

import json

import delta_sharing

from tests.iceberg.served.lake import Database


class Share(Database):
    def __init__(self, provider, consumer, scratch):
        super().__init__(provider)
        self.consumer, self.profile = consumer, scratch / "profile.share"
        self.take_token(f"CREATE RECIPIENT {self.name}")
        self.sql(
            f"CREATE SHARE {self.name}",
            f"GRANT USAGE ON DATABASE {self.name} TO SHARE {self.name}",
            f"GRANT USAGE ON SCHEMA PUBLIC TO SHARE {self.name}",
            f"ALTER SHARE {self.name} ADD ACCOUNTS = {self.name}",
        )

    def take_token(self, statement):
        [(_, self.endpoint, self.token, _, profile)] = self.sql(statement)
        self.profile.write_text(profile)

    def offer(self, *objects):
        self.sql(*(f"GRANT SELECT ON {name} TO SHARE {self.name}" for name in objects))

    def mount(self):
        self.consumer.sql(
            f"CREATE PROVIDER {self.name} ENDPOINT = '{self.endpoint}' BEARER_TOKEN = '{self.token}'",
            f"CREATE DATABASE {self.name} FROM SHARE {self.name}.{self.name}",
        )

    def by_pandas(self, table="T"):
        frame = delta_sharing.load_as_pandas(f"{self.profile}#{self.name}.PUBLIC.{table}")
        return sorted(frame.itertuples(index=False, name=None))

    def by_tarn(self, table="T"):
        return self.consumer.sql(f"SELECT * FROM {self.name}.PUBLIC.{table} ORDER BY 1")

    def ask(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.lake.request(method, f"{self.endpoint}/shares{path}", body, headers=headers)

    def file_urls(self, table="T"):
        reply = self.ask("POST", f"/{self.name}/schemas/PUBLIC/tables/{table}/query", {})
        assert reply.status == 200, reply.body
        return [json.loads(line)["file"]["url"] for line in reply.body.splitlines()[2:]]

    def files(self, table="T"):
        return [self.lake.request("GET", url).body for url in self.file_urls(table)]
