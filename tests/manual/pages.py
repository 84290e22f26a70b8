"""The manual's pages, and their fenced blocks."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RUN_PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/guides/**/*.md"))]
ALL_PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/**/*.md"))]

FENCED = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def page_name(page):
    return str(page.relative_to(ROOT))


def prose(markdown):
    return FENCED.sub("", markdown)


@dataclass
class Block:
    line: int
    language: str
    text: str
    shown: str | None = None  # the end of its output, from the `text` block after it

    @property
    def file_name(self):
        """A block is a file to save if its first line is a comment with only that name."""
        named = re.match(r"(?:#|--) ([\w/-]+\.\w+)\n", self.text)
        return named and named[1]


def blocks(markdown):
    hidden = re.search(r"^[ >]*(```|~~~).*|\n\n(    |\t).*|<pre", prose(markdown), re.MULTILINE)
    assert not hidden, f"code outside a plain fence would not be run: {hidden[0]}"
    found = []
    for match in FENCED.finditer(markdown):
        block = Block(markdown.count("\n", 0, match.start()) + 1, *match.groups())
        if block.language != "text":
            found.append(block)
            continue
        has_source = found and found[-1].shown is None and not found[-1].file_name
        assert has_source, f"line {block.line} shows the output of nothing"
        found[-1].shown = block.text
    return found


def ends_with(output, shown):
    """By whole lines. An ellipsis stands for any text within one."""
    pattern = ".*".join(map(re.escape, shown.strip("\n").split("…")))
    return re.search(rf"^{pattern}\Z", output.rstrip("\n"), re.MULTILINE) is not None
