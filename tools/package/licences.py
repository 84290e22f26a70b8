"""Finds whose code is in the packages, and gathers each one's licence. A missing text is an error."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.package import conda
from tools.package.toolchain import ROOT, PackageError, Toolchain, run

GCC_LICENCE = "GPL-3.0-only WITH GCC-exception-3.1"
LICENCE_FILE = re.compile(r"(LICEN[CS]E|COPYING|NOTICE)[^/]*$")
NPM_PACKAGE = re.compile(r".*node_modules/(@[^/]+/)?[^/]+")

DUCKDB_TEST_CODE = {"catch", "imdb"}  # in third_party, but not in the library
DUCKDB_OTHER_FOLDERS = {
    "alp": "src/include/duckdb/storage/compression/alp",
    "alprd": "src/include/duckdb/storage/compression/alprd",
    "icu": "extension/icu",
    "jemalloc": "extension/jemalloc",
}
# Borrowed code whose notice is a comment in a header. The Apache licence that two of them name is also Tarn's.
DUCKDB_HEADER_NOTICES = {
    "adbc": "src/include/duckdb/common/adbc/adbc.h",
    "merge-sort-tree": "src/include/duckdb/execution/merge_sort_tree.hpp",
    "nanoarrow": "src/include/duckdb/common/arrow/nanoarrow/nanoarrow.h",
}


@dataclass(frozen=True)
class Component:
    folder: str
    description: str
    texts: dict[str, bytes]  # by path within the folder


def texts_under(folder: Path, files: Iterable[Path]) -> dict[str, bytes]:
    return {str(file.relative_to(folder)): file.read_bytes() for file in files if file.is_file()}


def included_headers(toolchain: Toolchain) -> set[Path]:
    """Header-only and static libraries leave no other trace in the program."""
    records = run("ninja", "-C", toolchain.build, "-t", "deps").split("\n\n")
    # The tests' objects are under tests/.
    lines = {line for record in records if record.startswith("CMakeFiles/") for line in record.splitlines()[1:]}
    if not lines:
        raise PackageError(f"{toolchain.build} has no record of the headers that were compiled")
    # CMake writes these from Tarn's own sources: the batches, and the text of runtime.js.
    generated = re.compile(r"/Unity/|worker/runtime_text\.h$")
    return {toolchain.build / line.strip() for line in lines if not generated.search(line)}


def owners(toolchain: Toolchain, packages: dict[str, conda.Package], files: Iterable[Path]) -> list[conda.Package]:
    prefix = toolchain.prefix.resolve()
    owner_of = {file: name for name, package in packages.items() for file in package.files}
    names = set()
    for file in map(Path.resolve, files):
        if file.is_relative_to(prefix) and (name := owner_of.get(str(file.relative_to(prefix)))):
            names.add(name)
        elif not any(file.is_relative_to(known.resolve()) for known in (ROOT / "src", toolchain.duckdb_source)):
            raise PackageError(f"no licence is known for {file}")
    return [packages[name] for name in sorted(names)]


def conda_component(toolchain: Toolchain, packages: dict[str, conda.Package], package: conda.Package) -> Component:
    if package.licence == GCC_LICENCE:  # GCC's packages carry only the exception
        gpl = conda.licence_folder(toolchain, packages["binutils_impl_linux-64"]) / "COPYING3"
        exception = toolchain.prefix / "share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION"
        texts = {file.name: file.read_bytes() for file in (gpl, exception)}
    else:
        folder = conda.licence_folder(toolchain, package)
        notices = (toolchain.prefix / file for file in package.files if Path(file).name == "NOTICE")
        texts = texts_under(folder, folder.rglob("*")) | {file.name: file.read_bytes() for file in notices}
    return Component(package.name, f"{package.version}, {package.licence}", texts)


def notice_in(header: Path) -> dict[str, bytes]:
    for is_comment, lines in itertools.groupby(header.read_text().splitlines(), lambda line: line.startswith("//")):
        text = "".join(f"{line.removeprefix('//').strip()}\n" for line in lines)
        if is_comment and "License" in text:
            apache = {"LICENSE": (ROOT / "LICENSE").read_bytes()} if "Apache License" in text else {}
            return {"NOTICE": text.encode()} | apache
    return {}


def duckdb_components(source: Path) -> Iterator[Component]:
    folders = {path.name: path for path in (source / "third_party").iterdir() if path.is_dir()}
    folders |= {name: source / path for name, path in DUCKDB_OTHER_FOLDERS.items()}
    for name in folders.keys() - DUCKDB_TEST_CODE:
        files = (file for file in folders[name].rglob("*") if LICENCE_FILE.match(file.name))
        yield Component(f"libduckdb/{name}", "inside DuckDB", texts_under(folders[name], files))
    for name, header in DUCKDB_HEADER_NOTICES.items():
        yield Component(f"libduckdb/{name}", "inside DuckDB", notice_in(source / header))


def console_components(build: Path) -> Iterator[Component]:
    """The npm packages that esbuild put in the web console."""
    output = build / "console"
    inputs = json.loads((output / "inputs.json").read_text())["inputs"]
    for folder in {output / found[0] for path in inputs if (found := NPM_PACKAGE.match(path))}:
        package = json.loads((folder / "package.json").read_text())
        texts = texts_under(folder, (file for file in folder.iterdir() if LICENCE_FILE.match(file.name)))
        yield Component(f"console/{package['name']}", f"{package['version']}, {package['license']}", texts)


def write_licences(toolchain: Toolchain, bundled: Iterable[Path], folder: Path) -> None:
    """`bundled` are the toolchain's files that are copied into the packages."""
    packages = conda.installed(toolchain.prefix)
    used = owners(toolchain, packages, [*bundled, *included_headers(toolchain)])
    components = [conda_component(toolchain, packages, package) for package in used]
    components += duckdb_components(toolchain.duckdb_source)
    components += console_components(toolchain.build)
    index = "Tarn contains this software. Each folder here holds its licence.\n"
    index += "conda-forge built the libraries; its recipe of each version names the source.\n"
    index += "Those under console/ are npm packages.\n\n"
    for component in sorted(components, key=lambda component: component.folder):
        if not any(component.texts.values()):
            raise PackageError(f"no licence text was found for {component.folder}")
        index += f"{component.folder}: {component.description}\n"
        for name, text in component.texts.items():
            path = folder / component.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
    (folder / "README").write_text(index)
