"""Writes Delta tables action by action, as PROTOCOL.md of delta-io/delta describes them."""

import io
import json
import struct
import zlib
from base64 import z85encode
from collections import defaultdict

import pyarrow as pa
import pyarrow.parquet as pq

from tests.clients.support import Stage

CREATE = "CREATE EXTERNAL TABLE t LOCATION = @s/t TABLE_FORMAT = DELTA"
REFRESH = "ALTER EXTERNAL TABLE t REFRESH"
IDS = "SELECT id FROM t ORDER BY id"
SHOW = "SHOW EXTERNAL TABLES LIKE 't'"
ID = {"id": "long"}


def version_in(shown):
    """From the rows of SHOW."""
    return json.loads(shown[0]["last_refresh_details"])["deltaVersion"]


def commit_name(version):
    return f"_delta_log/{version:020}.json"


def protocol(*features):
    if not features:
        return {"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}}
    versions = {"minReaderVersion": 3, "minWriterVersion": 7}
    return {"protocol": versions | {"readerFeatures": features, "writerFeatures": features}}


def metadata(columns, partitions=(), mapped=False, **field_members):
    """`columns` gives each name its type. If `mapped`, the nth is stored as col-n."""
    fields = [{"name": name, "type": kind, "nullable": True, "metadata": {}} for name, kind in columns.items()]
    for number, field in enumerate(fields, 1):
        field |= field_members.get(field["name"], {})
        if mapped:
            field["metadata"] = {"delta.columnMapping.id": number, "delta.columnMapping.physicalName": f"col-{number}"}
    return {
        "metaData": {
            "id": "5fba94ed-9794-4965-ba6e-6ee3c0d22af9",
            "format": {"provider": "parquet", "options": {}},
            "schemaString": json.dumps({"type": "struct", "fields": fields}),
            "partitionColumns": partitions,
            "configuration": {"delta.columnMapping.mode": "name"} if mapped else {},
        }
    }


def add(path, size=1, **members):
    return {
        "add": {"path": path, "partitionValues": {}, "size": size, "modificationTime": 0, "dataChange": True} | members
    }


def remove(path, **members):
    return {"remove": {"path": path, "dataChange": True} | members}


def bitmap(rows):
    """The magic number, and a portable 64-bit Roaring bitmap of rows below 2**32."""
    groups = defaultdict(list)
    for row in sorted(rows):
        groups[row >> 16].append(row & 0xFFFF)
    head = struct.pack("<II", 12346, len(groups))
    head += b"".join(struct.pack("<HH", key, len(lows) - 1) for key, lows in groups.items())
    offsets, body = b"", b""
    for lows in groups.values():
        offsets += struct.pack("<I", len(head) + 4 * len(groups) + len(body))
        is_dense = len(lows) > 4096
        body += (
            sum(1 << low for low in lows).to_bytes(8192, "little") if is_dense else struct.pack(f"<{len(lows)}H", *lows)
        )
    return struct.pack("<IQI", 1681511377, 1, 0) + head + offsets + body


def inline_vector(rows):
    content = bitmap(rows)
    text = z85encode(content + bytes(-len(content) % 4)).decode()
    return {"storageType": "i", "pathOrInlineDv": text, "sizeInBytes": len(content), "cardinality": len(rows)}


class Table:
    """`put(name, bytes)` stores a file within the table's folder."""

    def __init__(self, put):
        self.put = put
        self.version = -1

    def commit(self, *actions):
        """Returns the name of its file."""
        self.version += 1
        self.put(commit_name(self.version), "".join(json.dumps(action) + "\n" for action in actions).encode())
        return commit_name(self.version)

    def file(self, name, columns, row_group_size=None, **members):
        """Writes a data file, and returns the action that adds it."""
        content = io.BytesIO()
        pq.write_table(pa.table(columns), content, row_group_size=row_group_size)
        self.put(name, content.getvalue())
        return add(name, content.tell(), **members)

    def append(self, *ids):
        """A commit of one file, which is named after its first id. The first also creates the table."""
        start = [protocol(), metadata(ID)] if self.version < 0 else []
        return self.commit(*start, self.file(f"{ids[0]}.parquet", {"id": ids}))

    def vectors(self, name, address, *row_lists):
        """Writes a file of deletion vectors, and returns their descriptors. `address` is a URL, or (folder, UUID)."""
        kind, text = (
            ("p", address) if isinstance(address, str) else ("u", address[0] + z85encode(address[1].bytes).decode())
        )
        content, descriptors = b"\x01", []
        for rows in row_lists:
            vector = bitmap(rows)
            place = {"storageType": kind, "pathOrInlineDv": text, "offset": len(content)}
            descriptors.append(place | {"sizeInBytes": len(vector), "cardinality": len(rows)})
            content += struct.pack(">I", len(vector)) + vector + struct.pack(">I", zlib.crc32(vector))
        self.put(name, content)
        return descriptors

    def checkpoint(self, actions, part=""):
        """Of the latest version, in Parquet. Returns the name of its file."""
        text, texts = pa.string(), pa.map_(pa.string(), pa.string())
        members = {
            "protocol": {"minReaderVersion": pa.int32(), "minWriterVersion": pa.int32()},
            "metaData": {"id": text, "schemaString": text, "partitionColumns": pa.list_(text), "configuration": texts},
            "add": {"path": text, "partitionValues": texts, "size": pa.int64(), "dataChange": pa.bool_()},
        }
        content = io.BytesIO()
        schema = pa.schema({kind: pa.struct(fields) for kind, fields in members.items()})
        pq.write_table(pa.Table.from_pylist(actions, schema), content)
        name = f"_delta_log/{self.version:020}.checkpoint{part}.parquet"
        self.put(name, content.getvalue())
        return name


class Lake:
    """A lake that outlives its processes, with the stage s, whose folder t/ is for `table`."""

    def __init__(self, tarn, scratch):
        self.tarn, self.data = tarn, scratch / "data"
        self.stage = Stage(scratch / "stage")
        self.folder = self.stage.folder / "t"
        self.folder.mkdir(parents=True)
        self.table = Table(lambda name, content: self.stage.write(f"t/{name}", content))
        self._setup = [self.stage.create()]

    def sql(self, *statements):
        return self._run(self.tarn.sql, statements)[-len(statements) :]

    def rows(self, *statements):
        return self._run(self.tarn.rows, statements)

    def error(self, *statements):
        return self._run(self.tarn.error, statements)

    def state(self, *statements):
        """The version of t and its ids, after the statements."""
        *_, rows, shown = self.sql(*statements, IDS, SHOW)
        return version_in(shown), [row["ID"] for row in rows]

    def _run(self, method, statements):
        setup, self._setup = self._setup, []
        return method(*setup, *statements, data=self.data)
