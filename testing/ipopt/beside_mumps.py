#!/usr/bin/env python3
"""Runs Ipopt with MUMPS and with Felsic. It fails if an optimum differs, or Felsic needs a tenth more iterations in all."""

import argparse
import math
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from programmes import PROGRAMMES


class Run(NamedTuple):
    optimum: float
    iterations: int
    seconds: float

    def __str__(self) -> str:
        return f"{self.optimum:16.9g} {self.iterations:4} {self.seconds:7.2f} s"


def run_ipopt(command: list[str], file: Path) -> Run:
    start = time.perf_counter()
    log = subprocess.run(
        [command[0], file.name, *command[1:]],
        cwd=file.parent,
        capture_output=True,
        text=True,
        check=False,
    )
    seconds = time.perf_counter() - start
    found = re.search(
        r"Number of Iterations\.+: (\d+).*Objective\.+: +\S+ +(\S+).*Optimal Solution Found",
        log.stdout,
        re.DOTALL,
    )
    if not found:
        sys.exit(
            f"{file.stem} was not solved by {command}:\n{log.stdout[-3000:]}{log.stderr}"
        )
    return Run(float(found[2]), int(found[1]), seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ipopt", type=Path)
    parser.add_argument("library", type=Path, help="libfelsic_ipopt.so")
    parser.add_argument(
        "--size", type=int, default=600, help="about the number of variables"
    )
    parser.add_argument(
        "--only", nargs="+", choices=[make.__name__ for make in PROGRAMMES]
    )
    given = parser.parse_args()
    ipopt = str(given.ipopt.absolute())
    by_mumps = [ipopt, "linear_solver=mumps"]
    by_felsic = [
        ipopt,
        "linear_solver=pardiso",
        f'pardisolib="{given.library.absolute()}"',
    ]
    their_iterations = our_iterations = 0
    with tempfile.TemporaryDirectory() as folder:
        for make in PROGRAMMES:
            if given.only and make.__name__ not in given.only:
                continue
            file = Path(folder, f"{make.__name__}.nl")
            make(given.size).write(str(file))
            theirs, ours = run_ipopt(by_mumps, file), run_ipopt(by_felsic, file)
            print(f"{file.stem:14} MUMPS {theirs}   Felsic {ours}", flush=True)
            if not math.isclose(
                ours.optimum, theirs.optimum, rel_tol=1e-6, abs_tol=1e-8
            ):
                sys.exit("the optima differ")
            their_iterations += theirs.iterations
            our_iterations += ours.iterations
    print(f"iterations: {their_iterations} with MUMPS, {our_iterations} with Felsic")
    sys.exit(our_iterations > 1.1 * their_iterations)


if __name__ == "__main__":
    main()
