"""Every translated function on awkward values in columns, where no constant is folded. None may be refused."""

import itertools

import pytest

from tests.trino.compare import Tally

pytestmark = pytest.mark.long

VALUES = {
    "INT": "-7, -1, 0, 2, 3, 2147483647",
    "NUMBER(12,3)": "-2.5, -0.005, 0, 0.5, 1.234, 123456789.995",
    "DOUBLE": "'NaN'::FLOAT, '-inf'::FLOAT, -2.5::FLOAT, 0::FLOAT, 0.49999999999999994::FLOAT, "
    "1.005::FLOAT, 1e300::FLOAT",
    "STRING": r"'', ' a ', 'a', 'a,b,,c', 'A_%', 'Straße é𝄞', 'x\ny', '\\'",
    "DATE": "'1500-03-01', '1969-12-31', '2021-01-03', '2024-01-31', '2024-02-29', '2024-12-30'",
    "TIMESTAMP": "'1969-12-31 23:59:59.999999', '1970-01-01', '2024-02-29 23:59:59.5', '2024-03-31 12:30:00.000501'",
    "BOOLEAN": "TRUE, FALSE",
}
ORDER = ["A = B", "A <> B", "A < B", "A >= B", "A IS DISTINCT FROM B", "A IN (B, NULL)", "A BETWEEN B AND A"]
CHOICE = ["NULLIF(A, B)", "COALESCE(A, B)", "NVL2(A, B, A)", "IFF(A < B, A, B)", "DECODE(A, B, 1, NULL, 2, 3)"]
EXTREME = ["GREATEST(A, B)", "LEAST(A, B)", "GREATEST_IGNORE_NULLS(A, B)", "LEAST_IGNORE_NULLS(A, B)"]
ARITHMETIC = ["A + B", "A - B", "A * B", "A / NULLIFZERO(B)", "A % NULLIFZERO(B)", "A / B", "DIV0(A, B)", "-A"]
ARITHMETIC += ["DIV0NULL(A, B)", "ABS(A)", "SIGN(A)", "SQUARE(A)", "ZEROIFNULL(A)", "SQRT(ABS(A))", "SQRT(A)", "LN(A)"]
ARITHMETIC += ["POWER(ABS(A), B)", "EXP(A)", "ATAN2(A, B)", "CBRT(A)", "A::FLOAT", "A > 0.5", "A * 1.5 / 7"]
ARITHMETIC += [f"{name}(A{more})" for name in ("ROUND", "CEIL", "FLOOR", "TRUNC") for more in ("", ", 2", ", -1")]
EXACT = ["A::TEXT", "A::NUMBER(20,1)", "A::INT", "A::NUMBER(3,0)", "A::BOOLEAN", "A::TEXT::NUMBER(20,2)", "A || ''"]
TEXT = [
    "A || B",
    "CONCAT_WS('-', A, B)",
    "LENGTH(A)",
    "OCTET_LENGTH(A)",
    "UPPER(A)",
    "LOWER(A)",
    "REVERSE(A)",
    "MD5(A)",
]
TEXT += ["TRIM(A)", "TRIM(A, B)", "LTRIM(A, B)", "RTRIM(A, B)", "REPLACE(A, B, '!')", "REPLACE(A, B)", "SHA1(A)"]
TEXT += [
    "POSITION(A, B)",
    "CONTAINS(A, B)",
    "STARTSWITH(A, B)",
    "ENDSWITH(A, B)",
    "A LIKE B",
    "A ILIKE B",
    "A::CHAR(2)",
]
TEXT += ["A LIKE '_'", "A LIKE 'x_y'", "A LIKE '%é_'", "A LIKE 'A!_!%' ESCAPE '!'", "A LIKE ANY ('a%', B)"]
for n in (-9, -2, 0, 1, 3, 20):
    TEXT += [f"SUBSTR(A, {n})", f"SUBSTR(A, {n}, 2)", f"SUBSTR(A, 2, {n})", f"LEFT(A, {n})", f"RIGHT(A, {n})"]
    TEXT += [f"LPAD(A, {n}, B)", f"RPAD(A, {n})", f"SPLIT_PART(A, ',', {n})", f"SPLIT_PART(A, B, {n})"]
