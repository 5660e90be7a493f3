"""LAPACK's dense routines, on NumPy, CuPy and PyTorch arrays.

Each works where its arrays live and in their precision, with no scaling, refinement or
check, and has no gradient. Results are stored by columns. With `overwrite=True` the result
takes the place of the argument, if that is stored by columns and has the result's type.
"""

from typing import Any, Literal

import numpy as np

from . import _arrays as arrays
from . import _gradients as gradients
from . import _native
from ._arrays import exported
from ._held import Op

__all__ = [
    "geqrf",
    "getrf",
    "getri",
    "getrs",
    "larfb",
    "larft",
    "potrf",
    "potri",
    "potrs",
    "trsm",
]


def getrf(a: Any, *, overwrite: bool = False) -> tuple[Any, Any, int]:
    """A = P L U, as (lu, pivots, info). Row k was swapped with row `pivots[k]`, counted from 0.

    `info` is 0, or the number from 1 of the first pivot that is zero.

    >>> getrf([[1, 2], [2, 2]])
    (array([[2. , 2. ],
           [0.5, 1. ]]), array([1, 1], dtype=int32), 0)
    """
    (lu,) = _operands(overwrite, _matrix("a", a))
    pivots = arrays.empty(lu, (min(lu.shape),), arrays.INDEX_TYPE)
    info = _native.getrf(exported(lu), exported(pivots))
    with arrays.device_scope(pivots):
        pivots -= 1
    return arrays.like(a, lu), arrays.like(a, pivots), info


def getrs(
    lu: Any, pivots: Any, b: Any, *, op: Op = "none", overwrite: bool = False
) -> Any:
    """op(A)⁻¹ b, from the results of `getrf`.

    >>> lu, pivots, info = getrf([[1, 2], [2, 2]])
    >>> getrs(lu, pivots, [3, 4])
    array([1., 1.])
    """
    x, factors = _operands(overwrite, _columns("b", b), _matrix("lu", lu))
    _native.getrs(exported(factors), exported(_rows(pivots, factors)), exported(x), op)
    return arrays.like(b, x)


def getri(lu: Any, pivots: Any, *, overwrite: bool = False) -> tuple[Any, int]:
    """A⁻¹ from the results of `getrf`, as (inverse, info). There is no inverse unless `info` is 0.

    >>> getri(*getrf([[2, 1], [1, 1]])[:2])
    (array([[ 1., -1.],
           [-1.,  2.]]), 0)
    """
    (inverse,) = _operands(overwrite, _matrix("lu", lu))
    info = _native.getri(exported(inverse), exported(_rows(pivots, inverse)))
    return arrays.like(lu, inverse), info


def potrf(a: Any, *, lower: bool = False, overwrite: bool = False) -> tuple[Any, int]:
    """A = Uᴴ U, or L Lᴴ if `lower`, as (factor, info). The other triangle keeps A's elements.

    `info` is 0, or the order of the first leading minor that is not positive definite.

    >>> potrf([[4, 0], [2, 10]], lower=True)
    (array([[2., 0.],
           [1., 3.]]), 0)
    """
    (factor,) = _operands(overwrite, _matrix("a", a))
    return arrays.like(a, factor), _native.potrf(exported(factor), bool(lower))


def potrs(factor: Any, b: Any, *, lower: bool = False, overwrite: bool = False) -> Any:
    """A⁻¹ b, from the factor of `potrf`.

    >>> potrs([[2, 1], [0, 3]], [6, 12])
    array([1., 1.])
    """
    x, triangle = _operands(overwrite, _columns("b", b), _matrix("factor", factor))
    _native.potrs(exported(triangle), exported(x), bool(lower))
    return arrays.like(b, x)


def potri(
    factor: Any, *, lower: bool = False, overwrite: bool = False
) -> tuple[Any, int]:
    """One triangle of A⁻¹ from the factor of `potrf`, as (inverse, info). The other is kept.

    >>> potri([[1, 1], [0, 1]])
    (array([[ 2., -1.],
           [ 0.,  1.]]), 0)
    """
    (inverse,) = _operands(overwrite, _matrix("factor", factor))
    return arrays.like(factor, inverse), _native.potri(exported(inverse), bool(lower))


def trsm(
    a: Any,
    b: Any,
    *,
    lower: bool = False,
    op: Op = "none",
    unit_diagonal: bool = False,
    overwrite: bool = False,
) -> Any:
    """op(A)⁻¹ b, for a triangle of A. A zero on the diagonal gives infinity or NaN.

    >>> trsm([[2, 1], [0, 4]], [3, 4])
    array([1., 1.])
    """
    triangle = _matrix("a", a)
    turned, by_rows = arrays.transposed_if_by_rows(triangle)
    # A copy by columns would cost more than the solve for a vector.
    if by_rows and op in ("none", "transpose"):
        triangle, lower = turned, not lower
        op = "transpose" if op == "none" else "none"
    x, triangle = _operands(overwrite, _columns("b", b), triangle)
    _native.trsm(exported(triangle), exported(x), bool(lower), op, bool(unit_diagonal))
    return arrays.like(b, x)


