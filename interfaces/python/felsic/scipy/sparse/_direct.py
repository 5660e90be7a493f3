"""The sparse direct solvers."""

import functools
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from scipy.sparse import SparseEfficiencyWarning, csc_array, issparse
from scipy.sparse.linalg import MatrixRankWarning

from ... import _arrays as arrays
from ..._held import Op
from ..._options import Options
from ..._sides import dense_sides
from ..._solver import Solver
from .._answers import (
    by_finite_columns,
    checked,
    not_a_number,
    plain_lu,
    unrefined,
    warn_of_conditioning,
    widened,
)
from .._arguments import (
    dense,
    in_type,
    is_cupy,
    is_finite,
    lapack_type,
    on_their_gpu,
    sparse_module,
)
from .._one_pass import triangle_pass

#: SuperLU's orderings. All but the first only aim at little fill, as Felsic's own choice does.
ORDERINGS = {
    "NATURAL": "natural",
    "MMD_ATA": "auto",
    "MMD_AT_PLUS_A": "auto",
    "COLAMD": "auto",
}
OPS: dict[str, Op] = {"N": "none", "T": "transpose", "H": "adjoint"}
#: Programs that use SciPy look for these words in the exception.
EXACTLY_SINGULAR = "Factor is exactly singular"


def options_for(permc_spec: str | None) -> Options:
    if permc_spec is None:
        return {}
    if str(permc_spec).upper() not in ORDERINGS:
        known = ", ".join(ORDERINGS)
        raise ValueError(f"permc_spec is {permc_spec!r}, and must be one of {known}")
    return {"ordering": ORDERINGS[permc_spec.upper()]}


def compressed(a: Any, formats: tuple[str, ...]) -> Any:
    """A square sparse matrix in one of LAPACK's types. As in SciPy, another format draws a warning."""
    if not (issparse(a) or arrays.is_cupy_sparse(a)) or a.format not in formats:
        a = sparse_module(a).csc_matrix(a) if is_cupy(a) else csc_array(a)
        message = (
            f"A was converted, since its format is not {' or '.join(formats).upper()}"
        )
        warnings.warn(message, SparseEfficiencyWarning, stacklevel=4)
    if a.ndim != 2 or a.shape[0] != a.shape[1]:
        raise ValueError(f"A has the shape {a.shape}, and must be a square matrix")
    return in_type(a, lapack_type(a.dtype))


def sides_for(rows: int, b: Any) -> Any:
    (b,) = dense(b)
    if b.ndim not in (1, 2) or b.shape[0] != rows:
        raise ValueError(
            f"b is of incompatible size: it has the shape {b.shape}, and must be a vector or a matrix of {rows} rows"
        )
    return b


@on_their_gpu
def spsolve(
    A: Any, b: Any, permc_spec: str | None = None, use_umfpack: bool = True
) -> Any:
    """Solves a sparse system. x is sparse if b is a sparse matrix of several columns.

    >>> spsolve(csc_array([[4, 1], [2, 3]]), [5, 5])
    array([1., 1.])
    """
    a, options = compressed(A, ("csc", "csr")), options_for(permc_spec)
    n, is_sparse = a.shape[0], arrays.is_sparse(b)
    b = sides_for(n, dense_sides(b, n, n, a.dtype) if is_sparse else b)
    dtype = lapack_type(a.dtype, b.dtype)
    x, is_doubtful = checked(a, b, options) if is_finite(a.data) else (None, True)
    if x is None:
        warnings.warn(
            "A is exactly singular, or not finite", MatrixRankWarning, stacklevel=3
        )
        x = not_a_number(b.shape, widened(b))
    elif is_doubtful:
        warn_of_conditioning()
    x = in_type(x, dtype)
    if x.ndim == 1 or x.shape[1] == 1:
        return x.reshape(-1)
    return type(a)(x) if is_sparse else x


