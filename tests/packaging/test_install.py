"""The tarball, the wheel and the git URL each give a program that needs nothing from the build."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pexpect
import pyarrow as pa
import pytest
from installs import HANG_SECONDS, PREFIX, ROOT, run
from pyarrow import orc

GLIBC_FILE = re.compile(r"ld-linux-x86-64\.so\.2|lib(c|m|dl|pthread|resolv|rt)\.so\.\d")


@pytest.fixture(params=["tarball", "wheel", "git"])
def install(request):
    """The `tarn` command, and the folder of the program behind it."""
    if request.param == "tarball":
        folder = request.getfixturevalue("tarball_folder")
        return folder / "tarn", folder
    environment = request.getfixturevalue(f"{request.param}_environment")
    return environment.folder / "bin/tarn", environment.site_packages / "tarn/program"


def assert_runs_only_its_own_code(maps, folder, plugin):
    code = {Path(path) for path in re.findall(r"^\S+ r-xp \S+ \S+ \S+ +(/.*)$", maps, re.MULTILINE)}
    assert {folder / "tarn", folder / plugin, folder / "lib/libduckdb.so"} <= code
    foreign = [path for path in code if not path.is_relative_to(folder) and not GLIBC_FILE.fullmatch(path.name)]
    if plugin == "tarn-aws.so":  # Amazon's SDK loads libnuma if the system has it, and does without it otherwise
        foreign = [path for path in foreign if not path.name.startswith("libnuma.so")]
    assert foreign == []
    assert str(PREFIX) not in maps


def test_demo_runs_in_an_empty_environment(install, tmp_path):
    command, _ = install
    assert "Harbour, east" in run(command, "demo", env={}, cwd=tmp_path).stdout
    assert "invalid identifier" in run(command, "sql", "-q", "SELECT x", env={}, status=1).stderr


def test_orc_and_time_zones_use_only_the_package_and_glibc(install, tmp_path):
    command, folder = install
    orc.write_table(pa.table({"seen": [datetime(2024, 7, 1, 12)]}), tmp_path / "a.orc")
    script = f"""CREATE STAGE s URL = 'file://{tmp_path}/' FILE_FORMAT = (TYPE = ORC);
        SELECT CONVERT_TIMEZONE('UTC', 'Asia/Kathmandu', $1:seen::TIMESTAMP_NTZ) AS seen, SHA1('abc') AS h FROM @s;\n"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([command, "sql", "--format", "json"], env={}, cwd=tmp_path, **pipes) as process:
        print(script, file=process.stdin, flush=True)
        _, answer = process.stdout.readline(), process.stdout.readline()
        maps = Path(f"/proc/{process.pid}/maps").read_text()
    assert json.loads(answer) == [{"SEEN": "2024-07-01T17:45:00", "H": "a9993e364706816aba3e25717850c26c9cd0d89d"}]
    assert_runs_only_its_own_code(maps, folder, "tarn-orc.so")
    assert (folder / "zoneinfo/Asia/Kathmandu").read_bytes().startswith(b"TZif")


def test_javascript_runs_in_the_sessions_time_zone(install, tmp_path):
    command, _ = install
    script = """ALTER SESSION SET TIMEZONE = 'Asia/Kathmandu';
        CREATE FUNCTION f() RETURNS VARCHAR LANGUAGE JAVASCRIPT AS 'return new Date(1e12).getTimezoneOffset()';
        SELECT f() AS minutes"""
    assert run(command, "sql", "--format", "csv", "-q", script, env={}, cwd=tmp_path).stdout.endswith("MINUTES\n-345\n")


def test_python_runs_in_the_sessions_time_zone(install, tmp_path):
    command, _ = install
    script = """ALTER SESSION SET TIMEZONE = 'Asia/Kathmandu';
CREATE FUNCTION f() RETURNS INT LANGUAGE PYTHON RUNTIME_VERSION = '3.13' HANDLER = 'f' AS $$
import time
def f(): return time.localtime(1e9).tm_gmtoff // 60
$$;
SELECT f() AS minutes"""
    result = run(command, "sql", "--python", sys.executable, "--format", "csv", "-q", script, env={}, cwd=tmp_path)
    assert result.stdout.endswith("MINUTES\n345\n")


@pytest.mark.parametrize(
    ("plugin", "url"),
    [
        ("tarn-aws.so", "s3://lake/"),
        ("tarn-azure.so", "azure://acme.blob.core.windows.net/lake/"),
        ("tarn-google.so", "gcs://lake/"),
    ],
)
def test_each_clouds_plugin_reaches_the_network_with_only_the_package_and_glibc(install, plugin, url, tmp_path):
    command, folder = install
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(HANG_SECONDS)
        endpoint = f"http://127.0.0.1:{listener.getsockname()[1]}"
        env = {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AZURE_STORAGE_CONNECTION_STRING": f"AccountName=acme;BlobEndpoint={endpoint}/acme",
            "CLOUD_STORAGE_EMULATOR_ENDPOINT": endpoint,
        }
        arguments = [command, "sql", "-q", f"CREATE STAGE s URL = '{url}'; LIST @s"]
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(arguments, env=env, cwd=tmp_path, **pipes) as process, listener.accept()[0] as connection:
            assert connection.recv(65536).startswith(b"GET /")
            maps = Path(f"/proc/{process.pid}/maps").read_text()
            connection.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
            error = process.stderr.read()
    assert (process.returncode, f"Cannot list '{url}'" in error) == (1, True), error
    assert_runs_only_its_own_code(maps, folder, plugin)


