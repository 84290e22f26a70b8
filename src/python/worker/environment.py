"""What the user's code finds around it: the time zone, and Snowflake's own modules."""

import os
import sys
import time
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from . import builtin_module, staged_files

when_snowpark_is_imported: list[Callable[[], object]] = []


class SnowflakePackage(ModuleType):
    """The namespace package. Snowpark takes a second to import, which a function that only reads files is spared."""

    def __getattr__(self, name: str) -> Any:
        if name != "snowpark":
            raise AttributeError(f"module 'snowflake' has no attribute '{name}'")
        __import__("snowflake.snowpark")  # `import snowflake.snowpark.files` found that module and skipped this one
        return sys.modules["snowflake.snowpark"]

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name == "snowpark":  # as its import ends
            value.files = staged_files
            for action in when_snowpark_is_imported:
                action()


def set_time_zone(name: str) -> None:
    tarns_zones = os.path.join(os.path.dirname(os.path.dirname(__file__)), "zoneinfo")
    try:
        open(os.path.join(tarns_zones, name), "rb").close()
        os.environ["TZDIR"] = tarns_zones
    except OSError:  # the system's will do
        pass
    os.environ["TZ"] = name
    time.tzset()


def prepare_environment(time_zone: str) -> None:
    set_time_zone(time_zone)
    package = SnowflakePackage("snowflake")
    package.__path__ = [os.path.join(entry, "snowflake") for entry in sys.path]
    package.__spec__ = ModuleSpec("snowflake", None, is_package=True)
    package.__spec__.submodule_search_locations = package.__path__
    sys.modules.update({"snowflake": package, "snowflake.snowpark.files": staged_files, "_snowflake": builtin_module})
