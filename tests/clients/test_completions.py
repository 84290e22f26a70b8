"""`tarn completions`, in the shells themselves."""

import subprocess
from pathlib import Path

import pexpect
import pytest

from tests.services.process import dev

CASES = [("tarn inf", "infer"), ("tarn serve --allow-l", "--allow-local"), ("tarn lint mar", "marker.sql")]


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_the_tab_key(tarn, shell):
    (tarn.cwd / "marker.sql").touch()
    (tarn.cwd / "script").write_text(tarn.run("completions", shell).stdout)
    command = ["bash", "--norc"] if shell == "bash" else [str(Path(*dev("service", "shells"), "zsh")), "-f"]
    terminal = pexpect.spawn(command[0], command[1:], cwd=tarn.cwd, env=tarn.env, encoding="utf-8", timeout=120)
    try:
        setup = "" if shell == "bash" else "autoload compinit; compinit -u; "
        terminal.sendline(setup + 'source ./script; tarn() { echo "got:${*: -1}:"; }; echo "re""ady"')
        terminal.expect_exact("ready")
        for typed, completed in CASES:
            terminal.sendline(typed + "\t")
            terminal.expect(r"got:([^$:]*):")
            assert terminal.match[1] == completed
    finally:
        terminal.close(force=True)


@pytest.mark.parametrize(("typed", "completed"), CASES)
def test_fish(tarn, typed, completed):
    (tarn.cwd / "marker.sql").touch()
    script = tarn.run("completions", "fish").stdout + f"complete --do-complete '{typed}'"
    fish = [Path(*dev("service", "shells"), "fish"), "--no-config", "--command", script]
    offered = subprocess.run(fish, cwd=tarn.cwd, env=tarn.env, capture_output=True, text=True, check=True).stdout
    assert [line.split("\t")[0] for line in offered.splitlines()] == [completed]