def test_no_file_names_or_links_to_the_build(install):
    _, folder = install
    for path in folder.rglob("*"):
        assert not path.is_symlink()
        content = path.read_bytes() if path.is_file() else b""
        assert [place for place in (PREFIX, ROOT / "build", ROOT / "src") if bytes(place) in content] == [], path


def test_the_tarball_has_the_systemd_unit(tarball_folder):
    assert (tarball_folder / "tarn.service").read_text() == (ROOT / "packaging/tarn.service").read_text()


def test_a_link_to_the_program_works_and_the_library_path_does_not_matter(tarball_folder, tmp_path):
    (tmp_path / "tarn").symlink_to(tarball_folder / "tarn")
    (tmp_path / "libduckdb.so").write_text("another version")
    result = run(tmp_path / "tarn", "sql", "--format", "csv", "-q", "SELECT 1 a", env={"LD_LIBRARY_PATH": tmp_path})
    assert result.stdout == "A\n1\n"


@pytest.mark.filterwarnings("ignore:.*use of forkpty")  # the child only execs
def test_the_shell_finds_the_systems_terminal_descriptions(tarball_folder, tmp_path):
    def greeting(terminal):
        env = {"TERM": terminal, "HOME": str(tmp_path)}
        with pexpect.spawn(str(tarball_folder / "tarn"), ["sql"], env=env, timeout=HANG_SECONDS) as shell:
            shell.expect("> $")
            return shell.before.decode()

    assert "dumb terminal" in greeting("no-such-terminal")
    assert "dumb terminal" not in greeting("xterm")


def test_the_wheels_tag_is_the_newest_glibc_that_a_symbol_needs(packages, wheel_environment):
    folder = wheel_environment.site_packages / "tarn/program"
    files = [folder / "tarn", folder / "tarn-js", folder / "tarn-confine", *folder.glob("**/*.so*")]
    symbols = run(PREFIX / "bin/x86_64-conda-linux-gnu-objdump", "--dynamic-syms", *files).stdout
    newest = max(map(int, re.findall(r"GLIBC_2\.(\d+)", symbols)))
    assert packages[".whl"].name.endswith(f"-py3-none-manylinux_2_{newest}_x86_64.whl")
    assert f"glibc 2.{newest} " in (ROOT / "docs/installing.md").read_text()


@pytest.mark.parametrize(
    ("component", "words"),
    [
        ("libduckdb", "Stichting DuckDB Foundation"),
        ("libduckdb/jemalloc", "Jason Evans"),
        ("libduckdb/libpg_query", "Lukas Fittl"),
        ("libduckdb/nanoarrow", "Licensed to the Apache Software Foundation"),
        ("aws-sdk-cpp", "Apache License"),
        ("azure-storage-blobs-cpp", "Microsoft"),
        ("libcurl", "Daniel Stenberg"),
        ("libgoogle-cloud-storage", "Apache License"),
        ("libgrpc", "Apache License"),
        ("cli11", "University of Cincinnati"),
        ("console/@codemirror/view", "Marijn Haverbeke"),
        ("cpp-httplib", "yhirose"),
        ("croaring", "The CRoaring project"),
        ("fast_float", "The fast_float authors"),
        ("jwt-cpp", "Dominik Thalhammer"),
        ("nlohmann_json", "Niels Lohmann"),
        ("libstdcxx", "GCC RUNTIME LIBRARY EXCEPTION"),
        ("libstdcxx", "GNU GENERAL PUBLIC LICENSE"),
        ("orc", "This product includes software developed"),
        ("quickjs", "Fabrice Bellard"),
        ("tzdata", "public domain"),
    ],
)
def test_licences_are_in_both_packages(tarball_folder, wheel_environment, component, words):
    for licences in (tarball_folder / "licenses", next(wheel_environment.site_packages.glob("tarn-*/licenses"))):
        texts = [path.read_text() for path in (licences / "third-party" / component).rglob("*") if path.is_file()]
        assert any(words in text for text in texts)


def test_a_missing_licence_stops_the_packaging(packages, tmp_path):
    cache = Path(os.environ["TARN_CACHE"])
    source = next(path.parent for path in cache.glob("duckdb-*/LICENSE"))
    script = f"""
from pathlib import Path
from tools.package import licences, toolchain
licences.DUCKDB_OTHER_FOLDERS["parquet-extension"] = "extension/parquet"
places = map(Path, {[str(place) for place in (ROOT / "build/release", PREFIX, source, cache)]})
licences.write_licences(toolchain.Toolchain(*places, ""), [], Path({str(tmp_path)!r}))"""
    result = run(sys.executable, "-c", script, cwd=ROOT, status=1)
    assert "no licence text was found for libduckdb/parquet-extension" in result.stderr


def test_pip_says_what_is_missing_without_conda(repository, tmp_path):
    (tools := tmp_path / "bin").mkdir()
    for name in ("bash", "cut", "dirname", "flock", "mkdir", "sha256sum", "uname"):
        (tools / name).symlink_to(shutil.which(name))
    pip = [sys.executable, "-m", "pip", "wheel", "--no-index", "--disable-pip-version-check", repository]
    result = run(*pip, env={"PATH": tools, "HOME": tmp_path}, cwd=tmp_path, status=1)
    assert "needs micromamba, mamba or conda" in result.stderr
