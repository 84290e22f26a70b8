"""Task graphs and the history of queries."""

from playwright.sync_api import expect

from tests.console.sample_lake import MARKUP, literal
from tests.server.harness import ENDLESS_QUERY, eventually


def test_a_graph_is_coloured_by_the_chosen_run(console, server):
    server.sql(
        "CREATE TABLE scratch.rates AS SELECT 0 AS rate",
        "CREATE TASK nightly SCHEDULE = '24 HOURS' AS SELECT 1",
        "CREATE TASK load_sales AFTER nightly AS SELECT COUNT(*) FROM sales",
        "CREATE TASK convert_prices AFTER nightly AS SELECT 1 / rate FROM scratch.rates",
        "CREATE TASK publish AFTER load_sales, convert_prices AS SELECT 1",
        "CREATE TASK clean_up FINALIZE = nightly AS SELECT 1",
        "SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('nightly')",
    )
    console.visit("tasks", "NIGHTLY")
    nodes = console.page.locator(".node")
    expect(nodes).to_have_count(5)
    expect(console.page.locator(".edge")).to_have_count(5)
    console.button("Run now").click()
    expect(console.row("CONVERT_PRICES: Division by zero")).to_contain_text("failed")
    expect(nodes.filter(has_text="CLEAN_UP")).to_contain_text("succeeded")

    server.sql("UPDATE scratch.rates SET rate = 2")
    console.button("Run now").click()
    expect(nodes.filter(has_text="succeeded")).to_have_count(5)
    console.row("failed").get_by_role("button").click()
    expect(nodes.filter(has_text="CONVERT_PRICES")).to_contain_text("failed")
    expect(nodes.filter(has_text="PUBLISH")).to_contain_text("not run")
    console.photograph("tasks")


def test_markup_in_a_task_stays_text(console):
    console.visit("tasks", MARKUP, "MARKUP")
    console.button("Run now").click()
    expect(console.row("failed")).to_contain_text(MARKUP)
    console.page.locator(".node", has_text=MARKUP).click()
    expect(console.page.get_by_role("dialog").get_by_role("alert")).to_contain_text(MARKUP)


def test_history_is_searched_and_leads_back_to_the_worksheet(console, server):
    failing = f"SELECT {literal(MARKUP)}::DATE AS from_a_driver"
    server.query(server.admin, failing)
    server.sql("SELECT COUNT(*) AS from_a_driver FROM sales WHERE day = '2026-03-02'")
    console.link("History").click()
    expect(console.row("from_a_driver FROM sales")).to_contain_text("3 of 143")
    expect(console.row("SHOW DATABASES")).to_have_count(0)
    console.photograph("history")
    console.page.get_by_label("Find in the SQL").fill("FROM_A_DRIVER")
    console.page.get_by_label("Status").select_option("Failed")
    expect(console.page.locator(".statement")).to_have_text([failing])
    console.button(failing).click()
    expect(console.page.get_by_role("dialog").get_by_role("alert")).to_contain_text(MARKUP)
    console.photograph("history-detail")
    console.button("Open in the worksheet").click()
    expect(console.editor).to_have_text(f"{failing};")


def test_a_running_statement_is_cancelled_from_the_history(console, server):
    query = server.query(server.admin, f"{ENDLESS_QUERY} AS elsewhere", asyncExec=True)["data"]["queryId"]

    def status():
        return server.request("GET", f"/monitoring/queries/{query}", token=server.admin).json()["data"]["queries"][0]

    console.link("History").click()
    console.row("AS elsewhere").get_by_role("button").click()
    console.page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    assert eventually(lambda: status().get("errorCode")) == "000604"
