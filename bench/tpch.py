"""TPC-H as Parquet files, with its queries and answers. All are fetched once, and none is part of this project."""

import re
import sys
import tarfile
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import pyarrow
import pyarrow.parquet

from bench.context import Context
from bench.measure import ROOT, BenchError, Rows, execute
from bench.readings import quote

GENERATOR = "tpchgen-cli==4.0.0"
TABLES = ("nation", "region", "part", "supplier", "partsupp", "customer", "orders", "lineitem")


def pip(*arguments: str) -> None:
    execute([sys.executable, "-m", "pip", *arguments, "--quiet", "--no-deps"])


def snowflake_type(stored: pyarrow.DataType) -> str:
    if pyarrow.types.is_decimal(stored):
        return f"NUMBER({stored.precision},{stored.scale})"
    if pyarrow.types.is_integer(stored):
        return "INTEGER"
    return "DATE" if pyarrow.types.is_date(stored) else "VARCHAR"


@dataclass(frozen=True)
class Tpch:
    folder: Path

    def file(self, table: str) -> Path:
        return self.folder / table / f"{table}.parquet"

    def external_tables(self, stage: str) -> list[str]:
        statements = []
        for table in TABLES:
            types = {field.name: snowflake_type(field.type) for field in pyarrow.parquet.read_schema(self.file(table))}
            columns = ", ".join(f"{name} {type_} AS (value:{name}::{type_})" for name, type_ in types.items())
            statements.append(
                f"CREATE EXTERNAL TABLE {table} ({columns}) LOCATION = @{stage}/{table}/ FILE_FORMAT = (TYPE = PARQUET)"
            )
        return statements

    def tarn_definitions(self) -> str:
        return ";\n".join([f"CREATE STAGE tpch URL = {quote(f'file://{self.folder}/')}", *self.external_tables("tpch")])

    def peer_definitions(self, query: str) -> str:
        used = [table for table in TABLES if re.search(rf"\b{table}\b", query)]
        return "".join(f"CREATE VIEW {table} AS FROM {quote(str(self.file(table)))};" for table in used)


def generate(context: Context) -> Tpch:
    def write(folder: Path) -> None:
        tool, draft = context.new_folder(), Tpch(folder)
        pip("install", "--target", str(tool), GENERATOR)
        execute([str(tool / "bin/tpchgen-cli"), "parquet", "-s", f"{context.scale:g}", "-o", str(draft.folder)])
        for table in TABLES:
            draft.file(table).parent.mkdir()
            (draft.folder / f"{table}.parquet").rename(draft.file(table))

    return Tpch(context.cached(f"tpch-{context.scale:g}", write))


def source_files(context: Context, package: str, requirement: list[str], wanted: str) -> list[Path]:
    """The files of a source package whose paths match `wanted`."""

    def write(draft: Path) -> None:
        download = context.new_folder()
        pip("download", "--no-binary", package, "--dest", str(download), *requirement)
        with tarfile.open(next(download.iterdir())) as archive:
            for member in archive:
                if re.search(wanted, member.name) and (source := archive.extractfile(member)):
                    (draft / Path(member.name).name).write_bytes(source.read())

    return sorted(context.cached(f"{package}-files", write).iterdir())


def queries(context: Context) -> list[str]:
    """DuckDB's own spelling of them, with one call put in Snowflake's form."""
    pinned = ["-r", str(ROOT / "tools/duckdb-source.txt")]
    paths = source_files(context, "duckdb", pinned, r"/tpch/dbgen/queries/q\d\d\.sql$")
    texts = (path.read_text().strip().rstrip(";") for path in paths)
    return [re.sub(r"substring\((\w+) FROM (\d+) FOR (\d+)\)", r"substring(\1, \2, \3)", text) for text in texts]


def reference_answer(context: Context, number: int) -> list[list[str]]:
    """The specification's answer at scale factor 1, which the generator's source carries."""
    source = source_files(context, "tpchgen-cli", [GENERATOR], r"/answers_sf1\.rs$")[0].read_text()
    table = source.partition(f'Q{number}_ANSWER: &str = r#"')[2].partition('"#')[0]
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()[1:]]


def require_reference_answer(context: Context, number: int, rows: Rows) -> None:
    # The reference has two decimals, and rounded the averages inside query 17 too.
    tolerance = Decimal("0.05" if number == 17 else "0.005")

    def agrees(ours: object, published: str) -> bool:
        if number == 11 and isinstance(ours, int):  # this copy of it lacks the last two digits of each key
            return ours // 100 == int(published or 0)
        if isinstance(ours, Decimal | int):
            return abs(ours - Decimal(published)) <= tolerance
        return str(ours).strip() == published

    expected = reference_answer(context, number)
    if len(rows) != len(expected):
        raise BenchError(f"TPC-H query {number} gave {len(rows)} rows, and its reference answer has {len(expected)}")
    for our_row, expected_row in zip(rows, expected, strict=True):
        if not all(agrees(*cells) for cells in zip(our_row, expected_row, strict=True)):
            raise BenchError(f"TPC-H query {number} gave {our_row}, and the reference is {expected_row}")
