"""Sessions, roles, and how the console is served."""

import re
import time

from playwright.sync_api import expect

from tests.server.harness import PASSWORD

EMPTY_SCREENS = {"Stages": "No stages yet", "Tables": "No tables yet", "Tasks": "No tasks yet"}


def test_files_are_served_with_a_strict_policy(server):
    page = server.request("GET", "/")
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy
    assert policy != server.request("GET", "/").headers["Content-Security-Policy"]  # a nonce is used once
    assets = re.findall(r'(?:href|src)="(.*?)"', page.body.decode())
    assert len(assets) == 3
    for reply in [page, *(server.request("GET", f"/{asset}") for asset in assets)]:
        assert reply.status == 200
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
        assert "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]


def test_an_empty_lake_from_login_to_logout(open_console, start_server):
    server = start_server()
    console = open_console(server)
    console.submit_login("ADMIN", "wrong")
    expect(console.page.get_by_role("alert")).to_contain_text("Incorrect username or password")
    console.photograph("login")
    console.log_in().photograph("empty-worksheet")
    for screen, words in EMPTY_SCREENS.items():
        console.link(screen).click()
        console.sees(words)
        console.photograph(f"empty-{screen.lower()}")

    console.button("Open in the worksheet").click()
    console.button("Run").click()
    expect(console.cells).to_have_text(["Task HOURLY successfully created."])
    console.page.reload()
    expect(console.editor).to_contain_text("CREATE TASK hourly")

    console.button("Log out").click()
    expect(console.button("Log in")).to_be_visible()
    assert [event["reason"] for event in server.events("session_closed")] == ["logout", "logout"]
    assert console.page.evaluate("localStorage.length + sessionStorage.length") == 0
    assert console.context.cookies() == []


def test_a_token_is_renewed_and_an_ended_session_keeps_the_worksheet(open_console, start_server):
    server = start_server("--token-lifetime", "2")
    console = open_console(server).log_in()
    time.sleep(2.1)
    console.run("SELECT 41 + 1")
    expect(console.cells).to_have_text(["42"])
    assert f"{server.url}/session/token-request" in console.urls

    server.stop()
    server.start()
    console.visit("stages", "ANY")
    console.sees("Your session has ended")
    console.log_in().link("Worksheet").click()
    expect(console.editor).to_have_text("SELECT 41 + 1")
    console.forgive("net::ERR_")  # a look-up may have been under way at the stop


def test_a_role_sees_only_what_it_is_granted(open_console, server):
    server.sql(
        "CREATE ROLE analyst",
        "GRANT USAGE ON DATABASE tarn TO ROLE analyst",
        "GRANT USAGE ON SCHEMA public TO ROLE analyst",
        "GRANT SELECT ON TABLE stores TO ROLE analyst",
        f"CREATE USER guest PASSWORD = '{PASSWORD}' DEFAULT_ROLE = public DEFAULT_SECONDARY_ROLES = ()",
        "GRANT ROLE analyst TO USER guest",
    )
    console = open_console(server).log_in("guest")
    console.link("History").click()
    console.sees("No statements")
    console.photograph("empty-history")
    console.link("Worksheet").click()
    console.run("SELECT * FROM tarn.public.stores")
    expect(console.page.get_by_role("alert")).to_contain_text("does not exist or not authorized")
    for screen, words in EMPTY_SCREENS.items():
        console.link(screen).click()
        console.sees(words)

    console.visit("tables", "SALES")
    expect(console.page.get_by_label("Role").locator("option")).to_have_text(["ANALYST", "PUBLIC"])
    console.pick("Role", "ANALYST")
    console.sees("No such table")
    expect(console.page.locator(".links a")).to_have_text([re.compile("^STORES")])

    console.pick("Role", "PUBLIC")
    console.sees("No tables yet")
    console.link("Worksheet").click()
    console.run("USE SECONDARY ROLES ALL")
    console.link("Tables").click()
    expect(console.page.locator(".links a")).to_have_text([re.compile("^STORES")])
