"""The tarball: one folder, with the program and its systemd unit at its top."""

import tarfile
from pathlib import Path

from tools.package.bundle import Bundle, files_in
from tools.package.toolchain import ROOT


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    mode = 0o755 if entry.mode & 0o100 else 0o644
    return entry.replace(uid=0, gid=0, uname="", gname="", mode=mode, deep=False)


def write_tarball(bundle: Bundle, folder: Path) -> Path:
    top = f"tarn-{bundle.version}-linux-x86_64"
    path = folder / f"{top}.tar.gz"
    files = files_in(bundle.program, top) | files_in(bundle.licences, f"{top}/licenses")
    files[f"{top}/tarn.service"] = ROOT / "packaging/tarn.service"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for name, file in files.items():
            archive.add(file, name, filter=without_owner)
    return path
