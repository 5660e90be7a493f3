"""Narrow bands and sparse triangles of NumPy arrays, in one unrefined pass as in SciPy.

Each function returns None where the refined solver must take over: on a GPU, and for a wide band.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _arrays as arrays
from .. import _native
from ._arguments import is_cupy, lapack_type

#: The first values of the library's `Pass`.
DONE, ZERO_PIVOT = range(2)
SINGULAR = "singular matrix: a pivot is exactly zero"


def one_pass(solve: Callable[[Any], int], a: Any, b: Any) -> Any:
    """`solve` overwrites a copy of b, in double precision."""
    if is_cupy(a) or is_cupy(b):
        return None
    x = arrays.copied(b, lapack_type(a.dtype, b.dtype, np.float64))
    outcome = solve(x)
    if outcome == ZERO_PIVOT:
        raise np.linalg.LinAlgError(SINGULAR)
    return x if outcome == DONE else None


def band_pass(band: Any, above: int, b: Any) -> Any:
    def solve(x: Any) -> int:
        turned, by_rows = arrays.transposed_if_by_rows(band)
        return _native.solve_band(arrays.by_columns(turned, x.dtype), by_rows, above, x)

    return one_pass(solve, band, b)


def triangle_pass(a: Any, lower: bool, unit_diagonal: bool, b: Any) -> Any:
    def solve(x: Any) -> int:
        rows = arrays.CompressedRows(a).exported(x.dtype)
        return _native.solve_sparse_triangle(rows, bool(lower), bool(unit_diagonal), x)

    return one_pass(solve, a, b)
