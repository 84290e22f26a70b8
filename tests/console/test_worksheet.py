import csv
import re

from playwright.sync_api import expect

from tests.console.sample_lake import MARKUP, literal, quoted
from tests.server.harness import ENDLESS_QUERY, eventually

REPORT = """-- Only the files of these two weeks are opened.
SELECT day, COUNT(*) AS orders, SUM(items) AS items, SUM(amount) AS revenue
FROM sales
WHERE day BETWEEN '2026-03-18' AND '2026-03-31'
GROUP BY day
ORDER BY day;"""


def downloaded_rows(console):
    with console.page.expect_download() as download:
        console.button("Download CSV").click()
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_a_query_gives_rows_pruning_and_a_chart(console):
    console.run(REPORT)
    expect(console.cells.first).to_have_text("2026-03-18")
    console.sees("14 rows")
    console.sees("38 of 143 files read, 105 pruned")
    console.photograph("worksheet")
    console.tab("Chart").click()
    expect(console.page.get_by_role("img", name="REVENUE by DAY").locator("circle")).to_have_count(14)
    console.page.get_by_label("Chart").select_option("Bars")
    expect(console.page.locator("rect.mark")).to_have_count(14)
    console.photograph("chart")


def test_values_read_as_they_do_in_sql(console):
    values = {
        "12345678901234567890.12": "12345678901234567890.12",
        "TRUE": "TRUE",
        "NULL": "NULL",
        "'0001-02-03'::DATE": "0001-02-03",
        "'01:02:03.000004'::TIME": "01:02:03.000004",
        "'1969-12-31 23:59:59.25'::TIMESTAMP_NTZ": "1969-12-31 23:59:59.250",
        "'2026-01-02 03:04:05 -03:30'::TIMESTAMP_TZ": "2026-01-02 03:04:05.000 -0330",
        "'2026-07-01 10:00:00 +00:00'::TIMESTAMP_LTZ": "2026-07-01 12:00:00.000 +0200",
        "{'a': [1]}": '{ "a": [ 1 ] }',
    }
    console.run(f"ALTER SESSION SET TIMEZONE = 'Europe/Oslo'; SELECT {', '.join(values)}")
    expect(console.cells).to_have_text(list(values.values()))


def test_markup_stays_text(console):
    console.run(f"SELECT * FROM markup.{quoted(MARKUP)}")
    expect(console.page.get_by_role("columnheader")).to_have_text([MARKUP, "N"])
    console.cells.first.click()
    expect(console.page.locator(".grid-detail")).to_have_text(MARKUP)
    console.tab("Chart").click()
    expect(console.page.locator(".point title")).to_have_text(f"{MARKUP}: 1")
    console.run(f"SELECT {literal(MARKUP)}::INT")
    expect(console.page.get_by_role("alert")).to_contain_text(MARKUP)


def test_names_are_completed_from_the_catalog(console):
    def complete(text, typed, offered, left=0):
        console.write(text)
        for _ in range(left):
            console.editor.press("ArrowLeft")
        console.page.keyboard.type(typed)
        return console.page.get_by_role("option").filter(has_text=offered).first

    complete("SELECT * FROM ", "dai", "DAILY_TOTALS").click()
    expect(console.editor).to_have_text("SELECT * FROM DAILY_TOTALS")
    complete("LIST ", "@dr", "DROPS").click()
    expect(console.editor).to_have_text("LIST @DROPS")
    complete("SELECT * FROM tarn.markup", ".", MARKUP).click()
    expect(console.editor).to_have_text(f"SELECT * FROM tarn.markup.{quoted(MARKUP)}")
    amount = complete("SELECT  FROM sales s", "s.", "AMOUNT", left=len(" FROM sales s"))
    expect(amount).to_be_visible()
    console.photograph("completion")
    amount.click()
    expect(console.editor).to_have_text("SELECT s.AMOUNT FROM sales s")