class SuperLU:
    """What `splu` returns. Its `solve` is refined and checked, and it cannot show its factors."""

    def __init__(self, a: Any, options: Options) -> None:
        if not is_finite(a.data):
            raise RuntimeError(EXACTLY_SINGULAR)
        self._a = a.copy()
        solver = Solver(self._a, borrow=True, **options)
        report = solver.factor_report()
        if report.status != "factored" and self._plain_factors is None:
            raise RuntimeError(EXACTLY_SINGULAR)
        self.shape: tuple[int, int] = a.shape
        #: The entries of the factors.
        self.nnz = report.factor_entries
        self._dtype, self._prepared = a.dtype, solver._prepared

    @functools.cached_property
    def _plain_factors(self) -> Solver | None:
        """For a solve that fails, by which time the solver's own may be those of QR."""
        return plain_lu(self._a)

    @on_their_gpu
    def solve(self, rhs: Any, trans: str = "N") -> Any:
        """Solves with A, or with its transpose for "T", or its conjugate transpose for "H"."""
        if trans not in OPS:
            raise ValueError(f"trans is {trans!r}, and must be N, T or H")
        (b,) = dense(rhs)
        if not np.can_cast(b.dtype, self._dtype):
            raise TypeError(
                f"Cannot cast array data of {b.dtype} to the factors' {self._dtype}"
            )
        b, op = sides_for(self.shape[0], b), OPS[trans]
        found = by_finite_columns(lambda b: self._prepared.attempt(b, op), b)
        if found.is_doubtful:
            warn_of_conditioning()
        if found.is_solved:
            return in_type(found.x, self._dtype)
        if self._plain_factors is None:
            raise RuntimeError(EXACTLY_SINGULAR)
        return in_type(unrefined(self._plain_factors, b, op), self._dtype)

    def _refuse(self) -> NoReturn:
        raise NotImplementedError(
            "Felsic only applies its sparse factors: L, U, perm_r and perm_c need SciPy's splu"
        )

    L = U = perm_r = perm_c = property(_refuse)


@on_their_gpu
def splu(
    A: Any,
    permc_spec: str | None = None,
    diag_pivot_thresh: float | None = None,
    relax: int | None = None,
    panel_size: int | None = None,
    options: dict[str, Any] | None = None,
) -> SuperLU:
    """Factors a sparse matrix. Of the settings that tune SuperLU, only the ordering has an effect.

    >>> splu(csc_array([[4.0, 1.0], [2.0, 3.0]])).solve(np.array([6.0, 4.0]), "T")
    array([1., 1.])
    """
    ordering = (options or {}).get("ColPerm", permc_spec)
    return SuperLU(compressed(A, ("csc",)), options_for(ordering))


@on_their_gpu
def factorized(A: Any) -> Callable[..., Any]:
    """Factors a sparse matrix, and returns the function that solves with it."""
    return SuperLU(compressed(A, ("csc",)), {}).solve


def triangle_of(a: Any, lower: bool, unit_diagonal: bool) -> Any:
    """The triangle alone, in compressed rows. A matrix that is one already is not copied."""
    sparse, rows, n = sparse_module(a), a.tocsr(), a.shape[0]
    cut = sparse.tril if lower else sparse.triu
    if unit_diagonal:
        return cut(rows, -1 if lower else 1, "csr") + sparse.identity(n, a.dtype, "csr")
    if (rows.diagonal() == 0).any():
        raise np.linalg.LinAlgError("A is singular: its diagonal has a zero")
    if rows.has_sorted_indices:
        ends = rows.indptr[1:] - 1 if lower else rows.indptr[:-1]
        if (rows.indices[ends] == arrays.library(ends).arange(n)).all():
            return rows
    return cut(rows, 0, "csr")


@on_their_gpu
def spsolve_triangular(
    A: Any,
    b: Any,
    lower: bool = True,
    overwrite_A: bool = False,
    overwrite_b: bool = False,
    unit_diagonal: bool = False,
) -> Any:
    """Solves with one triangle of a sparse matrix. No argument is overwritten.

    >>> spsolve_triangular(csc_array([[2, 0], [1, 4]]), [2, 5])
    array([1., 1.])
    """
    a = compressed(A, ("csc", "csr"))
    b = sides_for(a.shape[0], b)
    x = triangle_pass(a, lower, unit_diagonal, b)
    if x is None:
        x, _ = checked(triangle_of(a, lower, unit_diagonal), b, {"method": "lu"})
        if x is None:
            raise np.linalg.LinAlgError(EXACTLY_SINGULAR)
    return in_type(x, lapack_type(a.dtype, b.dtype))
