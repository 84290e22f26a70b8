"""A small shop's lake in TARN.PUBLIC, and in the schema MARKUP objects whose names and values hold HTML."""

import random
import struct
import zlib
from datetime import date, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import write_deltalake

BUCKET = "s3://acme-lake"
# Without a slash, so that it can name a file. The console's tests fail if such an element is ever made.
MARKUP = "<img src=x data-injected onerror=alert(1)>'\"&amp;"
CITIES = ["Oslo", "Lima", "Kyoto", "Porto", "Accra", "Quito", "Perth", "Turin"]
MISSING_DAYS = [date(2026, 3, 17), date(2026, 4, 8), date(2026, 4, 9)]
DAYS = [day for n in range(56) if (day := date(2026, 3, 1) + timedelta(n)) not in MISSING_DAYS]


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def literal(text):
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def png(width, height):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    rows = b"".join(b"\0" + bytes([20, 90 + y * 120 // height, 170]) * width for y in range(height))
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def pdf(text):
    drawing = f"BT /F1 24 Tf 40 140 Td ({text}) Tj ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 400 200] /Contents 4 0 R /Resources <</Font <</F1 5 0 R>> >> >>",
        f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    body, index = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{index}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"


def write_sales(folder):
    chance = random.Random(1)
    for day in DAYS:
        for part in range(3 if day.weekday() < 5 else 2):
            cities = chance.choices(CITIES, weights=range(10, 2, -1), k=chance.randint(200, 320))
            lines = [f"{city},{chance.randint(1, 6)},{chance.uniform(4, 180):.2f}\n" for city in cities]
            write(folder / f"day={day}/part-{part}.csv", "city,items,amount\n" + "".join(lines))


def add_shop(server):
    files = server.files
    write_sales(files / "drops/sales")
    write(files / "drops/docs/lake.png", png(480, 300))
    write(files / "drops/docs/invoice.pdf", pdf("Invoice 1042"))
    pq.write_table(pa.table({"city": CITIES, "stores": range(8)}), files / "drops/docs/stores.parquet")
    for mode, month in (("error", "2026-01"), ("append", "2026-03")):
        visits = pa.table({"month": [month], "visitors": [7]})
        write_deltalake(files / "drops/visits", visits, mode=mode, partition_by=["month"])
    server.sql(
        f"""CREATE STORAGE INTEGRATION lake TYPE = EXTERNAL_STAGE STORAGE_PROVIDER = 'S3' ENABLED = TRUE
            STORAGE_AWS_ROLE_ARN = 'arn:aws:iam::123456789012:role/lake' STORAGE_ALLOWED_LOCATIONS = ('{BUCKET}/')""",
        f"CREATE STAGE drops URL = '{BUCKET}/drops/' STORAGE_INTEGRATION = lake",
        """CREATE EXTERNAL TABLE sales (
             city VARCHAR AS (value:c1::VARCHAR), items INT AS (value:c2::INT),
             amount NUMBER(10,2) AS (value:c3::NUMBER(10,2)),
             day DATE AS (SUBSTR(SPLIT_PART(METADATA$FILENAME, '/', 3), 5)::DATE))
           PARTITION BY (day) LOCATION = @drops/sales AUTO_REFRESH = FALSE
           FILE_FORMAT = (TYPE = CSV SKIP_HEADER = 1)""",
        "CREATE EXTERNAL TABLE visits LOCATION = @drops/visits TABLE_FORMAT = DELTA AUTO_REFRESH = FALSE",
        "CREATE ICEBERG TABLE orders (id INT, placed TIMESTAMP) PARTITION BY (DAY(placed))",
        "INSERT INTO orders VALUES (1, '2026-02-27 09:00'), (2, '2026-02-28 10:00')",
        "INSERT INTO orders VALUES (3, '2026-03-02 11:00')",
        "CREATE TABLE stores AS SELECT DISTINCT city FROM sales",
        "CREATE VIEW daily_totals AS SELECT day, SUM(amount) AS total FROM sales GROUP BY day",
    )


def add_markup(server):
    folder = server.files / "markup" / MARKUP
    write(folder / f"{MARKUP}.csv", f"{quoted(MARKUP)},n\n{quoted(MARKUP)},1\nplain,2\nplain,3\n")
    write(folder / "page.html", f"<script>alert(1)</script>{MARKUP}")
    script = "<script>console.error('the script ran')</script>"
    write(folder / "drawing.svg", f'<svg xmlns="http://www.w3.org/2000/svg" width="70" height="70">{script}</svg>')
    name = f"markup.{quoted(MARKUP)}"
    server.sql(
        "CREATE SCHEMA markup",
        f"CREATE STAGE {name} URL = 'file://{server.files}/markup/'",
        f"CREATE ICEBERG TABLE {name} ({quoted(MARKUP)} STRING, n INT) PARTITION BY ({quoted(MARKUP)})",
        f"INSERT INTO {name} VALUES ({literal(MARKUP)}, 1)",
        f"CREATE TASK {name} AS SELECT {literal(MARKUP)}::INT",
        "CREATE SCHEMA scratch",
        "USE SCHEMA public",
    )


def fill_lake(server):
    add_shop(server)
    add_markup(server)
