#!/usr/bin/env python3
"""Times `felsic.solve` beside the solver of each array library, on a uniform matrix."""

import argparse
import importlib
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import felsic
import numpy as np
import scipy.linalg


def median_ms(work: Callable[[], Any], wait: Callable[[], Any], runs: int) -> float:
    """After one run to warm up."""
    seconds = []
    for _ in range(runs + 1):
        wait()
        start = time.perf_counter()
        work()
        wait()
        seconds.append(time.perf_counter() - start)
    return 1e3 * statistics.median(seconds[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=["scipy", "cupy", "torch"])
    parser.add_argument("n", type=int)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    xp = importlib.import_module(arguments.library)
    put: Callable[[Any], Any] = np.asarray
    peer, wait = scipy.linalg.solve, time.perf_counter
    if arguments.library == "cupy":
        put, peer, wait = xp.asarray, xp.linalg.solve, xp.cuda.Device().synchronize
    elif arguments.library == "torch":
        put = partial(xp.as_tensor, device="cuda")
        peer, wait = xp.linalg.solve, xp.cuda.synchronize
    solve = partial(
        felsic.solve, device="cpu" if arguments.library == "scipy" else "gpu"
    )

    random = np.random.default_rng(1)
    b = put(random.uniform(-1, 1, arguments.n))
    matrix = random.uniform(-1, 1, (arguments.n, arguments.n))
    for order, stored in (("C", matrix), ("F", np.asfortranarray(matrix))):
        a = put(stored)
        theirs = median_ms(partial(peer, a, b), wait, arguments.runs)
        ours = median_ms(partial(solve, a, b), wait, arguments.runs)
        report = solve(a, b).report
        print(
            f"order {order}: {arguments.library} {theirs:.1f} ms, felsic {ours:.1f} ms, "
            f"{theirs / ours:.2f} times faster; {report.iterations} steps, "
            f"backward error {report.backward_error:.1e}"
        )


if __name__ == "__main__":
    main()
