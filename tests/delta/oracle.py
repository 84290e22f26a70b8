"""What `deltalake` reads, and Tarn's rows in the same terms."""

import struct
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder


def read_delta(folder, version=None):
    table = DeltaTable(folder, version=version)
    return pa.table(QueryBuilder().register("t", table).execute("SELECT * FROM t").read_all())


def decoded_variant(metadata, value):
    """Parquet's variant encoding, as far as the public tables use it: small objects of small integers."""
    if value[0] == 0x0C:
        return int.from_bytes(value[1:2], signed=True)
    assert (metadata[0] & 0xCF, value[0]) == (1, 2)
    names, count = metadata[3 + metadata[1] :], value[1]
    return {
        names[metadata[2 + key] : metadata[3 + key]].decode(): decoded_variant(metadata, value[3 + 2 * count + at :])
        for key, at in zip(value[2 : 2 + count], value[2 + count :], strict=False)
    }


def comparable(value, kind):
    """One form for a value of that Arrow type, whether it is from pyarrow or from Tarn's JSON."""
    is_text = isinstance(value, str)
    if value is None:
        return None
    if pa.types.is_struct(kind):
        if {field.name for field in kind} == {"metadata", "value"}:
            return decoded_variant(**value) if isinstance(value.get("metadata"), bytes) else value
        assert set(value) <= {field.name for field in kind}
        return {field.name: comparable(value.get(field.name), field.type) for field in kind}
    if pa.types.is_map(kind):
        return {key_text(key, kind.key_type): comparable(item, kind.item_type) for key, item in dict(value).items()}
    if pa.types.is_nested(kind):
        return [comparable(item, kind.value_type) for item in value]
    if pa.types.is_floating(kind):
        return repr(struct.unpack("f", struct.pack("f", float(value)))[0] if kind == pa.float32() else float(value))
    if pa.types.is_decimal(kind):
        return Decimal(value).as_integer_ratio()
    if pa.types.is_timestamp(kind):
        return (datetime.fromisoformat(value) if is_text else value).isoformat()
    if pa.types.is_date(kind):
        return date.fromisoformat(value) if is_text else value
    return value.hex().upper() if isinstance(value, bytes) else value


def key_text(key, kind):
    if pa.types.is_floating(kind):
        return float(key)
    return str(key).lower() if isinstance(key, bool) else str(key)


def assert_same_rows(actual, expected, note=""):
    """`actual` are the rows of SELECT * EXCLUDE value, and `expected` is an Arrow table."""

    def in_order(rows):
        cells = [[comparable(*pair) for pair in zip(row.values(), expected.schema.types, strict=True)] for row in rows]
        return sorted(cells, key=lambda row: repr([cell for cell in row if not isinstance(cell, dict | list)]))

    assert in_order(actual) == in_order(expected.to_pylist()), note
