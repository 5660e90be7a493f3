"""What the benchmarks in Python share."""

import time
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import scipy.sparse as sp


def tridiagonal(size: int, lower: float, middle: float, upper: float) -> Any:
    return sp.diags_array(
        [lower, middle, upper], offsets=[-1, 0, 1], shape=(size, size), dtype=float
    )


def stencil(side: int, strengths: tuple[float, ...], wind: float = 0) -> Any:
    """Central differences, with a strength of diffusion for each axis."""
    lines = (s * tridiagonal(side, -1 - wind, 2, -1 + wind) for s in strengths)
    return reduce(partial(sp.kronsum, format="csr"), lines)


def fastest(*works: Callable[[], Any], runs: int = 3) -> list[tuple[float, Any]]:
    """The least ms and the result of each. They take turns, so that a busy spell hits all alike."""

    def timed(work: Callable[[], Any]) -> tuple[float, Any]:
        start = time.perf_counter()
        result = work()
        return 1e3 * (time.perf_counter() - start), result

    rounds = [[timed(work) for work in works] for _ in range(runs)]
    return [min(tries, key=lambda one: one[0]) for tries in zip(*rounds)]
