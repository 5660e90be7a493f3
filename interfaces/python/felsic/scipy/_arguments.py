"""SciPy's conventions for arguments: types, checks and batches."""

import functools
import importlib
import math
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

import numpy as np

from .. import _arrays as arrays

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def forwarding(module: str) -> Callable[[str], Any]:
    """A module's `__getattr__`, which finds the public names of SciPy's `module`."""

    def find(name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"module 'felsic.{module}' has no attribute {name!r}")
        return getattr(importlib.import_module(module), name)

    return find


def is_cupy(value: Any) -> bool:
    return arrays.instance_of(value, "cupy", "ndarray") or arrays.is_cupy_sparse(value)


def on_their_gpu(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Makes the GPU of the first CuPy argument current during the call.

    The wrapper is one more frame, which the `stacklevel` of a warning must count.
    """

    @functools.wraps(function)
    def call(*given: Arguments.args, **named: Arguments.kwargs) -> Result:
        first = next(filter(is_cupy, (*given, *named.values())), None)
        with arrays.device_scope(first):
            return function(*given, **named)

    return call


def dense(*given: Any) -> list[Any]:
    """The values as NumPy arrays, or as CuPy arrays if any of them is one."""
    xp = importlib.import_module("cupy") if any(map(is_cupy, given)) else np
    for value in given:
        if arrays.is_sparse(value):
            raise ValueError(
                "Sparse matrices are not supported here: use felsic.scipy.sparse.linalg"
            )
        if np.ma.isMaskedArray(value):
            raise ValueError("masked arrays cannot be solved with: fill them first")
    converted = [xp.asarray(value) for value in given]
    # Types that have nothing in common raise NumPy's TypeError here.
    common = np.result_type(*(array.dtype for array in converted))
    if common.kind not in "biufc":
        raise ValueError(f"an array holds {common}, and must hold numbers")
    return converted


def sparse_module(array: Any) -> Any:
    """The module of sparse matrices that goes with a dense or sparse array."""
    return importlib.import_module(
        "cupyx.scipy.sparse" if is_cupy(array) else "scipy.sparse"
    )


def lapack_type(*types: Any) -> arrays.Type:
    """The least of LAPACK's four types that holds these. Extended precision counts as double."""
    common = np.result_type(np.float32, *types)
    return np.dtype({"g": "d", "G": "D"}.get(common.char, common.char))


def solution_type(*types: Any) -> arrays.Type:
    """As `lapack_type`, except that integers alone give double precision."""
    common = np.result_type(*types)
    return lapack_type(common if common.kind in "fc" else np.float64)


def in_type(array: Any, dtype: arrays.Type) -> Any:
    """No copy is made if the type is right. What is too large becomes infinite, as in LAPACK."""
    if array.dtype == dtype:
        return array
    with np.errstate(over="ignore"):
        return array.astype(dtype)


def delivered(x: Any, given: Any, overwrite: bool) -> Any:
    """x, written into `given` where SciPy would do so. Refinement needs the arguments until its end."""
    fits = (
        type(given) is type(x)
        and (given.shape, given.dtype) == (x.shape, x.dtype)
        and given.flags.f_contiguous
        and getattr(given.flags, "writeable", True)
    )
    if not (overwrite and fits and x.ndim <= 2):
        return x
    given[...] = x
    return given


def is_finite(array: Any) -> bool:
    return bool(arrays.library(array).isfinite(array).all())


def require_finite(*given: Any) -> None:
    if not all(map(is_finite, given)):
        raise ValueError("an array must not contain infs or NaNs")


def require_square(a: Any) -> None:
    if a.ndim < 2:
        raise ValueError(f"A has the shape {a.shape}, and must have at least ndim=2")
    if a.shape[-1] != a.shape[-2]:
        raise ValueError(f"A has the shape {a.shape}, and must be a square matrix")


def require_rows(b: Any, rows: int) -> None:
    """b is a vector, a matrix or a batch of matrices."""
    if b.ndim == 0 or b.shape[-core_of(b)] != rows:
        raise ValueError(
            f"incompatible shapes: b has the shape {b.shape}, and must have {rows} rows"
        )


def core_of(b: Any) -> int:
    """The dimensions of one right-hand side. Only an array of one dimension is a vector."""
    return min(int(b.ndim), 2)


def batch_of(*operands: tuple[Any, int]) -> tuple[int, ...]:
    """The shape of the batch, for arrays that each come with the dimensions of one member."""
    return np.broadcast_shapes(
        *(array.shape[: array.ndim - core] for array, core in operands)
    )


def spread(array: Any, core: int, batch: tuple[int, ...]) -> Any:
    return arrays.library(array).broadcast_to(
        array, batch + array.shape[array.ndim - core :]
    )


def over_batch(
    function: Callable[..., Sequence[Any]], *operands: tuple[Any, int]
) -> Sequence[Any]:
    """Calls `function` on each member of the broadcast batch, and stacks each of its results."""
    batch = batch_of(*operands)
    if not batch:
        return function(*(array for array, _ in operands))
    if math.prod(batch) == 0:
        raise ValueError("zero-size batches are only for solve and inv")
    stacks = [spread(array, core, batch) for array, core in operands]
    members = [
        function(*(stack[index] for stack in stacks)) for index in np.ndindex(batch)
    ]
    xp = arrays.library(stacks[0])
    return [
        xp.stack(parts).reshape(batch + parts[0].shape)
        for parts in zip(*members, strict=True)
    ]
