"""Puts a suite's tables into the manual, between two marks that name the suite, and its chart beside it."""

from collections.abc import Sequence
from pathlib import Path

from bench import chart, report
from bench.context import Context

CHARTS = {"scan": "Scan times: shorter is better"}
PAGES = {"trino": "scaling.md"}  # the others go to performance.md
NEXT_SECTION = "## Method"  # a suite that has no marks yet goes before it


def write(docs: Path, suite: str, figures: Sequence[report.Figure], context: Context) -> None:
    body = report.markdown(figures, context)
    if title := CHARTS.get(suite):
        image = f"images/{suite}.svg"
        (docs / image).parent.mkdir(exist_ok=True)
        (docs / image).write_text(chart.svg(title, figures))
        body += f"\n\n![{title}]({image})"

    page = docs / PAGES.get(suite, "performance.md")
    opening, closing = f"<!-- bench {suite} -->", f"<!-- end of {suite} -->"
    text = page.read_text()
    if opening not in text:
        text = text.replace(NEXT_SECTION, f"{opening}{closing}\n\n{NEXT_SECTION}", 1)
    page.write_text(f"{text[: text.index(opening)]}{opening}\n{body}\n{text[text.index(closing) :]}")
