"""Starts the `felsic` command. It lies outside the package, so as not to import SciPy."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "felsic/bin/felsic", ["felsic", *sys.argv[1:]])
