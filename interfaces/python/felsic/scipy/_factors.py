"""The functions that give or take factors. With no A to refine against, they are LAPACK's routines."""

import warnings
from typing import Any

import numpy as np
from scipy.linalg import LinAlgWarning

from .. import _arrays as arrays
from .. import lapack
from .._held import Op
from ._arguments import (
    core_of,
    dense,
    in_type,
    lapack_type,
    on_their_gpu,
    over_batch,
    require_finite,
    require_rows,
    require_square,
)

OPS: dict[int | str, Op] = {
    0: "none",
    1: "transpose",
    2: "adjoint",
    "N": "none",
    "T": "transpose",
    "C": "adjoint",
}


def op_for(trans: int | str) -> Op:
    if trans not in OPS:
        raise ValueError(f"trans is {trans!r}, and must be 0, 1, 2, N, T or C")
    return OPS[trans]


def system_of(a: Any, b: Any) -> tuple[Any, Any]:
    """Square matrices and their right-hand sides, in one of LAPACK's types."""
    a, b = dense(a, b)
    require_square(a)
    require_rows(b, a.shape[-1])
    dtype = lapack_type(a.dtype, b.dtype)
    return in_type(a, dtype), in_type(b, dtype)


def substituted(
    a: Any, b: Any, lower: bool, op: Op, unit_diagonal: bool, overwrite: bool
) -> Any:
    """The solution for one triangle, whose diagonal must have no zero."""
    if b.size > 0 and not unit_diagonal and (zeros := a.diagonal() == 0).any():
        raise np.linalg.LinAlgError(
            f"singular matrix: the triangle has a zero at diagonal {int(zeros.argmax())}"
        )
    return lapack.trsm(
        a, b, lower=lower, op=op, unit_diagonal=unit_diagonal, overwrite=overwrite
    )


@on_their_gpu
def solve_triangular(
    a: Any,
    b: Any,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Any:
    """Solves with one triangle of A, by substitution.

    >>> solve_triangular([[2, 0], [1, 4]], [2, 5], lower=True)
    array([1., 1.])
    """
    (a, b), op = system_of(a, b), op_for(trans)
    if check_finite:
        require_finite(a, b)
    overwrite = overwrite_b and a.ndim == 2 and b.ndim <= 2
    return over_batch(
        lambda a, b: [substituted(a, b, lower, op, unit_diagonal, overwrite)],
        (a, 2),
        (b, core_of(b)),
    )[0]


@on_their_gpu
def lu_factor(
    a: Any, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Any, Any]:
    """A's LU factors in one array, and the pivots. It warns of a pivot that is zero.

    >>> lu_solve(lu_factor([[1, 2], [2, 2]]), [3, 4])
    array([1., 1.])
    """
    (a,) = dense(a)
    if check_finite:
        require_finite(a)
    if a.size == 0 and a.ndim <= 2:
        return a.copy(), arrays.library(a).empty(0, np.int32)
    a = in_type(arrays.library(a).atleast_2d(a), lapack_type(a.dtype))
    zero_pivots = []

    def factor(member: Any) -> tuple[Any, Any]:
        lu, pivots, info = lapack.getrf(member, overwrite=overwrite_a and a.ndim == 2)
        if info != 0:
            zero_pivots.append(info)
        return lu, pivots

    lu, pivots = over_batch(factor, (a, 2))
    if zero_pivots:
        message = f"Singular matrix: pivot {zero_pivots[0]} is exactly zero"
        warnings.warn(message, LinAlgWarning, stacklevel=3)
    return lu, pivots


def lu_solve(
    lu_and_piv: tuple[Any, Any],
    b: Any,
    trans: int = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Any:
    """Solves with the result of `lu_factor`, be it Felsic's or SciPy's."""
    lu, pivots = lu_and_piv
    with arrays.device_scope(lu):
        lu, pivots, b = dense(lu, pivots, b)
        (lu, b), op = system_of(lu, b), op_for(trans)
        if check_finite:
            require_finite(b)
        overwrite = overwrite_b and lu.ndim == 2 and b.ndim <= 2

        def solve(lu: Any, pivots: Any, b: Any) -> list[Any]:
            if b.size == 0:
                return [b.copy()]
            return [lapack.getrs(lu, pivots, b, op=op, overwrite=overwrite)]

        return over_batch(solve, (lu, 2), (pivots, 1), (b, core_of(b)))[0]


@on_their_gpu
def cho_factor(
    a: Any, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Any, Any]:
    """The Cholesky factor in one triangle of an array, and `lower`.

    >>> cho_solve(cho_factor([[4, 2], [2, 10]]), [6, 12])
    array([1., 1.])
    """
    (a,) = dense(a)
    a = in_type(arrays.library(a).atleast_2d(a), lapack_type(a.dtype))
    require_square(a)
    if check_finite:
        require_finite(a)

    def factor(member: Any) -> list[Any]:
        # By columns, a Hermitian matrix that is stored by rows is its conjugate. The other
        # triangle of that one's factor is the transpose of the wanted one.
        turned, by_rows = arrays.transposed_if_by_rows(member)
        c, info = lapack.potrf(
            turned, lower=bool(lower) != by_rows, overwrite=overwrite_a and a.ndim == 2
        )
        if info != 0:
            raise np.linalg.LinAlgError(
                f"the leading minor of order {info} is not positive definite"
            )
        c, xp = c.T if by_rows else c, arrays.library(c)
        inside = xp.tri(len(c), dtype=bool)
        xp.copyto(c, 0, where=~(inside if lower else inside.T))
        return [c]

    c = a.copy() if a.size == 0 else over_batch(factor, (a, 2))[0]
    return c, lower if a.ndim == 2 else np.full(a.shape[:-2], lower)


def cho_solve(
    c_and_lower: tuple[Any, Any],
    b: Any,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Any:
    """Solves with the result of `cho_factor`, be it Felsic's or SciPy's."""
    c, flags = c_and_lower
    lower = bool(np.any(flags))
    if lower and not np.all(flags):
        raise ValueError("the factors of a batch must all be in the same triangle")
    with arrays.device_scope(c):
        c, b = system_of(c, b)
        if check_finite:
            require_finite(c, b)
        overwrite = overwrite_b and c.ndim == 2 and b.ndim <= 2

        def solve(c: Any, b: Any) -> list[Any]:
            turned, by_rows = arrays.transposed_if_by_rows(c)
            # The transposed factor is that of A's conjugate, and it needs no copy.
            conjugates = by_rows and c.dtype.kind == "c"
            x = lapack.potrs(
                turned,
                b.conj() if conjugates else b,
                lower=lower != by_rows,
                overwrite=overwrite,
            )
            return [x.conj() if conjugates else x]

        return over_batch(solve, (c, 2), (b, core_of(b)))[0]
