"""The SQL in a .test file, for tests that put it to another use."""

import re


def sql_records(path):
    """The first line and the SQL of each query and statement."""
    for record in path.read_text().split("\n\n"):
        head, _, body = re.sub(r"\A(#.*\n)+", "", record).partition("\n")
        if head.startswith(("query", "statement")):
            yield head, re.split(r"\n----$", body, flags=re.MULTILINE)[0].strip().rstrip(";")
