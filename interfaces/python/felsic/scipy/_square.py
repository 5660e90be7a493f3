"""`solve`, `inv` and `solve_banded`."""

import math
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from .. import _arrays as arrays
from .. import _batched, lapack
from . import _structures as structures
from ._answers import answer, checked, not_a_number, warn_of_conditioning
from ._arguments import (
    batch_of,
    core_of,
    delivered,
    dense,
    in_type,
    is_finite,
    lapack_type,
    on_their_gpu,
    over_batch,
    require_finite,
    require_rows,
    require_square,
    solution_type,
    sparse_module,
    spread,
)
from ._factors import substituted
from ._one_pass import SINGULAR, band_pass

#: Up to this order a batch goes to `solve_batched`, whose kernels on a GPU end here.
MOST_BATCHED_ORDER = 512
NOT_DEFINITE = "the matrix is singular or not positive definite"


class Systems:
    """The square systems of one call, and whether it must warn of any."""

    def __init__(self, structure: str, lower: bool, check_finite: bool) -> None:
        self.structure, self.lower, self.check_finite = structure, lower, check_finite
        self.is_doubtful = False

    def solve(self, a: Any, b: Any) -> Any:
        """Both are matrices or batches of them, in one of LAPACK's types."""
        xp, n = arrays.library(a), a.shape[-1]
        batch = batch_of((a, 2), (b, 2))
        if math.prod(batch) * n * b.shape[-1] == 0:
            return xp.empty(batch + b.shape[-2:], b.dtype)
        if not batch:
            return self.solve_one(a, b)
        if a.size == n * n:
            # One factorization serves the whole batch.
            columns = xp.moveaxis(spread(b, 2, batch), -2, 0)
            x = self.solve_one(a.reshape(n, n), columns.reshape(n, -1))
            return xp.moveaxis(x.reshape(columns.shape), 0, -2)
        a, b = spread(a, 2, batch), spread(b, 2, batch)
        if not self.suits_batch(n):
            return over_batch(lambda a, b: [self.solve_one(a, b)], (a, 2), (b, 2))[0]
        whole = structures.completed(a, self.structure, self.lower)
        x, report = _batched.attempt(whole, b, reports=False)
        if report is not None:
            for index in map(
                tuple, np.argwhere(~report.solved | report.ill_conditioned)
            ):
                x[index] = self.solve_one(a[index], b[index])
        self.is_doubtful |= shows_ill_conditioning(a.diagonal(0, -2, -1), x, b)
        return x

    def invert(self, a: Any) -> Any:
        """Takes a matrix or a batch, in one of LAPACK's types."""
        n = a.shape[-1]
        is_dense = self.structure in ("general", *structures.MIRRORED)
        if a.size > 0 and is_dense and (a.ndim == 2 or not self.suits_batch(n)):
            return over_batch(lambda a: [self.invert_one(a)], (a, 2))[0]
        return self.solve(a, arrays.library(a).eye(n, dtype=a.dtype).T)

    def suits_batch(self, n: int) -> bool:
        """The batched solver uses LU, and so cannot tell that a matrix is not definite."""
        return n <= MOST_BATCHED_ORDER and self.structure != "positive definite"

    def invert_one(self, a: Any) -> Any:
        """LAPACK's inversion, since refining every column takes five times as long."""
        a = structures.completed(a, self.structure, self.lower)
        norm = one_norm(a)
        if not math.isfinite(norm) and not is_finite(a):
            if self.check_finite:
                require_finite(a)
            return not_a_number(a.shape, a)
        x = cholesky_inverse(a) if structures.may_be_definite(a) else None
        if x is None and self.structure == "positive definite":
            raise LinAlgError(NOT_DEFINITE)
        if x is None:
            x, _ = lapack.getri(*lu_of(a), overwrite=True)
        self.is_doubtful |= not norm * one_norm(x) * float(np.finfo(x.dtype).eps) <= 1
        return x

    def solve_one(self, a: Any, b: Any) -> Any:
        if self.structure in structures.TRIANGLES:
            if self.check_finite:
                require_finite(a, b)
            lower = self.structure == "lower triangular"
            x = substituted(a, b, lower, "none", False, False)
        else:
            x = self.refined(a, b)
        self.is_doubtful |= shows_ill_conditioning(a.diagonal(), x, b)
        return x

    def refined(self, a: Any, b: Any) -> Any:
        if self.check_finite:
            require_finite(b)
        matrix, options = structures.posed(a, self.structure, self.lower)
        found = answer(matrix, b, options)
        if found.report is None and self.check_finite:
            require_finite(a)
        if not found.is_doubtful:
            return in_type(found.x, b.dtype)
        # SciPy raises only for a zero pivot, and otherwise gives the factors' answer with
        # a warning, on which inverse iteration relies.
        unrefined = self.unrefined(a, b)
        self.is_doubtful = True
        return in_type(found.x, b.dtype) if found.is_solved else unrefined

    def unrefined(self, a: Any, b: Any) -> Any:
        if self.structure == "positive definite":
            factor, info = lapack.potrf(a, lower=self.lower)
            if info != 0:
                raise LinAlgError(NOT_DEFINITE)
            return lapack.potrs(factor, b, lower=self.lower)
        whole = structures.completed(a, self.structure, self.lower)
        return lapack.getrs(*lu_of(whole), b)


