"""Answers in single precision, for systems that were given in it."""

from dataclasses import replace

import numpy as np

from . import _arrays as arrays
from ._report import Solution
from ._routines import convert

SINGLE = np.finfo(np.float32)
COARSER = float(SINGLE.eps) / float(np.finfo(np.float64).eps)
HOPELESS_RESIDUAL = 1 / 16


def rounded(solution: Solution, dtype: arrays.Type) -> Solution:
    """`x` is a matrix. The report's errors then allow for the rounding."""
    x, report = solution
    if arrays.type_of(x) == dtype:
        return solution
    if report.status != "solved" or 0 in x.shape:
        with np.errstate(over="ignore"):
            return Solution(arrays.copied(x, dtype), report)
    single = convert(x, dtype)
    sizes, changes = abs(x), abs(x - single)
    largest = arrays.library(x).amax(sizes, 0)
    if ((largest > 0) & (largest < float(SINGLE.smallest_normal))).any():
        raise FloatingPointError(f"the answer is too small for {dtype}")
    # An element far below the largest may underflow, and then changes by all its size.
    by_element = float((changes / (sizes + (sizes == 0))).max())
    by_norm = float((changes / (largest + (largest == 0))).max())

    def widened(error: float | None, change: float) -> float | None:
        return (
            None if error is None or change >= 0.5 else (error + change) / (1 - change)
        )

    # A square system's residual is that of rounding x, and grows with that rounding.
    residual = 0 if report.method == "qr" else (report.relative_residual or 0) * COARSER
    # A bound shows that x is right all the same.
    hopeless = residual > HOPELESS_RESIDUAL and report.forward_error_bound is None
    return Solution(
        single,
        replace(
            report,
            backward_error=widened(report.backward_error, by_element),
            forward_error_bound=widened(report.forward_error_bound, by_norm),
            relative_residual=None,
            ill_conditioned=report.ill_conditioned or hopeless,
        ),
    )
