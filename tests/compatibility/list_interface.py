#!/usr/bin/env python3
"""Lists what programs and scripts may rely on in a build of gpulap, one fact a line.

Usage: list_interface.py BUILD_FOLDER CAPTURE COMPILER_OPTION...
The options must find gpulap's headers and those of every API.
"""
import contextlib
import csv
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HEADERS = "words gpulap frame reader backend wgsl vulkan webgpu opencl cuda level_zero".split()


def run(*command: str | Path, text: str = "") -> str:
    return subprocess.check_output(command, input=text, encoding="latin-1")


def clang(*options: str) -> str:
    source = "".join(f"#include <gpulap/{name}.h>\n" for name in HEADERS)
    return run("clang", "-xc", "-std=c11", "-DCL_TARGET_OPENCL_VERSION=300", *options, "-", text=source)


def spelled(c_type: str) -> str:
    return c_type.replace("_Bool", "bool")


def enumerators(enum: dict[str, Any]) -> Iterator[str]:
    value = -1
    for constant in enum["inner"]:
        if constant["kind"] == "EnumConstantDecl":
            given = re.search(r'"value": "(-?\d+)"', json.dumps(constant))
            value = int(given[1]) if given else value + 1
            if not constant["name"].endswith("_COUNT"):  # those grow
                yield f"value {constant['name']} {value}"


def declarations(options: list[str]) -> Iterator[str]:
    dump = clang(*options, "-fsyntax-only", "-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=gpulap_")
    for text in re.findall(r"^\{$.*?^\}$", dump, re.MULTILINE | re.DOTALL):
        node = json.loads(text)
        if node["kind"] == "FunctionDecl":
            yield f"function {node['name']} {spelled(node['type']['qualType'])}"
        elif node["kind"] == "TypedefDecl":
            yield f"type {node['name']} {spelled(node['type']['qualType'])}"
        elif node["kind"] == "EnumDecl":
            yield from enumerators(node)


def layouts(options: list[str]) -> Iterator[str]:
    dump = clang(*options, "-fsyntax-only", "-Xclang", "-fdump-record-layouts-complete")
    for name, body, size in re.findall(r"\| struct (gpulap_\w+)\n(.*?)\[sizeof=(\d+)", dump, re.DOTALL):
        fields = re.findall(r"^ *(\d+) \|   (\S.*) (\w+)$", body, re.MULTILINE)
        for offset, c_type, field in fields:
            yield f"field {name}.{field} {offset} {spelled(c_type)}"
        if fields[0][2] != "size":  # those grow at the end
            yield f"size {name} {size}"


def macros(options: list[str]) -> Iterator[str]:
    for name, parameters in re.findall(r"^#define (gpulap_\w+)(\(.*?\))?", clang(*options, "-E", "-dM"), re.M | re.I):
        if not name.endswith("_H"):
            yield f"macro {name}{re.sub(r'[a-z_]+', '_', parameters)}"


def symbols(build: Path) -> Iterator[str]:
    for name in run("nm", "--dynamic", "--defined-only", "--format=just-symbols", build / "lib/libgpulap.so").split():
        yield f"symbol {name}"


def variables(build: Path) -> Iterator[str]:
    for path in ["bin/gpulap", "lib/libgpulap.so", "lib/libgpulap_cuda.so"]:
        constants = run("readelf", "--string-dump=.rodata", build / path)
        for name in re.findall(r"\]  (GPULAP_[A-Z_]+)$", constants, re.MULTILINE):
            if not name.endswith("_DESC"):  # a macro, which a message names
                yield f"variable {name}"


def flags(gpulap: Path) -> Iterator[str]:
    for command in re.findall(r"^  ([a-z]+) ", run(gpulap, "--help"), re.MULTILINE):
        for letter, name, value in re.findall(r"^  (-\w)?,? +(--[\w-]+)( [A-Z[])?", run(gpulap, command, "-h"), re.M):
            takes = {"": "", " [": " [VALUE]"}.get(value, " VALUE")
            yield from (f"flag {command} {form}{takes}" for form in (letter, name) if form)


def columns(gpulap: Path, capture: str) -> Iterator[str]:
    header = next(csv.reader(run(gpulap, "export", capture, "--format", "csv", "-o", "-").splitlines()))
    yield from (f"csv {place} {name}" for place, name in enumerate(header))
    with tempfile.TemporaryDirectory() as folder:
        run(gpulap, "export", capture, "-o", f"{folder}/run.sqlite")
        query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
        with contextlib.closing(sqlite3.connect(f"{folder}/run.sqlite")) as database:
            yield from (f"sqlite {table}.{name}" for table, name in database.execute(query))


def main() -> None:
    build, capture, options = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]
    gpulap = build / "bin/gpulap"
    facts = {*declarations(options), *layouts(options), *macros(options), *symbols(build), *variables(build),
             *flags(gpulap), *columns(gpulap, capture)}
    print(*sorted(facts), sep="\n")


if __name__ == "__main__":
    main()