def test_an_error_is_marked_where_it_is_and_stops_the_script(console, server):
    console.run("SELECT 1;\n\nSELECT city,\n  '🙂🙂', amuont FROM sales;\nCREATE TABLE scratch.never (n INT);")
    expect(console.page.locator(".cm-lintRange-error")).to_have_text("amuont")
    expect(console.page.get_by_role("alert")).to_contain_text(re.compile("on line 4.*AMUONT", re.DOTALL))
    assert server.sql("SHOW TABLES LIKE 'never' IN SCHEMA scratch") == []
    console.photograph("error")


def test_the_statement_at_the_cursor_runs_with_its_whole_block(console):
    console.write("SELECT 'a;b' /* ; */;\nBEGIN\n  LET n := 2;\n  RETURN n * 3;\nEND;")
    console.editor.press("Control+Enter")
    expect(console.cells).to_have_text(["6"])
    console.editor.press("Control+Home")
    console.editor.press("Control+Enter")
    expect(console.cells).to_have_text(["a;b"])


def test_the_pickers_and_the_session_agree(console):
    console.run("USE SCHEMA scratch")
    expect(console.page.get_by_label("Schema")).to_have_value("SCRATCH")
    console.pick("Schema", "MARKUP")
    console.run("SELECT CURRENT_SCHEMA(), COUNT(*) FROM public.sales WHERE day = '2026-03-01'")
    console.sees("2 of 143 files read")
    # That figure was looked up since, but not in this session.
    console.run("SELECT $1 FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))")
    expect(console.cells).to_have_text(["MARKUP"])


def test_cancel_stops_the_statement_on_the_server(console, server):
    history = "TABLE(INFORMATION_SCHEMA.QUERY_HISTORY(RESULT_LIMIT => 10000))"
    status = f"SELECT execution_status FROM {history} WHERE query_text = '{ENDLESS_QUERY}'"
    console.write(ENDLESS_QUERY)
    console.button("Run").click()
    eventually(lambda: server.column(status) == ["RUNNING"])
    console.button("Cancel").click()
    console.sees("Cancelled.")
    assert server.column(status) == ["FAILED_WITH_ERROR"]


def test_a_million_rows_scroll_to_the_end(console):
    console.run("SELECT SEQ8() AS n FROM TABLE(GENERATOR(ROWCOUNT => 1000000)) ORDER BY n")
    console.sees("1,000,000 rows")
    assert not any("/results/" in url for url in console.urls)
    grid = console.page.get_by_role("grid")
    grid.evaluate("grid => grid.scrollTop = grid.scrollHeight")
    expect(console.cells.last).to_have_text("999999")
    expect(console.cells.last).to_be_in_viewport(ratio=0.9)
    assert console.cells.count() < 50
    for key in ("Home", "ArrowDown", "End", "ArrowUp"):
        grid.press(key)
    expect(console.page.get_by_role("gridcell", selected=True)).to_have_text("999998")
    console.photograph("large-result")


def test_a_download_has_every_row(console):
    console.run("SELECT SEQ8() AS n FROM TABLE(GENERATOR(ROWCOUNT => 100000)) ORDER BY n")
    assert downloaded_rows(console) == [["N"], *([str(n)] for n in range(100000))]
    assert any("/results/" in url for url in console.urls)


def test_a_download_holds_no_formula(console):
    guarded = {
        "=1+1": "'=1+1",
        "+1": "'+1",
        "-1+2": "'-1+2",
        "@SUM(A1)": "'@SUM(A1)",
        " =1": "' =1",
        "a;=1": "a;'=1",
        'a,"=1"\nb': 'a,"=1"\nb',
        "née 1-2": "née 1-2",
    }
    rows = ", ".join(f"({i}, {literal(text)})" for i, text in enumerate(guarded))
    console.run(f'SELECT $2 AS "=name", -1.5 AS n FROM VALUES {rows} ORDER BY $1')
    assert downloaded_rows(console) == [["'=name", "N"], *([text, "-1.5"] for text in guarded.values())]
