"""Usage: tidy.py BUILD_DIR SOURCE...

Runs clang-tidy on each folder's sources as one translation unit. Most of a file's cost
is in parsing the standard library, fmt and GoogleTest, which a folder then pays once.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"


@dataclass
class Unit:
    """The sources of one folder in one language."""

    compiled: list[Path] = field(default_factory=list)
    # Such as the stand-in for a library that is present. It would clash with its twin.
    left_out: list[Path] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


def clang_flags(command: str) -> list[str]:
    """What clang needs of a command for g++ or nvcc."""
    words = shlex.split(re.sub(r"-isystem[ =]", "-isystem", command))
    flags = ["-std=c++20"] + [w for w in words if w.startswith(("-D", "-I", "-isys"))]
    if nvcc := next((Path(w) for w in words if Path(w).name == "nvcc"), None):
        toolkit = nvcc.resolve().parents[1]
        flags += ["-xcuda", "--cuda-host-only", "-nocudalib", f"--cuda-path={toolkit}"]
        flags += [f"-isystem{toolkit}/include/cccl"]
    return flags


def sources_in(file: Path, build: Path) -> list[Path]:
    """Looks into the units that cmake/Unity.cmake writes."""
    if not file.is_relative_to(build.resolve() / "units"):
        return [file]
    return [Path(name) for name in re.findall(r'"(.*)"', file.read_text())]


def gather_units(build: Path, sources: list[Path]) -> dict[Path, Unit]:
    """Keyed by a pattern such as dense/cuda/*.cu."""
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {
        source.resolve(): entry["command"]
        for entry in entries
        for source in sources_in(Path(entry["file"]), build)
    }
    units: dict[Path, Unit] = defaultdict(Unit)
    for source in sources:
        unit = units[source.with_stem("*")]
        if command := commands.get(source.resolve()):
            unit.compiled.append(source)
            unit.flags += [f for f in clang_flags(command) if f not in unit.flags]
        else:
            unit.left_out.append(source)
    return units


def findings(source: Path, flags: list[str]) -> str:
    command = [CLANG_TIDY, "--quiet", str(source), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return ""
    return f"{result.stdout}{result.stderr}{CLANG_TIDY} failed on {source}\n"


def unify(sources: list[Path], build: Path) -> Path:
    # Only under this name does the static analyzer look into included sources.
    unified = build / "tidy" / sources[0].with_stem("UnifiedSource")
    unified.parent.mkdir(parents=True, exist_ok=True)
    unified.write_text(
        "".join(f'#include "{s.resolve()}"  // NOLINT\n' for s in sources)
    )
    return unified


def check(pattern: Path, unit: Unit, build: Path) -> bool:
    if not unit.compiled:
        print(
            f"{pattern}: NOT CHECKED, since this machine does not build it", flush=True
        )
        return True
    start = time.monotonic()
    alone, remark = unit.left_out, ""
    found = findings(unify(unit.compiled, build), unit.flags)
    if "[clang-diagnostic-error]" in found:
        clash = re.findall(r"error: (.*) \[clang-diagnostic-error", found)[0]
        remark = f", file by file, since as one unit: {clash}"
        alone, found = unit.compiled + unit.left_out, ""
    found += "".join(findings(source, unit.flags) for source in alone)
    print(f"{found}{pattern}: {time.monotonic() - start:.0f} s{remark}", flush=True)
    return not found


def copy_rules(build: Path, folders: set[Path]) -> None:
    """clang-tidy looks for its rules in the folders above a source."""
    for folder in folders | {above for below in folders for above in below.parents}:
        rules, copy = folder / ".clang-tidy", build / "tidy" / folder / ".clang-tidy"
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)
        if rules.exists():
            copy.write_text(rules.read_text())


def main() -> int:
    build, *sources = map(Path, sys.argv[1:])
    units = gather_units(build, sources)
    copy_rules(build, {source.parent for source in sources})
    largest_first = sorted(units, key=lambda pattern: -len(units[pattern].compiled))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda p: check(p, units[p], build), largest_first))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
