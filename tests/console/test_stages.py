import pytest
from playwright.sync_api import expect

from tests.console.sample_lake import BUCKET, MARKUP, png, quoted, write


def upload(console, name, content):
    with console.page.expect_file_chooser() as chooser:
        console.button("Upload").click()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})


def downloaded(console, name):
    console.button(name).click()
    with console.page.expect_download() as download:
        console.button("Download").click()
    console.button("Close").click()
    return download.value.path().read_bytes()


def test_previews_of_csv_and_parquet(console):
    console.link("Stages").click()
    expect(console.row("sales/")).to_contain_text("Registered143")
    console.sees("Only internal stages take uploads")
    console.link("sales/").click()
    console.link("day=2026-03-01/").click()
    console.button("part-0.csv").click()
    expect(console.page.get_by_role("columnheader", name="amount")).to_be_visible()
    console.photograph("preview-csv")
    console.page.keyboard.press("Escape")

    console.link("@DROPS").click()
    console.link("docs/").click()
    console.button("stores.parquet").click()
    expect(console.cells.first).to_have_text("Oslo")


def test_previews_of_images_and_pdfs(console):
    console.visit("stages", "DROPS", path="docs/")
    console.button("lake.png").click()
    expect(console.page.get_by_alt_text("docs/lake.png")).to_have_js_property("naturalWidth", 480)
    console.photograph("preview-image")
    console.button("Close").click()
    with console.page.expect_event("framenavigated", lambda frame: frame.url.startswith("chrome-extension:")) as viewer:
        console.button("invoice.pdf").click()
    expect(viewer.value.locator("#pagelength")).to_have_text("1")  # Chromium's own viewer has read it
    console.photograph("preview-pdf")


def test_markup_in_names_and_files_stays_text(console):
    console.visit("stages", MARKUP, "MARKUP")
    console.link(f"{MARKUP}/").click()
    console.button(f"{MARKUP}.csv").click()
    expect(console.cells).to_have_text([MARKUP, "1", "plain", "2", "plain", "3"])
    console.button("Close").click()
    console.button("page.html").click()
    expect(console.page.locator("dialog pre")).to_have_text(f"<script>alert(1)</script>{MARKUP}")
    console.button("Close").click()
    console.button("drawing.svg").click()
    expect(console.page.locator("dialog img")).to_have_js_property("naturalWidth", 70)
    console.button("Close").click()
    console.page.get_by_label("Find in this folder").fill(MARKUP)
    expect(console.page.locator("tbody tr")).to_have_count(1)
    console.photograph("stage-markup")


def test_an_upload_arrives_whole_and_replaces_only_when_told(console, server):
    server.sql('CREATE STAGE scratch."My inbox" DIRECTORY = (ENABLE = TRUE)')
    name, content = f"{MARKUP} #1?%20*.png", png(20, 20)
    console.visit("stages", "My inbox", "SCRATCH")
    console.sees("No files here")
    console.photograph("empty-stage")
    console.page.get_by_label("Into a new folder").fill("it's new")
    upload(console, name, content)
    console.link("it's new/").click()
    expect(console.row(name)).to_contain_text("Not registered")
    console.button("Register").click()
    expect(console.row(name)).to_contain_text("Registered")
    assert server.directory('scratch."My inbox"') == [f"it's new/{name}"]

    console.page.once("dialog", lambda question: question.dismiss())
    upload(console, name, b"other")
    console.sees("Uploaded 0 files")
    assert downloaded(console, name) == content
    console.page.once("dialog", lambda question: question.accept())
    upload(console, name, b"other")
    expect(console.row(name)).to_contain_text("Not registered5 B")
    assert downloaded(console, name) == b"other"
    console.forgive("status of 412")


@pytest.mark.parametrize("place", ["BUCKET", "FOLDER"])
def test_files_that_a_table_lacks_are_marked(console, server, place):
    folder = server.files / place / "returns"
    url = f"'{BUCKET}/{place}/' STORAGE_INTEGRATION = lake" if place == "BUCKET" else f"'file://{folder.parent}'"
    write(folder / "monday.csv", "1\n")
    server.sql(
        f"CREATE OR REPLACE STAGE scratch.feed URL = {url}",
        """CREATE OR REPLACE EXTERNAL TABLE scratch.returns LOCATION = @scratch.feed/returns PATTERN = '.*\\\\.csv'
           AUTO_REFRESH = FALSE FILE_FORMAT = (TYPE = CSV)""",
    )
    write(folder / "tuesday.csv", "2\n")
    write(folder / "notes.txt", "outside the pattern")
    console.visit("stages", "FEED", "SCRATCH")
    expect(console.row("returns/")).to_contain_text("1 not registered")
    console.link("returns/").click()
    console.sees("1 file here is not registered with RETURNS yet.")
    expect(console.page.locator("tbody td:nth-child(2)")).to_have_text(["Registered", "", "Not registered"])
    console.photograph("stage")
    console.button("Register").click()
    expect(console.row("tuesday.csv")).to_contain_text("Registered")
    assert server.column("SELECT COUNT(*) FROM scratch.returns") == ["2"]


def test_a_table_is_made_from_a_folder(console, server):
    console.pick("Schema", "SCRATCH")
    console.visit("stages", "DROPS", path="sales/")
    console.button("Make a table from this folder").click()
    dialog = console.page.get_by_role("dialog")
    expect(dialog.get_by_role("row").filter(has_text="partition")).to_contain_text("DATE")
    expect(console.cells.first).to_be_visible()
    expect(dialog.locator("pre").last).to_contain_text("EXTERNAL TABLE TARN.SCRATCH.SALES")
    console.photograph("make-table")
    assert server.sql("SHOW TABLES LIKE 'sales' IN SCHEMA scratch") == []

    console.page.get_by_label("Table name").fill(MARKUP)
    console.button("Create table").click()
    expect(console.page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    console.sees("3 days have no files")
    totals = "SELECT day, SUM(amount) FROM {} GROUP BY day ORDER BY day"
    assert server.sql(totals.format(f"scratch.{quoted(MARKUP)}")) == server.sql(totals.format("sales"))


def test_a_search_finds_a_file_beyond_the_listed_ones(console, server):
    for number in range(1200):
        write(server.files / f"drops/many/{number:04}.txt", "x")
    console.visit("stages", "DROPS", path="many/")
    console.sees("1,200 files, 1.2 kB in all. Only the first 1,000 names are listed")
    console.page.get_by_label("Find in this folder").fill("1199")
    expect(console.page.locator("tbody button")).to_have_text(["1199.txt"])


def test_an_empty_folder_makes_no_table(console):
    console.visit("stages", "DROPS", path="nothing/")
    console.button("Make a table from this folder").click()
    expect(console.page.get_by_role("dialog").get_by_role("alert")).to_be_visible()
    expect(console.button("Create table")).to_be_disabled()
