"""`lstsq`, by Felsic's QR."""

from typing import Any

import numpy as np

from .. import _arrays as arrays
from .. import lapack
from .._options import Options
from .._report import SolveError
from ._answers import answer, not_a_number, warn_of_conditioning, widened
from ._arguments import (
    core_of,
    dense,
    in_type,
    is_finite,
    on_their_gpu,
    over_batch,
    require_finite,
    require_rows,
    solution_type,
)

DRIVERS = (None, "gelsd", "gelsy", "gelss")


def singular_values(a: Any) -> Any:
    """Felsic has no SVD, so it reduces A to a triangle, and the array's library does the rest."""
    xp = arrays.library(a)
    qr, _ = lapack.geqrf(a if a.shape[0] >= a.shape[1] else a.T)
    return xp.linalg.svd(xp.triu(qr[: min(a.shape)]), compute_uv=False)


def by_one_qr(a: Any, b: Any, cond: float | None) -> tuple[Any, Any]:
    """The singular values of a tall A, and x from the same QR, as in LAPACK's gels.

    x is None unless the rank is clearly full, and both are None if the factors are not finite.
    """
    xp, (m, n) = arrays.library(a), a.shape
    sides = b.reshape(m, -1)
    # The QR of [A B] has Qᴴ B beside R.
    both = xp.empty((m, n + sides.shape[1]), a.dtype, order="F")
    both[:, :n], both[:, n:] = a, sides
    top = xp.triu(lapack.geqrf(both, overwrite=True)[0][:n])
    if not is_finite(top):
        return None, None
    values = xp.linalg.svd(top[:, :n], compute_uv=False)
    # Beyond a condition number of 1 / √ε, a large residual can cost an unrefined x all its digits.
    cut = max(cond or 0, float(np.finfo(a.dtype).eps) ** 0.5)
    if not values[-1] > cut * values[0]:
        return values, None
    x = lapack.trsm(top[:, :n], top[:, n:]).reshape(n, *b.shape[1:])
    # The reciprocal of a subnormal diagonal overflows, and only the refined solver scales A.
    return values, x if is_finite(x) else None


def squared_residuals(a: Any, x: Any, b: Any) -> Any:
    return (abs(widened(b) - a @ widened(x)) ** 2).sum(axis=0)


def options_for(cond: float | None, dtype: arrays.Type) -> Options:
    """By default Felsic cuts the rank at the rounding of double precision, and single needs more."""
    # LAPACK takes a negative cut for the machine's precision.
    if cond is not None and cond >= 0:
        return {"method": "qr", "rcond": float(cond)}
    if dtype.char in "fF":
        return {"method": "qr", "rcond": float(np.finfo(dtype).eps)}
    return {"method": "qr"}


@on_their_gpu
def lstsq(
    a: Any,
    b: Any,
    cond: float | None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    lapack_driver: str | None = None,
) -> tuple[Any, Any, Any, Any]:
    """The least-squares solution of least norm, the squared residuals, the rank and the singular values.

    `lapack_driver="gelsy"` leaves out the residuals and the singular values, and always
    refines x. No argument is overwritten.

    >>> x, residuals, rank, _ = lstsq([[1, 0], [1, 1], [1, 2]], [1, 2, 6])
    >>> print(x, residuals.round(12), rank)
    [0.5 2.5] 1.5 2
    """
    if lapack_driver not in DRIVERS:
        raise ValueError(f"there is no LAPACK driver {lapack_driver!r}")
    a, b = dense(a, b)
    if a.ndim < 2:
        raise ValueError(f"a has the shape {a.shape}, and must be at least 2D")
    xp, dtype = arrays.library(a), solution_type(a.dtype, b.dtype)
    a, b = in_type(a, dtype), in_type(xp.atleast_1d(b), dtype)
    (m, n), real = a.shape[-2:], np.finfo(dtype).dtype
    require_rows(b, m)
    if check_finite:
        require_finite(b)
    by_svd, doubts = lapack_driver != "gelsy", []

    def refined(a: Any, b: Any) -> tuple[Any, Any]:
        """x and the rank."""
        x, report = answer(a, b, options_for(cond, dtype))
        if report is None:
            require_finite(a)
            return x, 0
        if report.status != "solved":
            raise SolveError(f"not solved: {report.reason}", x, report)
        if report.ill_conditioned:
            doubts.append(report)
        return x, report.rank

    def solve_one(a: Any, b: Any) -> list[Any]:
        nothing = xp.empty(0, real)
        if a.size == 0:
            residuals = nothing if n > 0 else xp.linalg.norm(b, axis=0) ** 2
            return [
                xp.zeros((n, *b.shape[1:]), dtype),
                residuals,
                xp.asarray(0),
                nothing,
            ]
        values, x, rank, residuals = None, None, n, nothing
        # With more right-hand sides than unknowns, most of that QR would be spent on B.
        if by_svd and m >= n >= b.size // m > 0:
            values, x = by_one_qr(a, b, cond)
        if x is None:
            x, rank = refined(a, b)
        if by_svd and m > n and rank == n:
            residuals = in_type(squared_residuals(a, x, b), real)
        elif by_svd and m > n:
            residuals = not_a_number(b.shape[1:], nothing)
        if values is None:
            values = singular_values(a) if by_svd else nothing
        return [in_type(x, dtype), residuals, xp.asarray(rank), values]

    x, residuals, rank, values = over_batch(solve_one, (a, 2), (b, core_of(b)))
    if doubts:
        warn_of_conditioning()
    has_values = by_svd or a.size == 0
    return x, residuals, rank[()], values if has_values else None