def geqrf(a: Any, *, overwrite: bool = False) -> tuple[Any, Any]:
    """A = Q R, as (qr, tau). R is the upper triangle, and Q's Householder vectors lie below it.

    >>> geqrf([[3], [4]])
    (array([[-5. ],
           [ 0.5]]), array([1.6]))
    """
    (qr,) = _operands(overwrite, _matrix("a", a))
    tau = arrays.empty(qr, (min(qr.shape),), arrays.type_of(qr))
    _native.geqrf(exported(qr), exported(tau))
    return arrays.like(a, qr), arrays.like(a, tau)


def larft(v: Any, tau: Any, *, backward: bool = False, rowwise: bool = False) -> Any:
    """The triangle T of the block reflector H = I - V T Vᴴ, or I - Vᴴ T V if `rowwise`.

    >>> larft(*geqrf([[3], [4]]))
    array([[1.6]])
    """
    scalars, vectors = _operands(False, _columns("tau", tau), _matrix("v", v))
    t = arrays.empty(vectors, (len(scalars),) * 2, arrays.type_of(vectors))
    with arrays.device_scope(t):
        t[...] = 0
    _native.larft(
        exported(vectors), exported(scalars), exported(t), bool(backward), bool(rowwise)
    )
    return arrays.like(v, t)


def larfb(
    v: Any,
    t: Any,
    c: Any,
    *,
    side: Literal["left", "right"] = "left",
    op: Op = "none",
    backward: bool = False,
    rowwise: bool = False,
    overwrite: bool = False,
) -> Any:
    """op(H) C, or C op(H) from the right, for the block reflector of `larft`.

    >>> qr, tau = geqrf([[3], [4]])
    >>> larfb(qr, larft(qr, tau), [-5, 0]).round(12)
    array([3., 4.])
    """
    if side not in ("left", "right"):
        raise ValueError(f"side is {side!r}, and must be left or right")
    product, vectors, triangle = _operands(
        overwrite, _columns("c", c), _matrix("v", v), _matrix("t", t)
    )
    _native.larfb(
        exported(vectors),
        exported(triangle),
        exported(product),
        side == "right",
        op,
        bool(backward),
        bool(rowwise),
    )
    return arrays.like(c, product)


def _rows(pivots: Any, factors: Any) -> Any:
    """The pivots as the library takes them, counted from 1."""
    rows = arrays.array_of(pivots)
    if rows.ndim != 1 or (len(rows) > 0 and arrays.type_of(rows).kind not in "iu"):
        raise TypeError("pivots must be a vector of integers")
    with arrays.device_scope(rows):
        if ((rows < 0) | (rows >= len(factors))).any():
            raise ValueError(f"pivots must be from 0 to {len(factors) - 1}")
        rows = arrays.copied(rows, arrays.INDEX_TYPE)
        rows += 1
    return rows


def _matrix(name: str, given: Any) -> Any:
    return _shaped(name, given, (2,), "a matrix")


def _columns(name: str, given: Any) -> Any:
    return _shaped(name, given, (1, 2), "a vector or a matrix")


def _shaped(name: str, given: Any, dimensions: tuple[int, ...], kind: str) -> Any:
    if gradients.is_wanted(given):
        raise NotImplementedError(
            f"{name} requires a gradient, and LAPACK's routines have none: give {name}.detach()"
        )
    array = arrays.array_of(given)
    if array.ndim not in dimensions:
        raise ValueError(
            f"{name} has the shape {tuple(array.shape)}, and must be {kind}"
        )
    return array


def _operands(overwrite: bool, written: Any, *read: Any) -> list[Any]:
    """The arrays by columns and in one type. The first is a copy, unless it may be overwritten."""
    if any(arrays.device_of(array) != arrays.device_of(written) for array in read):
        raise ValueError("the arrays are on different devices")
    dtype = arrays.floating(*map(arrays.type_of, (written, *read)))
    is_free = (
        overwrite
        and (not isinstance(written, np.ndarray) or written.flags.writeable)
        and not any(
            arrays.library(array) is arrays.library(written)
            and arrays.may_overlap(written, array)
            for array in read
        )
    )
    result = (arrays.by_columns if is_free else arrays.copied)(written, dtype)
    return [result, *(arrays.by_columns(array, dtype) for array in read)]
