"""Relative links lead to files and headings that exist, and the README leads to every page."""

import re
from collections import Counter

import pytest

from tests.manual.pages import ALL_PAGES, ROOT, page_name, prose


def links(page):
    """Each relative link's text, file and anchor."""
    text = re.sub(r"`[^`\n]*`", "code", prose(page.read_text()))
    for link in re.findall(r"\]\(([^)\s]+)\)", text):
        if not re.match(r"\w+:", link):
            path, _, anchor = link.partition("#")
            yield link, (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.*)$", prose(page.read_text()), re.MULTILINE)
    counts = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{name}-{n}" if n else name for name, count in counts.items() for n in range(count)}


def broken_links(page):
    return [link for link, file, anchor in links(page) if not file.exists() or (anchor and anchor not in anchors(file))]


@pytest.mark.parametrize("page", ALL_PAGES, ids=page_name)
def test_links_resolve(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    (page := tmp_path / "a.md").write_text("# `tarn check`\n[1](a.md#tarn-check) [2](#check) [3](b.md)\n")
    assert broken_links(page) == ["#check", "b.md"]


def test_the_readme_links_to_every_page():
    readme = ROOT / "README.md"
    assert set(ALL_PAGES) - {file for _, file, _ in links(readme)} == {readme}
