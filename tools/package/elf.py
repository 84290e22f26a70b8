"""What programs and shared libraries need from each other and from the system."""

import re
from collections.abc import Iterable
from pathlib import Path

from tools.package.toolchain import PackageError, Toolchain, run

GLIBC = {
    "ld-linux-x86-64.so.2",
    "libc.so.6",
    "libdl.so.2",
    "libm.so.6",
    "libpthread.so.0",
    "libresolv.so.2",
    "librt.so.1",
}


def describe(toolchain: Toolchain, option: str, *files: Path) -> str:
    return run("env", "LC_ALL=C", toolchain.binutil("readelf"), "--wide", option, *files)


def needed_libraries(toolchain: Toolchain, programs: list[Path]) -> list[Path]:
    """All but glibc's, direct or not, under the names that the loader asks for."""
    found: set[str] = set()
    unread = programs
    while unread:
        names = set(re.findall(r"\(NEEDED\).*\[(.+)\]", describe(toolchain, "--dynamic", *unread))) - GLIBC - found
        found |= names
        unread = [toolchain.prefix / "lib" / name for name in names]
        if missing := sorted(library.name for library in unread if not library.is_file()):
            raise PackageError(f"the program needs libraries from outside the toolchain: {', '.join(missing)}")
    return [toolchain.prefix / "lib" / name for name in sorted(found)]


def oldest_glibc(toolchain: Toolchain, files: Iterable[Path]) -> tuple[int, int]:
    """The first release that can load them all."""
    versions = set(re.findall(r"Name: GLIBC_(\S+) +Flags", describe(toolchain, "--version-info", *files)))
    if unknown := sorted(version for version in versions if not re.fullmatch(r"\d+(\.\d+)+", version)):
        raise PackageError(f"no release of glibc is known for GLIBC_{unknown[0]}")
    return max((int(version.split(".")[0]), int(version.split(".")[1])) for version in versions)