def lu_of(a: Any) -> tuple[Any, Any]:
    lu, pivots, info = lapack.getrf(a)
    if info != 0:
        raise LinAlgError(SINGULAR)
    return lu, pivots


def cholesky_inverse(a: Any) -> Any:
    """None unless the Hermitian A is positive definite."""
    factor, info = lapack.potrf(a, lower=True)
    if info != 0:
        return None
    half, _ = lapack.potri(factor, lower=True, overwrite=True)
    return structures.completed(half, "hermitian", True)


def one_norm(a: Any) -> float:
    with np.errstate(all="ignore"):
        return float(abs(a).sum(axis=0).max())


def shows_ill_conditioning(diagonal: Any, x: Any, b: Any) -> bool:
    """Whether max |aᵢᵢ| ‖x‖₁ / ‖b‖₁, a lower bound on A's condition number, exceeds 1 / ε.

    Felsic judges A after scaling and in double precision, and SciPy as it is given.
    """
    with np.errstate(all="ignore"):
        largest = abs(diagonal).max(axis=-1)[..., None] * np.finfo(x.dtype).eps
        return bool((largest * abs(x).sum(axis=-2) > abs(b).sum(axis=-2)).any())


@on_their_gpu
def solve(
    a: Any,
    b: Any,
    lower: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    assume_a: str | None = None,
    transposed: bool = False,
) -> Any:
    """Solves a square system, or a batch of them. A is never overwritten.

    >>> solve([[4, 1], [0, 3]], [5, 4], assume_a="pos")
    array([1., 1.])
    """
    structure = structures.structure_named(assume_a)
    a, b = dense(a, b)
    xp, dtype = arrays.library(a), solution_type(a.dtype, b.dtype)
    a, b = in_type(xp.atleast_2d(a), dtype), in_type(xp.atleast_1d(b), dtype)
    require_square(a)
    if transposed and dtype.kind == "c":
        raise NotImplementedError(
            "felsic.scipy.linalg.solve can currently transpose only real matrices"
        )
    if transposed and structure not in structures.MIRRORED:
        a = a.swapaxes(-1, -2)
        if structure in structures.TRIANGLES:
            structure = structures.TRIANGLES[structure == "lower triangular"]
    systems = Systems(structure, lower, check_finite)
    columns = b[:, None] if b.ndim == 1 else b
    if a.size == 1 and columns.shape[-2] != 1:
        # SciPy lets a single number divide a b of any shape.
        x = systems.solve(a, columns.reshape(1, -1))
        x = x.reshape(np.broadcast_shapes(a.shape, columns.shape))
    else:
        require_rows(b, a.shape[-1])
        x = systems.solve(a, columns)
    if systems.is_doubtful:
        warn_of_conditioning()
    return delivered(x[..., 0] if b.ndim == 1 else x, b, overwrite_b)


@on_their_gpu
def inv(
    a: Any,
    overwrite_a: bool = False,
    check_finite: bool = True,
    *,
    assume_a: str | None = None,
    lower: bool = False,
) -> Any:
    """The inverse of a matrix, or of each in a batch.

    >>> inv([[2, 0], [0, 4]])
    array([[0.5 , 0.  ],
           [0.  , 0.25]])
    """
    systems = Systems(structures.structure_named(assume_a), lower, check_finite)
    (a,) = dense(a)
    require_square(a)
    a = in_type(a, lapack_type(a.dtype))
    x = systems.invert(a)
    if systems.is_doubtful:
        warn_of_conditioning()
    return delivered(x, a, overwrite_a)


@on_their_gpu
def solve_banded(
    l_and_u: tuple[Any, Any],
    ab: Any,
    b: Any,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Any:
    """Solves with a band, whose element (i, j) is `ab[u + i - j, j]`. `ab` is never overwritten.

    >>> solve_banded((1, 0), [[2, 4], [1, 0]], [2, 5])
    array([1., 1.])
    """
    ab, b, below, above = dense(ab, b, *l_and_u)
    if (
        ab.ndim < 2
        or ((below < 0) | (above < 0) | (below + above + 1 != ab.shape[-2])).any()
    ):
        raise ValueError(
            f"ab has the shape {ab.shape}, and must have l + u + 1 = {below + above + 1} rows"
        )
    n, dtype = ab.shape[-1], solution_type(*map(solution_type, (ab.dtype, b.dtype)))
    require_rows(b, n)
    if check_finite:
        require_finite(ab, b)
    ab, b, doubts = in_type(ab, dtype), in_type(b, dtype), []

    def solve_one(band: Any, b: Any, above: Any) -> list[Any]:
        if b.size == 0:
            return [b.copy()]
        if (x := band_pass(band, int(above), b)) is not None:
            return [in_type(x, dtype)]
        offsets = int(above) - arrays.library(band).arange(len(band))
        a = sparse_module(band).dia_matrix((band, offsets), shape=(n, n)).tocsr()
        x, is_doubtful = checked(a, b, {})
        if x is None:
            raise LinAlgError(SINGULAR)
        doubts.append(is_doubtful)
        return [in_type(x, dtype)]

    (x,) = over_batch(solve_one, (ab, 2), (b, core_of(b)), (above, 0))
    if any(doubts):
        warn_of_conditioning()
    return delivered(x, b, overwrite_b)
