"""Many small systems in one call, which work where their arrays live."""

import math
import warnings
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from . import _arrays as arrays
from . import _gradients as gradients
from . import _native
from ._report import IllConditionedWarning, SolveError

# In the order of `MemberStatus`.
STATUSES = np.array(["solved", "singular", "not_converged", "not_finite"])


@dataclass(frozen=True, kw_only=True, eq=False)
class BatchReport:
    """NumPy arrays of the batch's shape, `a.shape[:-2]`, wherever the batch lives."""

    #: "solved", "singular", "not_converged", or "not_finite" for NaN or infinity.
    status: NDArray[np.str_]
    #: max |b - Ax| / (|A||x| + |b|), element by element. NaN where not solved.
    backward_error: NDArray[np.float64]
    #: The matrix may be singular, so that x may be one solution among many.
    ill_conditioned: NDArray[np.bool_]

    @property
    def solved(self) -> NDArray[np.bool_]:
        return np.asarray(self.status == "solved")


class BatchSolution(NamedTuple):
    """`x` is an array of the same library as b, with NaN for a system that is not solved."""

    x: Any
    report: BatchReport


def side_by_side(stack: Any, dtype: arrays.Type) -> Any:
    """A copy of matrices of the shape (count, rows, columns), as one matrix by columns."""
    count, rows, columns = stack.shape
    wide = arrays.empty(stack, (rows, count * columns), dtype)
    wide.T.reshape(count, columns, rows)[...] = stack.swapaxes(1, 2)
    return wide


def checked_arrays(a: Any, b: Any) -> tuple[Any, Any]:
    matrices, sides = arrays.array_of(a), arrays.array_of(b)
    shape = tuple(matrices.shape)
    if len(shape) < 2 or shape[-1] != shape[-2]:
        raise ValueError(f"a has the shape {shape}, and must have (..., n, n)")
    if shape[:-1] not in (tuple(sides.shape), tuple(sides.shape[:-1])):
        raise ValueError(
            f"b has the shape {tuple(sides.shape)}, and must have {shape[:-1]} or one axis more"
        )
    if arrays.device_of(matrices) != arrays.device_of(sides):
        raise ValueError("a and b are on different devices")
    return matrices, sides


def attempt(a: Any, b: Any, reports: bool) -> tuple[Any, BatchReport | None]:
    """x and its report. That is None if it is not wanted and every system is sound."""
    matrices, sides = checked_arrays(a, b)
    dtype = arrays.floating(arrays.type_of(matrices), arrays.type_of(sides))
    batch, n = tuple(matrices.shape[:-2]), matrices.shape[-1]
    count, columns = math.prod(batch), math.prod(sides.shape[len(batch) + 1 :])
    codes, errors = np.zeros(count, np.uint8), np.zeros(count)
    flags = np.zeros(count, bool)
    if count * n * columns == 0:
        x, sound = arrays.copied(sides, dtype), True
    else:
        left = arrays.exported(side_by_side(matrices.reshape(count, n, n), dtype))
        right = arrays.exported(side_by_side(sides.reshape(count, n, columns), dtype))
        wide = arrays.empty(sides, (n, count * columns), dtype)
        sound = _native.solve_batched(
            left, right, arrays.exported(wide), codes, errors, flags, reports
        )
        x = wide.T.reshape(count, columns, n).swapaxes(1, 2).reshape(sides.shape)
    if sound and not reports:
        return arrays.like(b, x), None
    return arrays.like(b, x), BatchReport(
        status=STATUSES[codes].reshape(batch),
        backward_error=errors.reshape(batch),
        ill_conditioned=flags.reshape(batch),
    )


def complain(a: Any, x: Any, report: BatchReport) -> None:
    """Raises for a system that is not solved, or else warns of one that is flagged."""
    status, count = report.status.ravel(), report.status.size
    if (status == "not_finite").any():
        matrices = arrays.array_of(a)
        with arrays.device_scope(matrices):
            name = "b" if arrays.library(matrices).isfinite(matrices).all() else "a"
        first = (status == "not_finite").argmax()
        raise ValueError(f"{name} holds NaN or infinity, first at index {first}")
    if (failed := status != "solved").any():
        first = failed.argmax()
        cause = (
            "is singular"
            if status[first] == "singular"
            else "overflows, underflows or does not converge"
        )
        message = f"{failed.sum()} of {count} systems were not solved: the one at index {first} {cause}"
        raise SolveError(message, x, report)
    flagged = report.ill_conditioned
    message = f"{flagged.sum()} of {count} matrices may be singular, first at index {flagged.argmax()}, so x may be far from right"
    warnings.warn(message, IllConditionedWarning, stacklevel=3)


@overload
def solve_batched(a: Any, b: Any, *, reports: Literal[True]) -> BatchSolution: ...
@overload
def solve_batched(a: Any, b: Any, *, reports: bool = False) -> Any: ...
def solve_batched(a: Any, b: Any, *, reports: bool = False) -> Any:
    """Solves many small systems, each of which is scaled, refined and checked.

    `a` has the shape (..., n, n), and `b` (..., n) or (..., n, k), with no broadcasting.
    The backward error of x is at the rounding level of the arrays' own precision.
    Raises `SolveError` if a system is not solved, with the other answers in the
    exception's `x`, and warns if one is solved but may be singular.

    >>> solve_batched([[[2, 0], [0, 4]], [[1, 1], [0, 1]]], [[2, 2], [3, 1]])
    array([[1. , 0.5],
           [2. , 1. ]])

    With `reports`, it returns a `BatchSolution`, and no system makes it raise or warn.

    >>> x, report = solve_batched([[[2]], [[0]]], [[1], [1]], reports=True)
    >>> report.status.tolist()
    ['solved', 'singular']
    """
    if gradients.is_wanted(a, b):
        # PyTorch's graph carries only x. The first call is the forward pass.
        found: list[BatchReport] = []

        def for_graph(matrices: Any, sides: Any) -> Any:
            if not reports:
                return solve_batched(matrices, sides)
            x, report = solve_batched(matrices, sides, reports=True)
            found[:] = found or [report]
            return x

        x = gradients.autograd().batch_solved(for_graph, a, b)
        return BatchSolution(x, found[0]) if reports else x
    with arrays.device_scope(b):
        x, report = attempt(a, b, reports)
    if report is None:
        return x
    if reports:
        return BatchSolution(x, report)
    complain(a, x, report)
    return x
