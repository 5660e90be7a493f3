"""`Solver`, and the functions that use one once."""

import math
import threading
import warnings
import weakref
from collections.abc import Callable
from typing import Any, Literal, NoReturn

from scipy.sparse.linalg import LinearOperator
from typing_extensions import Unpack

from . import _arrays as arrays
from . import _gradients as gradients
from . import _native, _sparse_sides
from ._loans import Loan
from ._operands import Matrix, preconditioner_products, with_any_adjoint
from ._options import Options, native_callback, translated, watcher_for
from ._report import IllConditionedWarning, Report, Seconds, Solution, SolveError
from ._rounding import rounded

Op = Literal["none", "transpose", "adjoint"]
#: The products of A and of the preconditioner, each with its adjoint, and the callback.
Functions = tuple[Any, ...]
#: x, x before it was rounded to single precision, and the report.
Answer = tuple[Any, Any, Report]

#: A backward error that only rounding explains: about 100 times the unit roundoff.
ROUNDING_LEVEL = 1e-14
NO_MATRIX = "the solver has no matrix, since its last refactor failed"


class Solver(LinearOperator):  # type: ignore[misc]
    """Factors A or sets up a preconditioner once, and solves with it many times.

    The keywords are those of `Options`.

    It holds a copy of A, and of a matrix that is given as `preconditioner`. With
    `borrow=True` it reads them where they lie, and A must not change until `refactor`.
    If A is singular, `solve` is the call that says so.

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

    def __init__(
        self, a: Any, *, borrow: bool = False, **options: Unpack[Options]
    ) -> None:
        matrix, settings = Matrix(a), translated(options)
        if gradients.is_required(a):
            matrix.link(borrow, settings.get("triangle"))
        self._start(matrix, options, settings, borrow)

    def refactor(self, a: Any, *, borrow: bool | None = None) -> None:
        """Takes a matrix of the same shape, in the same workspace and with the same analysis.

        By default it is copied or borrowed as the constructor was told.
        """
        borrow = self._borrows if borrow is None else borrow
        matrix = Matrix(a)
        if matrix.shape[::-1] != self.shape:
            raise ValueError(
                f"A has the shape {matrix.shape}, and must have {self.shape[::-1]}"
            )
        with self._lock:
            self._require_idle()
            if matrix.is_iterated(self._settings) and "use_guess" not in self._settings:
                raise ValueError(
                    "an operator needs a Krylov method, and this solver factors A"
                )
            if gradients.is_required(a):
                matrix.link(borrow, self._settings.get("triangle"))
            self._end_loan()
            self._factor(matrix, borrow)

    def solve(self, b: Any, *, op: Op = "none", guess: Any = None) -> Solution:
        """Solves op(A) x = b, for a vector or a matrix b. A Krylov method may start from a `guess`."""
        return self._checked(b, op, guess)

    def make_consistent(self, b: Any, *, op: Op = "none") -> Any:
        """b in double precision, less the part that op(A) cannot reach by the given `null_space`.

        The answer to that is the least-squares solution of least norm. It has no gradient.

        >>> solver = Solver([[1, -1], [-1, 1]], null_space=[1, 1])
        >>> solver.solve(solver.make_consistent([3, 1])).x
        array([ 0.5, -0.5])
        """
        with self._lock:
            functions = (*self._products, *self._preconditioner, None)
            return arrays.like(b, self._consistent(arrays.array_of(b), op, functions))

    def dot(self, x: Any) -> Any:
        """`solver @ x`. SciPy's own would make a NumPy array of x, and so lose a gradient."""
        if arrays.is_sparse(x) or (arrays.is_tensor(x) and self._wants_gradient(x)):
            return self._checked(x, "none").x
        return super().dot(x)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Solver cannot be copied or pickled: make another from its matrix"
        )

    def _start(
        self, a: Matrix, options: Options, settings: dict[str, Any], borrow: bool
    ) -> None:
        self._settings, self._borrows = settings, borrow
        self._preconditioner = preconditioner_products(
            options.get("preconditioner"), borrow
        )
        self._loan: Callable[[], Loan | None] = no_loan
        self._callback = native_callback(options)
        self._watcher = watcher_for(options)
        self._lock = threading.RLock()
        self._busy = False
        self._native: _native.RealSolver | None = None
        self._kind: object = None
        super().__init__(a.dtype, a.shape[::-1])
        self._factor(a, borrow)

    def _factor(self, a: Matrix, borrow: bool) -> None:
        self._given_type: arrays.Type | None = None
        self._linked = None
        iterated = a.is_iterated(self._settings)
        if iterated:
            # Any solve may bring a guess, and the native callback also watches for Ctrl-C.
            self._settings |= {"use_guess": True, "callback": True}
        data, by_rows, owner = a.exported(borrow, iterated)
        lends = owner is not None
        kind = (a.dtype, a.device, a.form)
        make = _native.ComplexSolver if a.dtype.kind == "c" else _native.RealSolver
        try:
            self._busy = True
            with self._watcher as watching:
                if self._native is not None and kind == self._kind:
                    self._native.refactor(data, by_rows, lends, watching)
                else:
                    # The library refactors only a matrix of the same kind as the first.
                    self._native = None
                    self._native = make(data, by_rows, lends, self._settings, watching)
        finally:
            self._busy = False
            # The library may still refer to the old A until now.
            self._borrowed = owner
        if not borrow and a.device == arrays.CPU and self._native.is_on_gpu:
            # The copy on the GPU is the one that the library reads.
            self._borrowed = None
        self._linked, self._has_copy = a.linked, not borrow and a.form != "operator"
        self._kind, self._products = kind, a.products
        self.dtype, self._given_type = a.dtype, a.given_type

    def _wants_gradient(self, b: Any) -> bool:
        return gradients.is_wanted(b, self._linked and self._linked.values)

    def _rank_at_most(self, report: Report) -> int:
        """The gradient needs to know only whether A's rows or its columns are dependent."""
        if report.rank is not None:
            return report.rank
        return int(min(self.shape)) - ("null_space" in self._settings)

    def _lent(self) -> Loan:
        loan = self._loan()
        if loan is None:
            loan = Loan(self._solve_for_gradient, self._lock)
            self._loan = weakref.ref(loan)
        return loan

    def _end_loan(self) -> None:
        """Leaves the factors to a graph that still needs them, unless their A may have changed."""
        loan, self._loan = self._loan(), no_loan
        if loan is None:
            return
        loan.solve = None
        if self._has_copy:
            heir: Solver = object.__new__(Solver)
            heir.__dict__ = self.__dict__.copy()
            loan.solve, self._native = heir._solve_for_gradient, None

    def _solve_for_gradient(self, b: Any, adjoint: bool) -> Any:
        """It neither calls back nor warns, since the forward solve has done so."""
        op: Op = "adjoint" if adjoint else "none"
        functions = (*self._products, *with_any_adjoint(self._preconditioner), None)
        sides = arrays.array_of(b)
        if "null_space" in self._settings:
            # The derivative is the pseudo-inverse's, and a gradient need not be consistent.
            sides = self._consistent(sides, op, functions)
        x, _, report = self._exclusively(sides, op, None, functions)
        # A gradient need not be in the range of a tall matrix, so no tolerance on the
        # residual can apply to it.
        is_least_squares = (
            (len(x) if report.rank is None else report.rank) < len(b)
            and "tolerance" in self._settings
            and report.backward_error is not None
            and report.backward_error
            <= max(self._settings["tolerance"], ROUNDING_LEVEL)
        )
        if report.status != "solved" and not is_least_squares:
            message = f"the system for the gradient was not solved: {report.reason}"
            raise SolveError(message, arrays.like(b, x), report)
        return arrays.like(b, x)

    def _require_idle(self) -> None:
        if self._busy:
            raise RuntimeError(
                "a solver cannot be used from its own callback or operator, or a signal handler that interrupts it"
            )

    def _checked(
        self, b: Any, op: Op, guess: Any = None, for_scipy: bool = False
    ) -> Solution:
        if arrays.is_sparse(b):
            b = dense_sides(b, *self._sizes(op), self.dtype)
        with self._lock:
            functions = (*self._products, *self._preconditioner, self._callback)
            x, unrounded, report = self._exclusively(
                arrays.array_of(b), op, guess, functions
            )
            if not for_scipy and report.status == "solved" and self._wants_gradient(b):
                x = gradients.autograd().attached(
                    self._lent(),
                    self._rank_at_most(report),
                    self._linked,
                    b,
                    op,
                    unrounded,
                    arrays.type_of(x),
                )
        x = arrays.like(b, x)
        if report.status != "solved":
            raise SolveError(f"not solved: {report.reason}", x, report)
        if report.ill_conditioned:
            message = "the matrix may be singular, so x may be far from right"
            warnings.warn(message, IllConditionedWarning, stacklevel=3)
        return Solution(x, report)

    def _exclusively(self, b: Any, op: Op, guess: Any, functions: Functions) -> Answer:
        """Solves, and refuses a solve from within. The caller holds the lock."""
        self._require_idle()
        try:
            self._busy = True
            return self._solve(b, op, guess, functions)
        finally:
            self._busy = False

    def _consistent(self, b: Any, op: Op, functions: Functions) -> Any:
        if self._native is None:
            raise ValueError(NO_MATRIX)
        require_sides(b, self._sizes(op)[0])
        in_parts = arrays.type_of(b).kind == "c" and self.dtype.kind != "c"
        columns = arrays.copied(self._columns(b, in_parts), self.dtype)
        self._require_idle()
        try:
            self._busy = True
            with self._watcher as watching:
                self._native.make_consistent(
                    arrays.exported(columns), op, functions, watching
                )
        finally:
            self._busy = False
        return (from_parts(columns) if in_parts else columns).reshape(b.shape)

    def _sizes(self, op: Op) -> tuple[int, int]:
        """The numbers of equations and of unknowns."""
        columns, rows = self.shape
        return (columns, rows) if _native.transposes(op) else (rows, columns)

    def _solve(self, b: Any, op: Op, guess: Any, functions: Functions) -> Answer:
        if self._native is None or self._given_type is None:
            raise ValueError(NO_MATRIX)
        reads_guess = "use_guess" in self._settings
        if guess is not None and not reads_guess:
            method = self._settings.get("method", "auto")
            direct = (
                "a solver that was not asked to iterate" if method == "auto" else method
            )
            raise ValueError(f"guess is only for the Krylov methods, not {direct}")
        equations, unknowns = self._sizes(op)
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
        if reads_guess:
            x[...] = 0 if guess is None else guess
        with self._watcher as watching:
            report = self._native.solve(
                arrays.exported(columns), arrays.exported(x), op, functions, watching
            )
        if in_parts:
            x = from_parts(x)
            if report.forward_error_bound is not None:
                # The library's bound is on the real and imaginary parts separately.
                report.forward_error_bound *= math.sqrt(2)
        unrounded = x.reshape(shape)
        # Rounded to single precision, x could miss a tolerance by far.
        if not report.by_krylov_method and "tolerance" not in self._settings:
            x = rounded(x, report, result_type)
        fields = report.fields()
        seconds = Seconds(**fields.pop("seconds"))
        return x.reshape(shape), unrounded, Report(seconds=seconds, **fields)

    def _columns(self, array: Any, in_parts: bool) -> Any:
        matrix = array if array.ndim == 2 else array[:, None]
        if in_parts:
            matrix = arrays.library(matrix).hstack([matrix.real, matrix.imag])
        return arrays.by_columns(matrix, self.dtype)

    def _matmat(self, b: Any) -> Any:
        return self._checked(b, "none", for_scipy=True).x

    def _rmatmat(self, b: Any) -> Any:
        return self._checked(b, "adjoint", for_scipy=True).x

    _matvec, _rmatvec = _matmat, _rmatmat


