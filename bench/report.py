"""Figures with their targets, and the table that shows them."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.context import Context
from bench.peer import VERSION

DUCKDB = f"DuckDB {VERSION}"


@dataclass(frozen=True)
class Figure:
    """Less is better, in every unit."""

    name: str
    unit: str
    ours: float
    theirs: float | None
    target: str
    met: bool
    peer: str = DUCKDB


def speedup(name: str, seconds: tuple[float, float], at_least: float, peer: str = DUCKDB) -> Figure:
    ours, theirs = seconds
    target = f"ratio at least {at_least:g}"
    return Figure(name, "ms", ours * 1000, theirs * 1000, target, theirs >= ours * at_least, peer)


def amount(value: float, unit: str) -> str:
    return f"{value:,.{0 if value >= 100 or isinstance(value, int) else 1}f} {unit}"


def table_row(figure: Figure) -> str:
    theirs, ratio = "", ""
    if figure.theirs is not None:
        theirs, ratio = amount(figure.theirs, figure.unit), f"{figure.theirs / figure.ours:.2f}"
    verdict = "" if not figure.target else "met" if figure.met else "**missed**"
    return f"| {figure.name} | {amount(figure.ours, figure.unit)} | {theirs} | {ratio} | {figure.target} | {verdict} |"


def cpu_model() -> str:
    model = re.search(r"^model name\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return model[1] if model else "Unknown CPU"


def markdown(figures: Sequence[Figure], context: Context) -> str:
    lines = [
        f"{cpu_model()}, {os.process_cpu_count()} cores; {context.threads} threads each; warm file cache.",
        f"Times are medians of {context.runs} runs. The ratio is the peer's figure over Tarn's.",
        "DuckDB's times leave out Python's start-up; its memory includes the interpreter.",
    ]
    if context.scale != 1:
        lines.append(f"The data is at scale {context.scale:g}; the targets are set for scale 1.")
    for peer in dict.fromkeys(figure.peer for figure in figures):
        lines += ["", f"| Figure | Tarn | {peer} | Ratio | Target | Result |", "|---|--:|--:|--:|---|---|"]
        lines += [table_row(figure) for figure in figures if figure.peer == peer]
    return "\n".join(lines)
