"""Runs a query here and on Trino, and counts how that went."""

import math
from dataclasses import dataclass, field

from tests.trino.site import REFUSED


def outcome(db, session, sql):
    reply = db.lake.query(session, sql)
    if not reply["success"]:
        return reply["code"], reply["message"]
    data = reply["data"]
    types = [(column["name"], column["type"], column["precision"], column["scale"]) for column in data["rowtype"]]
    rows = [[comparable(text, kind[1]) for text, kind in zip(row, types, strict=True)] for row in data["rowset"]]
    return "ok", (types, rows if "ORDER BY" in sql.rpartition(")")[2] else sorted(rows, key=repr))


def comparable(text, kind):
    """Java's and C's functions of floats may differ in the last digit."""
    if kind != "real" or text is None or not math.isfinite(float(text)):
        return text
    return f"{float(text) + 0.0:.13g}"


@dataclass
class Tally:
    same: int = 0
    refused: int = 0
    local: int = 0  # those that Tarn answered or rejected by itself
    differences: list = field(default_factory=list, repr=False)

    def compare(self, db, sql):
        """Returns the refusal, if there was one. Both must fail, but which row fails first is not defined."""
        ours, theirs = outcome(db, db.local_session, sql), outcome(db, db.big_session, sql)
        if theirs[0] == REFUSED:
            self.refused += 1
            return theirs[1]
        both_fail = "ok" not in (ours[0], theirs[0]) and theirs[0] != "090231"
        if ours != theirs and not both_fail:
            self.differences.append(f"{sql}\n  Tarn:  {difference(ours, theirs)}\n  Trino: {difference(theirs, ours)}")
        elif db.trino_id():
            self.same += 1
        else:
            self.local += 1
        return None


def difference(one, other):
    if one[0] != "ok" or other[0] != "ok" or one[1][0] != other[1][0]:
        return str(one)[:400]
    return str([row for row in one[1][1] if row not in other[1][1]] or one[1][1])[:400]
