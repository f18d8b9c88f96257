"""Runs clang-tidy on every core, over the sources that are new or changed since they last passed.

The record of passes has a digest for each source: of its content, of the project headers that it includes and of the
configuration. Paths and times play no part, so a record that is committed holds for any clone.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Most of the time goes on the standard library's templates, so those that a file does not use are left unparsed.
CLANG_FLAGS = ["-Wno-unknown-warning-option", "-Wreserved-identifier", "-fdelayed-template-parsing"]
# Without its precompiled header, a file must also include what it needs.
PRECOMPILED = re.compile(r" -fpch-preprocess| -Winvalid-pch -include \S+")
GCC_TUNING = re.compile(r"-fno-tree-|-fvect-cost-model|--param")


@dataclass(frozen=True)
class Unit:
    """A source file and one way to compile it."""

    source: Path
    directory: Path
    compiler: str
    flags: list[str]


def units_of_build(build: Path) -> dict[Path, Unit]:
    """Kernel sources are compiled once per instruction set; their AVX2 form stands for all."""
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        compiler, *arguments = shlex.split(PRECOMPILED.sub("", entry["command"]))
        output = arguments.index("-o")  # CMake ends each command with `-o OBJECT -c SOURCE`.
        source = Path(entry["file"]).resolve()
        if source not in units or "avx2" in arguments[output + 1].split(".dir/")[0]:
            units[source] = Unit(source, Path(entry["directory"]), compiler, arguments[:output])
    return units


def unit_of_user_program(source: Path, build: Path) -> Unit:
    """A source that the build does not compile is a program written against the public headers."""
    compiler, standard = ("gcc", "-std=c99") if source.suffix == ".c" else ("g++", "-std=c++17")
    return Unit(source, ROOT, compiler, [standard, f"-I{ROOT}", f"-I{ROOT / 'include'}", f"-isystem{build}"])


@cache
def tidy_version() -> bytes:
    report = subprocess.check_output(["clang-tidy", "--version"])
    return b"".join(line for line in report.splitlines() if b"version" in line)


def digest(unit: Unit) -> str:
    rule = subprocess.check_output([unit.compiler, *unit.flags, "-MM", unit.source], cwd=unit.directory, text=True)
    files = [unit.directory / name for name in shlex.split(rule.replace("\\\n", " "))[1:]]
    files += [folder / ".clang-tidy" for folder in unit.source.parents if (folder / ".clang-tidy").exists()]
    contents = [tidy_version(), *(file.read_bytes() for file in files)]
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:16]


def verify(unit: Unit, passed: set[str]) -> str | None:
    """Its line in the record, or None if it fails."""
    name = unit.source.relative_to(ROOT)
    line = f"{name} {digest(unit)}"
    if line in passed:
        return line
    flags = [flag for flag in unit.flags if not GCC_TUNING.match(flag)]
    command = ["clang-tidy", "--quiet", str(unit.source), "--", *flags, *CLANG_FLAGS]
    result = subprocess.run(command, cwd=unit.directory, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(f"FAILED {name}\n{result.stdout}{result.stderr}", flush=True)
        return None
    print(f"ok     {name}", flush=True)
    return line


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the folder with compile_commands.json")
    parser.add_argument("--record", type=Path, required=True, help="the file that remembers what has passed")
    parser.add_argument("sources", type=Path, nargs="+")
    options = parser.parse_args()

    passed = set(options.record.read_text().splitlines())
    built = units_of_build(options.build)
    units = [
        built.get(source) or unit_of_user_program(source, options.build.resolve())
        for source in map(Path.resolve, options.sources)
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = [line for line in pool.map(partial(verify, passed=passed), units) if line]
    options.record.write_text("".join(f"{line}\n" for line in clean))
    print(f"clang-tidy: {len(clean)} of {len(units)} files are clean")
    return 0 if len(clean) == len(units) else 1


if __name__ == "__main__":
    sys.exit(main())
