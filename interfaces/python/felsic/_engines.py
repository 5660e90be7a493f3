"""The library's two kinds of solver, behind one interface. Their b and x are matrices by columns."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import aslinearoperator

from . import _arrays as arrays
from . import _native
from ._options import Options, choice, translated


def is_operator(value: Any) -> bool:
    return hasattr(value, "matvec")


class Matrix:
    """A as it was given: dense, sparse or an operator."""

    def __init__(self, given: Any) -> None:
        if callable(given) and not is_operator(given):
            raise TypeError(
                "A is a function: wrap it in a scipy.sparse.linalg.LinearOperator"
            )
        self.operator = aslinearoperator(given) if is_operator(given) else None
        self.sparse = arrays.CompressedRows(given) if arrays.is_sparse(given) else None
        if self.operator is not None:
            self.shape = tuple(self.operator.shape)
            self.given_type, self.device = np.dtype(self.operator.dtype), arrays.CPU
        else:
            self.values = self.sparse.values if self.sparse else arrays.array_of(given)
            self.shape = self.sparse.shape if self.sparse else tuple(self.values.shape)
            self.given_type = arrays.type_of(self.values)
            self.device = arrays.device_of(self.values)
        if len(self.shape) != 2:
            raise ValueError(f"A has the shape {self.shape}, and must be a matrix")
        self.dtype = arrays.in_double(self.given_type)


class Direct:
    def __init__(self, options: Options) -> None:
        self._options = translated(options)
        self._kind: object = None
        self._solver: _native.RealDirect | None = None
        # Refinement rereads a dense A.
        self._borrowed: Any = None

    def factor(self, a: Matrix) -> None:
        if a.operator is not None:
            raise ValueError("an operator needs a Krylov method")
        dense, by_rows = None, False
        if a.sparse is None:
            dense, by_rows = arrays.transposed_if_by_rows(a.values)
            dense = arrays.by_columns(dense, a.dtype)
        exported = a.sparse.exported(a.dtype) if a.sparse else arrays.exported(dense)
        kind = (a.dtype, a.device, dense is None)
        self._borrowed = dense
        if self._solver is not None and kind == self._kind:
            self._solver.refactor(exported, by_rows)
        else:
            self._solver = None
            make = _native.ComplexDirect if a.dtype.kind == "c" else _native.RealDirect
            self._solver = make(exported, by_rows, self._options)
        self._kind = kind

    def solve(self, b: Any, x: Any, op: str, guess: Any) -> dict[str, Any]:
        if guess is not None:
            raise ValueError("guess applies only to a Krylov method")
        assert self._solver is not None
        return self._solver.solve(
            arrays.exported(b), arrays.exported(x), choice("op", op)
        )


def checked(function: Callable[[Any], Any], name: str) -> Callable[[Any], Any]:
    """Makes a caller's function give what the library needs."""

    def apply(vector: Any) -> Any:
        image = np.asarray(function(vector))
        if image.size != vector.size:
            raise ValueError(f"{name} gave {image.size} elements for {vector.size}")
        if np.iscomplexobj(image) and not np.iscomplexobj(vector):
            raise TypeError(f"{name} gave complex numbers, and A's type is real")
        return np.array(image.reshape(-1), vector.dtype, order="C")

    return apply


def as_function(preconditioner: Any) -> Callable[[Any], Any]:
    if callable(preconditioner):
        function: Callable[[Any], Any] = preconditioner
    elif hasattr(preconditioner, "solve"):
        # Such as the factors from SciPy's spilu.
        function = preconditioner.solve
    elif len(getattr(preconditioner, "shape", ())) == 2:
        function = aslinearoperator(preconditioner).matvec
    else:
        raise TypeError(
            f"preconditioner is {preconditioner!r}, and must be a name, a function or a matrix"
        )
    return function


class Krylov:
    def __init__(self, options: Options) -> None:
        self._options = translated(options)
        self._callback = options.get("callback")
        self._solver: _native.RealKrylov | None = None
        self._matrix: Callable[[Any], Any] | None = None
        self._preconditioner: Callable[[Any], Any] | None = None
        own = options.get("preconditioner")
        if own is not None and not isinstance(own, str):
            self._preconditioner = checked(as_function(own), "the preconditioner")

    def factor(self, a: Matrix) -> None:
        if a.shape[0] != a.shape[1]:
            raise ValueError(
                f"A has the shape {a.shape}, and must be square for a Krylov method"
            )
        self._solver = self._matrix = None
        exported: _native.SparseArrays | int
        if a.operator is not None:
            self._matrix, exported = checked(a.operator.matvec, "A"), a.shape[0]
        elif a.sparse is not None:
            exported = a.sparse.exported(a.dtype)
        elif a.device == arrays.CPU:
            rows = scipy.sparse.csr_array(a.values.astype(a.dtype, copy=False))
            exported = arrays.CompressedRows(rows).exported(a.dtype)
        else:
            raise TypeError("on a GPU, a Krylov method needs a sparse A")
        make = _native.ComplexKrylov if a.dtype.kind == "c" else _native.RealKrylov
        self._solver = make(exported, self._options)

    def solve(self, b: Any, x: Any, op: str, guess: Any) -> dict[str, Any]:
        if choice("op", op) != 0:
            raise ValueError(
                "a Krylov method takes no op: make a Solver of the transpose"
            )
        assert self._solver is not None
        x[...] = 0 if guess is None else guess
        callback = self._go_on if self._callback else None
        return self._solver.solve(
            arrays.exported(b),
            arrays.exported(x),
            self._matrix,
            self._preconditioner,
            callback,
        )

    def _go_on(self, iteration: int, residual: float) -> bool:
        assert self._callback is not None
        answer: object = self._callback(iteration, residual)
        return answer is not False and answer is not np.False_
