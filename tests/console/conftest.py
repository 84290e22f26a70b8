"""The web console in Chromium, on a real server. The tests leave screenshots in build/screenshots."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.clouds.served import served
from tests.server.harness import QUIET_CLIENTS, python_packages

os.environ |= QUIET_CLIENTS
sys.path[:0] = [python_packages("playwright"), python_packages("delta")]
pytest.register_assert_rewrite("tests.console.console")

from playwright.sync_api import sync_playwright  # noqa: E402

from tests.console.console import Console  # noqa: E402
from tests.console.sample_lake import BUCKET, fill_lake  # noqa: E402

CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def find_chromium():
    def on_path():
        return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)

    if not on_path() and os.geteuid() == 0 and shutil.which("apt-get"):
        apt = ["apt-get", "--quiet", "--yes", "--option", "DPkg::Lock::Timeout=300"]
        for command in (["update"], ["install", "--no-install-recommends", "chromium", "fonts-dejavu-core"]):
            subprocess.run(apt + command, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})
    return on_path() or pytest.exit("The console's tests need chromium on PATH: apt-get install chromium", returncode=1)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Holds the sample lake. A test that changes something does so in objects of its own."""
    scratch = tmp_path_factory.mktemp("console")
    files = scratch / "files"
    files.mkdir()
    with served(scratch, "--allow-local", files, "--map", f"{BUCKET}={files}") as lake:
        lake.files = files
        fill_lake(lake)
        yield lake


@pytest.fixture
def start_server(tmp_path):
    """Starts one with an empty lake."""
    with ExitStack() as servers:
        yield lambda *flags: servers.enter_context(served(tmp_path, *flags))


@pytest.fixture
def open_console(browser):
    """Opens a server's login page. After the test, the page must have behaved."""
    consoles = []

    def open_page(server):
        consoles.append(Console(browser, server))
        return consoles[-1]

    yield open_page
    for console in consoles:
        console.close()


@pytest.fixture
def console(open_console, server):
    """Logged in to the sample lake as ADMIN."""
    return open_console(server).log_in()
