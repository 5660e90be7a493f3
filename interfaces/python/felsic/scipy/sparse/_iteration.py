"""One system for a Krylov method, from SciPy's arguments to its pair (x, info)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ... import _arrays as arrays
from ..._operands import Matrix
from ..._options import Options
from ..._prepared import Prepared
from ..._products import Function, Operator, as_operator, is_operator
from ..._report import Report
from ..._single_solves import prepared_for
from .._answers import not_a_number, widened
from .._arguments import dense, in_type, is_finite, solution_type, sparse_module

Callback = Callable[[Any], object]

#: SciPy's `info` is negative after a breakdown.
BREAKDOWN = -10
#: The library needs a positive tolerance, where SciPy takes 0 for "never stop".
LEAST_TOLERANCE = float(np.finfo(np.float64).tiny)


def operand(given: Any) -> Any:
    """A as an operator, a sparse matrix or a dense one."""
    if is_operator(given):
        return as_operator(given)
    if arrays.is_sparse(given):
        return given
    if not hasattr(given, "shape"):
        raise TypeError(f"{type(given).__name__} is neither a matrix nor an operator")
    (array,) = dense(given)
    return arrays.library(array).atleast_2d(array)


def product_of(a: Any) -> Function:
    """The product with a result of `operand`."""
    if is_operator(a):
        return lambda vector: a.matvec(vector).reshape(-1)
    return lambda vector: a @ vector


def vector_of(name: str, given: Any, n: int) -> Any:
    (array,) = dense(given)
    if array.shape not in ((n,), (n, 1)):
        raise ValueError(
            f"{name} has the shape {array.shape}, which is incompatible with A's order {n}"
        )
    return array.reshape(-1)


class Iteration:
    """b and x are in double precision, and are complex if A or b is."""

    def __init__(self, A: Any, b: Any, x0: Any, M: Any) -> None:
        a = operand(A)
        if len(a.shape) != 2:
            raise ValueError(f"A has the shape {a.shape}: expected 2-D")
        if a.shape[0] != a.shape[1]:
            raise ValueError(f"A has the shape {a.shape}: expected square matrix")
        self.order = n = int(a.shape[0])
        b = vector_of("b", b, n)
        self.dtype = solution_type(solution_type(a.dtype), solution_type(b.dtype))
        self.b = widened(in_type(b, self.dtype))
        # With a real A the library would iterate on each part of a complex b in turn.
        self.a = a if is_operator(a) else in_type(a, self.b.dtype)
        self.m = self._preconditioner(M, getattr(A, "psolve", None))
        self.x = self._guess(x0)
        self.b_norm = float(arrays.library(b).linalg.norm(self.b))

    def shift(self, shift: float) -> None:
        """Takes A - shift I for A."""
        a = self.a
        if arrays.is_sparse(a):
            self.a = a - shift * sparse_module(a).identity(self.order, a.dtype, "csr")
        else:
            multiply = product_of(a)
            self.a = Operator(lambda v: multiply(v) - shift * v, like=self.b)

    def tolerance(self, rtol: float, atol: float) -> float:
        """SciPy's two tolerances as one on the relative residual."""
        if atol is None or isinstance(atol, str) or atol < 0:
            raise ValueError(
                f"atol is {atol!r}, and must be a real, non-negative number"
            )
        relative = max(float(rtol), float(atol) / (self.b_norm or 1))
        return min(max(relative, LEAST_TOLERANCE), float(np.finfo(np.float64).max))

    def run(
        self, options: Options, callback: Callback | None = None
    ) -> tuple[Any, int]:
        """The pair (x, info). `callback` gets each iterate."""
        if outcome := self.trivial_outcome(options):
            return outcome
        show = options.get("callback")

        def after_iteration(iteration: int, residual: float) -> None:
            if show is not None:
                show(iteration, residual)
            if callback is not None:
                x = prepared.iterate().reshape(-1).astype(self.dtype)
                # On a GPU the library must wait for this copy before it writes the next iterate.
                arrays.exported(x)
                callback(x)

        if callback is not None:
            options = {**options, "callback": after_iteration}
        prepared = self.prepared(options)
        report = self.advance(prepared)
        return self.outcome(report, report.iterations)

    def trivial_outcome(self, options: Options) -> tuple[Any, int] | None:
        """The result of a call that needs no iteration, or that the library would refuse."""
        if not self.b.any():
            return self.b.astype(self.dtype), 0
        if options["max_iterations"] == 0:
            return in_type(self.x, self.dtype), 0
        values = [self.b, self.x]
        if not is_operator(self.a):
            self.a = self.a.tocsr() if arrays.is_sparse(self.a) else self.a
            values.append(self.a.data if arrays.is_sparse(self.a) else self.a)
        if all(map(is_finite, values)):
            return None
        return in_type(not_a_number(self.b.shape, self.b), self.dtype), BREAKDOWN

    def prepared(self, options: Options) -> Prepared:
        a = Operator(self.a.matvec, like=self.b) if is_operator(self.a) else self.a
        preconditioner = "none" if self.m is None else Operator(self.m, like=self.b)
        options = {**options, "preconditioner": preconditioner, "last_iterate": True}
        return prepared_for(Matrix(a), self.b, self.x, options)[0]

    def advance(self, prepared: Prepared) -> Report:
        self.x, report = prepared.attempt(self.b, guess=self.x)
        return report

    def outcome(self, report: Report, iterations: int) -> tuple[Any, int]:
        x = in_type(self.x, self.dtype)
        if report.status == "solved":
            return x, 0
        is_broken = report.ending == "breakdown" and report.method == "bicgstab"
        return x, BREAKDOWN if is_broken else max(iterations, 1)

    def _preconditioner(self, given: Any, psolve: Function | None) -> Function | None:
        if given is None:
            if psolve is None:
                return None
            multiply = psolve
        else:
            m = operand(given)
            if tuple(m.shape) != (self.order, self.order):
                raise ValueError(f"M has the shape {m.shape}, which is not A's")
            multiply = product_of(m)
        # Factors in single precision, such as those of `spilu`, refuse a vector in double.
        return lambda vector: multiply(in_type(vector, self.dtype)).reshape(-1)

    def _guess(self, x0: Any) -> Any:
        if x0 is None:
            return arrays.library(self.b).zeros_like(self.b)
        if isinstance(x0, str):
            if x0 != "Mb":
                raise ValueError(f"x0 is {x0!r}, and must be a vector or 'Mb'")
            x0 = self.b if self.m is None else self.m(self.b.copy())
        return vector_of("x0", dense(x0, self.b)[0], self.order).astype(self.b.dtype)