def no_loan() -> None:
    """Stands for a weak reference to a loan that has ended."""


def from_parts(columns: Any) -> Any:
    """A complex matrix from its real and imaginary parts, side by side."""
    half = columns.shape[1] // 2
    return columns[:, :half] + 1j * columns[:, half:]


def require_sides(b: Any, rows: int) -> None:
    arrays.floating(arrays.type_of(b))
    if b.ndim not in (1, 2) or b.shape[0] != rows:
        raise ValueError(
            f"b has the shape {tuple(b.shape)}, and must be a vector or a matrix of {rows} rows"
        )


def dense_sides(b: Any, equations: int, unknowns: int, dtype: arrays.Type) -> Any:
    """A sparse b made dense, once its shape and its size have been checked."""
    require_sides(b, equations)
    _sparse_sides.require_room(b, unknowns, dtype)
    return _sparse_sides.made_dense(b)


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


def solver_for(a: Matrix, b: Any, guess: Any, options: Options) -> tuple[Solver, Any]:
    """A solver for one solve, whose choices can take b and the guess into account; and a dense b."""
    if arrays.is_sparse(b):
        b = dense_sides(b, a.shape[0], a.shape[1], a.dtype)
    array = arrays.array_of(b)
    # b is checked first, so that a wrong one costs no factorization.
    require_sides(array, a.shape[0])
    settings = translated(options)
    if guess is not None:
        settings["use_guess"] = True
    if not a.is_iterated(settings) and "expected_rhs" not in options:
        settings["expected_rhs"] = math.prod(array.shape[1:])
    if a.device == arrays.CPU and arrays.device_of(array) != arrays.CPU:
        settings.setdefault("device", arrays.device_of(array))
    solver: Solver = object.__new__(Solver)
    solver._start(
        a, options, settings, prepare_to_borrow(a, b, settings.get("triangle"))
    )
    return solver, b


def prepare_to_borrow(a: Matrix, b: Any, triangle: str | None) -> bool:
    """Links A to the graph if there is one, and says whether a single solve may borrow it.

    A backward pass reads A again. PyTorch notices a change to a dense tensor until then,
    and any other A is copied.
    """
    if not gradients.is_wanted(a.given, b):
        return True
    is_watched = (
        arrays.is_tensor(a.given) and not a.sparse and not a.given.is_inference()
    )
    if is_watched or gradients.is_required(a.given):
        a.link(is_watched, triangle)
    return is_watched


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
    solver, b = solver_for(matrix, b, guess, options)
    return solver._checked(b, "none", guess)


def lstsq(a: Any, b: Any, **options: Unpack[Options]) -> Solution:
    """The least-squares solution for a tall A, and that of least norm for a wide one.

    If A's rank is not full, x has the least norm among those solutions. `rcond` says
    where the rank is cut, and `report.rank` what it was.

    >>> lstsq([[1, 0], [1, 1], [1, 2]], [1, 2, 6]).x
    array([0.5, 2.5])
    """
    if options.get("method") in (None, "auto"):
        options["method"] = "qr"
    solver, b = solver_for(Matrix(a), b, None, options)
    return solver._checked(b, "none")
