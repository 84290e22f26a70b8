"""The Python examples of docs/installing.md run as printed, against the installed wheel."""

import re

from installs import ROOT


def test_python_examples(project):
    page = (ROOT / "docs/installing.md").read_text()
    examples = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert examples
    for example in examples:
        if "def test_" in example:
            assert " passed" in project.pytest(project.write("test_example.py", example))
        else:
            promised = re.findall(r"^ *print\(.*\)  # (.*)$", example, re.MULTILINE)
            assert project.script(example).splitlines() == promised