UNITS = ("YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND", "MILLISECOND")
CALENDAR = [text.format(unit) for unit in UNITS for text in ("DATEDIFF({}, A, B)", "DATEADD({}, -13, A)")]
CALENDAR += [f"DATE_TRUNC({unit}, A)" for unit in UNITS[:5]] + [f"LAST_DAY(A, '{unit}')" for unit in UNITS[:4]]
CALENDAR += [f"{name}(A)" for name in (*UNITS[:5], "WEEKISO", "YEAROFWEEK", "DAYOFWEEK", "DAYOFWEEKISO")]
CALENDAR += ["DAYOFYEAR(A)", "DAYNAME(A)", "MONTHNAME(A)", "A::TEXT", "TO_CHAR(A, 'DD/MM/YYYY')", "A::TIMESTAMP_LTZ"]
CALENDAR += ["DATE_PART(EPOCH_SECOND, A)", "A + INTERVAL '1 month, 2 days'", "A::DATE", "A::TIMESTAMP(0)"]
CLOCK = ["HOUR(A)", "MINUTE(A)", "SECOND(A)", "A::TIME", "A::TIMESTAMP(2)", "A::TIMESTAMP(3)", "DATE_TRUNC(HOUR, A)"]
EXPRESSIONS = {
    "INT": ORDER + CHOICE + EXTREME + ARITHMETIC + EXACT + ["DATE_FROM_PARTS(2024, A % 100, B % 100)"],
    "NUMBER(12,3)": ORDER + CHOICE + EXTREME + ARITHMETIC + EXACT,
    "DOUBLE": ORDER + CHOICE + ARITHMETIC + ["A::INT", "IFF(ABS(A) < 9, A, NULL)::NUMBER(9,2)"],
    "STRING": ORDER + CHOICE + EXTREME + TEXT,
    "DATE": ORDER + CHOICE + EXTREME + CALENDAR + ["A - B", "A + 31", "A::TEXT::DATE"],
    "TIMESTAMP": ORDER + CHOICE + EXTREME + CALENDAR + CLOCK,
    "BOOLEAN": ORDER + CHOICE + ["A AND B", "A OR B", "NOT A", "A::INT", "A::TEXT"],
}
WINDOWS = ["RANK() OVER (ORDER BY A DESC)", "LAG(A) IGNORE NULLS OVER (ORDER BY ID)", "COUNT(B) OVER (PARTITION BY A)"]
WINDOWS += ["LAST_VALUE(A) OVER (PARTITION BY B ORDER BY ID)", "MAX(A) OVER (ORDER BY ID ROWS 2 PRECEDING)"]
WINDOWS += ["(SELECT MIN(A) FROM T AS U WHERE U.ID = T.ID + 1)", "(SELECT A FROM T AS U WHERE U.ID = T.ID + 1)"]
WINDOWS += ["(SELECT A FROM T)", "EXISTS (SELECT 1 FROM T AS U WHERE U.ID = T.ID + 9 AND U.A IS NULL)"]
AGGREGATES = ["MIN(B)", "MAX(B)", "COUNT(DISTINCT B)", "COUNT_IF(A < B)", "MAX_BY(B, ID)"]
SUMS = ["SUM(B)", "AVG(B)", "SUM(DISTINCT B)"]
MORE_AGGREGATES = {
    "INT": [*SUMS, "STDDEV(B)"],
    "NUMBER(12,3)": SUMS,
    "DOUBLE": SUMS,
    "STRING": ["LISTAGG(B, '|') WITHIN GROUP (ORDER BY ID)"],
    "BOOLEAN": ["BOOLAND_AGG(B)", "BOOLOR_AGG(B)"],
}


@pytest.mark.parametrize("kind", VALUES)
def test_answers_are_the_same(db, kind):
    column = f"(SELECT $1::{kind} AS V FROM VALUES ({'), ('.join([*VALUES[kind].split(', '), 'NULL'])}))"
    db.local(
        f"CREATE ICEBERG TABLE T (ID INT, A {kind}, B {kind}) CATALOG = 'SNOWFLAKE' AS "
        f"SELECT ROW_NUMBER() OVER (ORDER BY X.V, Y.V), X.V, Y.V FROM {column} X, {column} Y"
    )
    queries = itertools.chain(
        (f"SELECT A, B, {expression} AS C FROM T ORDER BY ID" for expression in EXPRESSIONS[kind] + WINDOWS),
        (f"SELECT ID FROM T WHERE {condition}" for condition in ORDER),
        (f"SELECT A, {item} FROM T GROUP BY A ORDER BY A" for item in AGGREGATES + MORE_AGGREGATES.get(kind, [])),
        ["SELECT COUNT(*) FROM T X JOIN T Y ON X.A = Y.B", "SELECT A FROM T EXCEPT SELECT B FROM T WHERE ID < 3"],
    )
    tally = Tally()
    refusals = [f"{query}: {refusal}" for query in queries if (refusal := tally.compare(db, query))]
    assert not tally.differences + refusals, "\n".join(tally.differences + refusals)
    assert tally.same > 10 * tally.local
