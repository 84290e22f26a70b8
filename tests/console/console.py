"""One browser tab on the console, and what people do in it."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.server.harness import PASSWORD, ROOT

SCREENSHOTS = ROOT / "build/screenshots"
PATIENCE_MS = 60_000  # only ends a hang
expect.set_options(timeout=PATIENCE_MS)


class Console:
    def __init__(self, browser, server):
        self.server = server
        self.context = browser.new_context(viewport={"width": 1280, "height": 760})
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = self.context.new_page()
        self.problems, self.urls = [], []
        self.page.on("console", self.note_message)  # violations of the content security policy come this way too
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("request", lambda request: self.urls.append(request.url))
        self.page.goto(server.url)

    def note_message(self, message):
        if message.type == "error":
            self.problems.append(message.text)

    def forgive(self, words):
        """Chromium logs each refusal of a request, also one that the console expects."""
        self.problems = [problem for problem in self.problems if words not in problem]

    def close(self):
        injected = self.page.locator("[data-injected]").count()
        self.context.close()
        assert injected == 0
        assert self.problems == []
        # The last two are the parts of Chromium's own PDF viewer.
        own = (f"{self.server.url}/", f"blob:{self.server.url}/", "data:", "chrome-extension://", "chrome://")
        assert [url for url in self.urls if not url.startswith(own) or "token=" in url or "tarn-session" in url] == []

    def submit_login(self, user, password):
        self.page.get_by_label("User").fill(user)
        self.page.get_by_label("Password").fill(password)
        self.page.keyboard.press("Enter")

    def log_in(self, user="ADMIN", password=PASSWORD):
        self.submit_login(user, password)
        expect(self.button("Log out")).to_be_visible()
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def tab(self, name):
        return self.page.get_by_role("tab", name=name)

    def row(self, text):
        return self.page.get_by_role("row").filter(has_text=text)

    def pick(self, label, name):
        menu = self.page.get_by_label(label)
        menu.select_option(name)
        expect(menu).not_to_have_attribute("aria-busy", "true")

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def visit(self, screen, name, schema="PUBLIC", **more):
        query = urlencode({"database": "TARN", "schema": schema, "name": name} | more)
        self.page.goto(f"{self.server.url}/#{screen}?{query}")

    @property
    def editor(self):
        return self.page.get_by_role("textbox", name="SQL")

    @property
    def cells(self):
        return self.page.get_by_role("gridcell")

    def write(self, sql):
        self.editor.press("Control+a")
        self.page.keyboard.insert_text(sql)

    def run(self, sql):
        """Runs every statement, and waits for the end."""
        self.write(sql)
        self.editor.press("Control+Shift+Enter")
        expect(self.button("Run")).to_be_enabled()

    def photograph(self, name):
        expect(self.page.locator(".slot[aria-busy]")).to_have_count(0)
        for scheme in ("dark", "light"):
            self.page.emulate_media(color_scheme=scheme)
            self.page.screenshot(path=SCREENSHOTS / f"{name}-{scheme}.png")
