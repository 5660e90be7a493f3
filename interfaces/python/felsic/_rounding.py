"""Answers in single precision, for systems that were given in it."""

from typing import Any

import numpy as np

from . import _arrays as arrays
from . import _native
from ._routines import convert

SMALLEST_SINGLE = float(np.finfo(np.float32).smallest_normal)


def in_type(x: Any, dtype: arrays.Type) -> Any:
    """The matrix `x` as a `dtype`. Raises if that overflows, or if a whole column underflows."""
    if arrays.type_of(x) == dtype:
        return x
    if 0 in x.shape:
        return arrays.copied(x, dtype)
    single = convert(x, dtype)
    largest = arrays.library(x).amax(abs(x), 0)
    if ((largest > 0) & (largest < SMALLEST_SINGLE)).any():
        raise FloatingPointError(f"the answer is too small for {dtype}")
    return single


def rounded(x: Any, report: _native.Report, dtype: arrays.Type) -> Any:
    """Rounds the matrix `x` to `dtype`, and makes `report` describe the result."""
    if arrays.type_of(x) == dtype:
        return x
    if not report.solved or 0 in x.shape:
        with np.errstate(over="ignore"):
            return arrays.copied(x, dtype)
    single = in_type(x, dtype)
    sizes, changes = abs(x), abs(x - single)
    largest = arrays.library(x).amax(sizes, 0)
    # An element far below the largest may underflow, and then changes by all its size.
    by_element = float((changes / (sizes + (sizes == 0))).max())
    by_norm = float((changes / (largest + (largest == 0))).max())
    report.allow_for_rounding(by_element, by_norm)
    return single
