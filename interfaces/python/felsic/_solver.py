"""`Solver`, and the functions that use one once."""

import math
import threading
import warnings
from dataclasses import replace
from typing import Any, Literal, NoReturn

from scipy.sparse.linalg import LinearOperator
from typing_extensions import Unpack

from . import _arrays as arrays
from ._engines import Direct, Krylov, Matrix, is_operator
from ._options import Options, choice, is_iterative
from ._report import IllConditionedWarning, Report, Seconds, Solution, SolveError
from ._rounding import rounded

Op = Literal["none", "transpose", "adjoint"]


class Solver(LinearOperator):  # type: ignore[misc]
    """Factors A once, and solves with it many times. The keywords are those of `Options`.

    It keeps a reference to A, which must not change until `refactor`. If A is
    singular, `solve` is the call that says so.

    >>> import numpy as np
    >>> solver = Solver(np.array([[4.0, 1.0], [2.0, 3.0]]))
    >>> solver.solve([5, 5]).x
    array([1., 1.])
    >>> solver.solve([6, 4], op="transpose").x
    array([1., 1.])

    It is a SciPy LinearOperator for the inverse of A, or its pseudo-inverse.

    >>> solver.refactor(np.array([[2.0, 0.0], [0.0, 4.0]]))
    >>> solver @ np.array([2.0, 2.0])
    array([1. , 0.5])
    """

    def __init__(self, a: Any, **options: Unpack[Options]) -> None:
        iterative = is_iterative(options, implied=is_operator(a))
        self._engine = Krylov(options) if iterative else Direct(options)
        self._has_tolerance = iterative or options.get("tolerance") is not None
        self._lock = threading.RLock()
        self._busy = False
        matrix = a if isinstance(a, Matrix) else Matrix(a)
        super().__init__(matrix.dtype, matrix.shape[::-1])
        self._factor(matrix)

    def refactor(self, a: Any) -> None:
        """Takes a matrix of the same shape, in the same workspace and with the same analysis."""
        matrix = Matrix(a)
        if matrix.shape[::-1] != self.shape:
            raise ValueError(
                f"A has the shape {matrix.shape}, and must have {self.shape[::-1]}"
            )
        with self._lock:
            self._require_idle()
            self._factor(matrix)

    def solve(self, b: Any, *, op: Op = "none", guess: Any = None) -> Solution:
        """Solves op(A) x = b, for a vector or a matrix b. A Krylov method may start from a `guess`."""
        return self._checked(b, op, guess)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Solver cannot be copied or pickled: make another from its matrix"
        )

    def _factor(self, matrix: Matrix) -> None:
        self._given_type: arrays.Type | None = None
        self._engine.factor(matrix)
        self.dtype, self._given_type = matrix.dtype, matrix.given_type

    def _require_idle(self) -> None:
        if self._busy:
            raise RuntimeError(
                "a solver cannot be used from its own callback or operator"
            )

    def _checked(self, b: Any, op: Op, guess: Any = None) -> Solution:
        with self._lock:
            self._require_idle()
            self._busy = True
            try:
                x, report = self._solve(arrays.array_of(b), op, guess)
            finally:
                self._busy = False
        x = arrays.like(b, x)
        if report.status != "solved":
            raise SolveError(f"not solved: {report.reason}", x, report)
        if report.ill_conditioned:
            message = "the matrix may be singular, so x may be far from right"
            warnings.warn(message, IllConditionedWarning, stacklevel=3)
        return Solution(x, report)

    def _solve(self, b: Any, op: Op, guess: Any) -> Solution:
        if self._given_type is None:
            raise ValueError("the solver has no matrix, since its last refactor failed")
        unknowns, equations = self.shape[::-1] if choice("op", op) else self.shape
        require_sides(b, equations)
        shape = (unknowns, *b.shape[1:])
        result_type = arrays.floating(self._given_type, arrays.type_of(b))
        # With a real A, the parts of a complex b are right-hand sides of their own.
        in_parts = result_type.kind == "c" and self.dtype.kind != "c"
        if guess is not None:
            guess = self._columns(
                matching_guess(guess, b, shape, result_type), in_parts
            )
        columns = self._columns(b, in_parts)
        x = arrays.empty(b, (unknowns, columns.shape[1]), self.dtype)
        fields = self._engine.solve(columns, x, op, guess)
        report = Report(seconds=Seconds(*fields.pop("seconds")), **fields)
        if in_parts:
            x = x[:, : x.shape[1] // 2] + 1j * x[:, x.shape[1] // 2 :]
            if report.forward_error_bound is not None:
                # It holds for each part.
                bound = math.sqrt(2) * report.forward_error_bound
                report = replace(report, forward_error_bound=bound)
        # Rounded to single precision, x could miss a tolerance by far.
        if not self._has_tolerance:
            x, report = rounded(Solution(x, report), result_type)
        return Solution(x.reshape(shape), report)

    def _columns(self, array: Any, in_parts: bool) -> Any:
        matrix = array if array.ndim == 2 else array[:, None]
        if in_parts:
            matrix = arrays.library(matrix).hstack([matrix.real, matrix.imag])
        return arrays.by_columns(matrix, self.dtype)

    def _matmat(self, b: Any) -> Any:
        return self._checked(b, "none").x

    def _rmatmat(self, b: Any) -> Any:
        return self._checked(b, "adjoint").x

    _matvec, _rmatvec = _matmat, _rmatmat


def require_sides(b: Any, rows: int) -> None:
    arrays.floating(arrays.type_of(b))
    if b.ndim not in (1, 2) or b.shape[0] != rows:
        raise ValueError(
            f"b has the shape {tuple(b.shape)}, and must be a vector or a matrix of {rows} rows"
        )


def matching_guess(
    given: Any, b: Any, shape: tuple[int, ...], result_type: arrays.Type
) -> Any:
    guess = arrays.array_of(given)
    if tuple(guess.shape) != shape:
        raise ValueError(
            f"guess has the shape {tuple(guess.shape)}, and must have {shape}"
        )
    if arrays.library(guess) is not arrays.library(b):
        raise TypeError("guess must be the same kind of array as b")
    if arrays.floating(arrays.type_of(guess)).kind == "c" and result_type.kind != "c":
        raise TypeError("guess is complex, and the system is real")
    return arrays.copied(guess, arrays.in_double(result_type))


def solver_for(a: Matrix, b: Any, guess: Any, options: Options) -> Solver:
    array = arrays.array_of(b)
    # Found now, a wrong b costs no factorization.
    require_sides(array, a.shape[0])
    options = options.copy()
    if is_iterative(options, implied=guess is not None or a.operator is not None):
        # A guess alone asks for a Krylov method, but the Solver never sees it.
        if options.get("preconditioner") is None:
            options["preconditioner"] = "auto"
    else:
        options.setdefault("expected_rhs", math.prod(array.shape[1:]))
    if (
        a.device == arrays.CPU
        and arrays.device_of(array) != arrays.CPU
        and options.get("device") in (None, "auto")
    ):
        options["device"] = f"gpu:{arrays.device_of(array)}"
    return Solver(a, **options)


def solve(a: Any, b: Any, *, guess: Any = None, **options: Unpack[Options]) -> Solution:
    """Solves the square system A x = b. The keywords are those of `Options`.

    Raises `SolveError` if it fails, and warns if A may be singular.

    >>> x, report = solve([[4, 1], [2, 3]], [5, 5], precision="mixed")
    >>> x, report.factor_precision
    (array([1., 1.]), 'single')

    >>> import numpy as np, scipy.sparse
    >>> a = scipy.sparse.diags_array([-1.0, 4.0, -1.0], offsets=[-1, 0, 1], shape=(99, 99))
    >>> x, report = solve(a, np.ones(99), method="cg", tolerance=1e-12)
    >>> report.ending
    'converged'
    """
    matrix = Matrix(a)
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"A has the shape {matrix.shape}, and must be square: lstsq takes a rectangle"
        )
    return solver_for(matrix, b, guess, options)._checked(b, "none", guess)


def lstsq(a: Any, b: Any, **options: Unpack[Options]) -> Solution:
    """The least-squares solution for a tall A, and that of least norm for a wide one.

    A must have full rank. If it may not, this raises or warns as `solve` does.

    >>> lstsq([[1, 0], [1, 1], [1, 2]], [1, 2, 6]).x
    array([0.5, 2.5])
    """
    if options.get("method") in (None, "auto"):
        options["method"] = "qr"
    return solver_for(Matrix(a), b, None, options)._checked(b, "none")
