"""A server whose registries follow events."""

import json
from contextlib import contextmanager

from tests.server.harness import Server, eventually

EVERYTHING = "DATE_RANGE_START => DATEADD('day', -1, CURRENT_TIMESTAMP()), DATE_RANGE_END => CURRENT_TIMESTAMP()"


class Served(Server):
    """Its lake outlives a restart. It lists nothing periodically until a test asks for that."""

    def start(self):
        super().start()
        self.admin = self.token()
        return self

    def sql(self, *statements, token=None):
        """The rows of the last, as text."""
        for statement in statements:
            reply = self.query(token or self.admin, statement)
            assert reply["success"], f"{statement}: {reply['message']}"
        return reply["data"]["rowset"]

    def column(self, query):
        return sorted(row[0] for row in self.sql(query))

    def directory(self, stage="s"):
        return self.column(f"SELECT relative_path FROM DIRECTORY(@{stage})")

    def status(self, name):
        """Of a table, or of @stage."""
        kind = "STAGE" if name.startswith("@") else "EXTERNAL_TABLE"
        return json.loads(self.sql(f"SELECT SYSTEM${kind}_PIPE_STATUS('{name}')")[0][0])

    def settle(self, *names):
        """Waits until the first listing of each is over, so that only events can bring later changes."""

        def is_settled(status):
            return "lastListingTimestamp" in status and status["pendingFileCount"] == 0

        eventually(lambda: all(is_settled(self.status(name)) for name in names))

    def files_metered(self):
        """It reads no table, so it shows what was registered with no query asking."""
        history = f"TABLE(INFORMATION_SCHEMA.AUTO_REFRESH_REGISTRATION_HISTORY({EVERYTHING}))"
        return int(self.sql(f"SELECT COALESCE(SUM(files_registered), 0) FROM {history}")[0][0])

    def list_every(self, seconds):
        self.sql(f"ALTER ACCOUNT SET AUTO_REFRESH_LISTING_INTERVAL_IN_SECONDS = {seconds}")


@contextmanager
def served(scratch, *flags):
    server = Served(scratch / "server", "--data", scratch / "data", *flags)
    try:
        server.start().list_every(0)
        yield server
    finally:
        server.close()
