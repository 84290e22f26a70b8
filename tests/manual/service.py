"""The systemd unit."""

import re

from tests.manual.pages import ROOT

UNIT = ROOT / "packaging/tarn.service"


def settings(text):
    """The NAME=VALUE lines of a unit, or of its environment file."""
    return dict(re.findall(r"^(\w+)=(.*)$", text, re.MULTILINE))
