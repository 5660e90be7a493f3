#!/usr/bin/env python3
"""Times one factorization and many solves after it on the CPU, beside SciPy's `splu` or `lu_factor`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import felsic
import numpy as np
import scipy.linalg
import scipy.sparse as sp
from common import fastest, stencil
from scipy.sparse.linalg import splu

Solve = Callable[[Any], Any]


def by_scipy(a: Any) -> Solve:
    if sp.issparse(a):
        return splu(a.tocsc()).solve  # type: ignore[no-any-return]
    return partial(scipy.linalg.lu_solve, scipy.linalg.lu_factor(a), check_finite=False)


def checked(a: Any) -> Solve:
    return felsic.Solver(a, device="cpu").solve


def unchecked(a: Any) -> Solve:
    return felsic.Solver(a, device="cpu", precision="double").apply


def repeat(prepare: Callable[[Any], Solve], a: Any, b: Any, count: int) -> None:
    solve = prepare(a)
    for _ in range(count):
        solve(b)


def heat(side: int) -> Any:
    return sp.csr_array(sp.eye_array(side**2) + stencil(side, (0.5, 0.5)))


def main() -> None:
    random = np.random.default_rng(1)
    for name, a, count in (
        ("heat 10^2", heat(10), 2000),
        ("heat 50^2", heat(50), 1000),
        ("heat 300^2", heat(300), 100),
        ("dense 1500", random.uniform(-1, 1, (1500, 1500)), 200),
    ):
        b = random.uniform(-1, 1, a.shape[0])
        times = fastest(
            *(
                partial(repeat, way, a, b, count)
                for way in (by_scipy, checked, unchecked)
            )
        )
        print(
            f"{name}, {count} solves: SciPy, solve and apply take",
            *(f"{ms:.1f}" for ms, _ in times),
            "ms",
        )


if __name__ == "__main__":
    main()
