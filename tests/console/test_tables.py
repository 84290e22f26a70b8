import pytest
from playwright.sync_api import expect

from tests.console.sample_lake import DAYS, MARKUP, MISSING_DAYS


def missing_marks(console):
    return console.page.get_by_role("img", name="Bytes").locator(".missing title")


def test_missing_days_stand_out(console):
    console.link("Tables").click()
    console.page.get_by_label("Find a table").fill("public.sal")
    console.page.locator(".links a").click()
    console.sees("3 days have no files: 2026-03-17, 2026-04-08, 2026-04-09")
    expect(missing_marks(console)).to_have_text([f"{day}: missing" for day in MISSING_DAYS])
    files = console.page.get_by_role("img", name="Files").locator(".point:not(.missing) title")
    expect(files).to_have_text([f"{day}: {3 if day.weekday() < 5 else 2} files" for day in DAYS])
    expect(console.page.locator(".links a")).to_be_focused()
    console.photograph("partitions")


@pytest.mark.parametrize(
    ("name", "fields", "times", "missing"),
    [
        ("HOURS", "HOUR(t)", ["2026-01-01 23:10", "2026-01-02 01:00"], "2026-01-02 00:00"),
        ("MONTHS", "MONTH(t)", ["2025-12-05", "2026-02-05"], "2026-01"),
        ("PARTS", "year, month, day", ["2024-02-28", "2024-03-01"], "2024-02-29"),
        ("STRAY", "DAY(t)", ["1970-01-02", "2026-01-05"], "1970-01-03 to 2026-01-04"),
    ],
)
def test_gaps_in_other_layouts_of_time(console, server, name, fields, times, missing):
    rows = ", ".join(f"('{time}'::TIMESTAMP)" for time in times)
    server.sql(
        f"CREATE ICEBERG TABLE scratch.{name} (t TIMESTAMP, year INT, month INT, day INT) PARTITION BY ({fields})",
        f"INSERT INTO scratch.{name} SELECT $1, YEAR($1), MONTH($1), DAY($1) FROM VALUES {rows}, (NULL)",
    )
    console.visit("tables", name, "SCRATCH")
    expect(missing_marks(console)).to_have_text([f"{missing}: missing"])


def test_iceberg_and_delta_history(console):
    console.visit("tables", "ORDERS")
    console.sees("1 day has no files: 2026-03-01")
    console.tab("Versions").click()
    expect(console.row("append")).to_contain_text(["added-records 1", "added-records 2"])
    console.photograph("iceberg-versions")
    console.visit("tables", "VISITS")
    console.sees("1 month has no files: 2026-02")
    console.tab("Versions").click()
    expect(console.row("WRITE").locator("code")).to_have_text(["1", "0"])
    console.photograph("delta-versions")


def test_markup_in_a_table_stays_text(console):
    console.visit("tables", MARKUP, "MARKUP")
    expect(console.page.get_by_role("img", name="Files").locator("title")).to_have_text(f"{MARKUP}: 1 file")
    console.tab("Columns").click()
    expect(console.page.get_by_role("cell").first).to_have_text(MARKUP)
    console.tab("Rows").click()
    expect(console.cells).to_have_text([MARKUP, "1"])
    console.button("Query").click()
    console.button("Run").click()
    console.sees("1 row ·")
