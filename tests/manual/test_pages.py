"""Every block of the README and of the guides runs, and prints what the page shows."""

import re
import socket
from pathlib import Path

import pytest

from tests.iceberg.served.spark import SETTINGS
from tests.manual import reader as reading
from tests.manual.pages import ROOT, RUN_PAGES, page_name
from tests.manual.reader import INSTALLS, START_SERVICE, Reader
from tests.server.harness import python_packages
from tests.services.process import dev


def with_deltalake(reader):
    reader.add_to_path("PYTHONPATH", python_packages("delta"))


def with_document_programs(reader):
    reader.add_to_path("PATH", *dev("service", "documents"))


def with_spark(reader):
    java_home, packages, jar = dev("spark")
    artifact, version = Path(jar).stem.rsplit("-", 1)
    reader.replacements[f"--packages org.apache.iceberg:{artifact}:{version} "] = f"--driver-class-path {jar} "
    reader.add_to_path("PYTHONPATH", packages)
    reader.add_to_path("PATH", f"{packages}/pyspark/bin")
    # Java can look up no name but these.
    (hosts := reader.scratch / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
    java = f"-Djdk.net.hosts.file={hosts} -Djava.io.tmpdir={reader.scratch} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings = SETTINGS | {"spark.driver.extraJavaOptions": java}
    del settings["spark.sql.extensions"]  # the page's to set
    (reader.scratch / "spark-defaults.conf").write_text("".join(f"{name} {settings[name]}\n" for name in settings))
    reader.env |= {
        "JAVA_HOME": java_home,
        "SPARK_HOME": f"{packages}/pyspark",
        "SPARK_CONF_DIR": str(reader.scratch),
        "SPARK_LOCAL_IP": "127.0.0.1",
    }


# What a page tells its reader to have at hand.
NEEDS = {
    "delta": with_deltalake,
    "documents": with_document_programs,
    "iceberg-with-spark": with_spark,
    "run-a-server": Reader.add_tarball,
}


@pytest.mark.parametrize("page", RUN_PAGES, ids=page_name)
def test_page(reader, page):
    if page.stem in NEEDS:
        NEEDS[page.stem](reader)
    reader.follow(page.read_text())


def test_what_is_stood_in_for_is_in_the_manual_and_runs_elsewhere():
    manual = "".join(page.read_text() for page in RUN_PAGES)
    assert [command for command in (*INSTALLS, START_SERVICE) if command not in manual] == []
    fixtures = re.findall(r"^def (\w+)", (ROOT / "tests/packaging/conftest.py").read_text(), re.MULTILINE)
    assert set(INSTALLS.values()) <= set(fixtures)


def fenced(*parts):
    return "".join(f"```{language}\n{text}\n```\n\n" for language, text in parts)


@pytest.mark.parametrize(
    ("markdown", "complaint"),
    [
        (fenced(("yaml", "steps: []")), "no way to run"),
        (fenced(("", "true")), "no way to run"),
        ("1. Then:\n   ```sh\n   false\n   ```\n", "would not be run"),
        ("Then:\n\n    false\n", "would not be run"),
        (fenced(("text", "14")), "output of nothing"),
        (fenced(("python", "# job.py\nprint(1)")), "nothing uses job.py"),
        (fenced(("sh", "false | cat\ntrue")), "exit status 1"),
        (fenced(("sh", "echo 114"), ("text", "14")), "another output"),
        (fenced(("sh", "tarn serve --no-such-flag")), "no-such-flag"),
        (fenced(("sh", "pip install pytest==1")), "exit status 1"),
        (fenced(("sql", "SELECT 1;")), "no server"),
        (fenced(("sh", "tarn serve"), ("sql", "SELECT 1 AS n;"), ("text", "N\n2")), "another result"),
    ],
    ids=lambda value: "page" if "\n" in value else value,
)
def test_a_wrong_page_fails(reader, monkeypatch, markdown, complaint):
    monkeypatch.setattr(reading, "TASK_SECONDS", 0)
    with pytest.raises(AssertionError, match=complaint):
        reader.follow(markdown)
