"""`Solver`: the public calls on a prepared matrix."""

from typing import Any, NoReturn

from scipy.sparse.linalg import LinearOperator
from typing_extensions import Unpack

from . import _arrays as arrays
from . import _gradients as gradients
from ._held import Factors, Op
from ._operands import Matrix
from ._options import Options, translated
from ._prepared import Prepared
from ._report import Inertia, LogDeterminant, Report, Solution


class Solver(LinearOperator):  # type: ignore[misc]
    """Factors A or sets up a preconditioner once, and solves with it many times.

    The keywords are those of `Options`.

    It holds a copy of A, and of a matrix that is given as `preconditioner`. With
    `borrow=True` it reads them where they lie, and A must not change until `refactor`.
    If A is singular, `solve` and `factor_report` are the calls that say so.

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
        super().__init__(matrix.dtype, matrix.shape[::-1])
        self._borrows = borrow
        iterated = matrix.is_iterated(settings)
        self._prepared = Prepared(matrix, options, settings, borrow, iterated)

    def refactor(self, a: Any, *, borrow: bool | None = None) -> None:
        """Takes a matrix of the same shape, in the same workspace and with the same analysis.

        By default it is copied or borrowed as the constructor was told.
        """
        self._prepared.refactor(Matrix(a), self._borrows if borrow is None else borrow)
        self.dtype = self._prepared.dtype

    def solve(
        self,
        b: Any,
        *,
        op: Op = "none",
        guess: Any = None,
        tolerance: float | None = None,
    ) -> Solution:
        """Solves op(A) x = b, for a vector or a matrix b.

        A Krylov method may start from a `guess`. A `tolerance` takes the place of the
        solver's own, for this solve alone.
        """
        return self._prepared.solve(b, op, guess, tolerance)

    def apply(self, b: Any, *, op: Op = "none") -> Any:
        """x alone, by one pass through the present factors, with no refinement and no check.

        Factors in single precision give six digits at best: see the option `precision`.

        >>> Solver([[4, 1], [2, 3]], precision="double").apply([5, 5])
        array([1., 1.])
        """
        return self._prepared.mapped("apply", b, op, "present")

    def as_preconditioner(self) -> LinearOperator:
        """`apply` as a LinearOperator, such as SciPy's `M`. It follows a later `refactor`.

        With `preconditioner="amg"` it is one cycle of multigrid.

        >>> import numpy as np, scipy.sparse.linalg
        >>> m = Solver([[4, 1], [2, 3]]).as_preconditioner()
        >>> scipy.sparse.linalg.gmres(np.array([[4, 1], [2, 3.5]]), [5, 5.5], M=m)
        (array([1., 1.]), 0)
        """
        return Unchecked(self._prepared)

    def factor_report(self) -> Report:
        """The report without a right-hand side. It neither raises nor warns for a singular A.

        Its status is "factored", "singular" or "not_positive_definite".

        >>> Solver([[1, 2], [2, 4]]).factor_report().status
        'singular'
        """
        return self._prepared.factor_report()

    def slogdet(self, *, factors: Factors = "double") -> LogDeterminant:
        """The determinant's sign and the logarithm of its modulus, as `numpy.linalg.slogdet` gives.

        Factors in double precision are made if the solver has none, and then serve its
        solves too. `factors="present"` accepts those in single precision.

        >>> sign, logabsdet = Solver([[1, 2], [3, 4]]).slogdet()
        >>> print(sign, round(logabsdet, 6))
        -1.0 0.693147
        """
        return self._prepared.slogdet(factors)

    def rcond(self) -> float:
        """An estimate of 1 / (‖A‖₁ ‖A⁻¹‖₁), which is rarely high by more than a factor of 3.

        >>> Solver([[1, 0], [0, 8]]).rcond()
        0.125
        """
        return self._prepared.rcond()

    def inertia(self) -> Inertia:
        """The signs of a Hermitian A's eigenvalues. The default method turns to "ldlt" for them.

        >>> Solver([[0, 1], [1, 0]]).inertia()
        Inertia(positive=1, negative=1, zero=0, certain=True)
        """
        return self._prepared.inertia()

    def solve_factor(
        self, b: Any, *, op: Op = "none", factors: Factors = "double"
    ) -> Any:
        """op(G)⁻¹ b, where A = G Gᴴ is positive definite. `factors` is as for `slogdet`.

        G is the lower Cholesky factor of a dense A, and a permuted one of a sparse A.

        >>> Solver([[4, 2], [2, 10]]).solve_factor([2, 4])
        array([1., 1.])
        """
        return self._prepared.mapped("solve_factor", b, op, factors)

    def multiply_factor(
        self, b: Any, *, op: Op = "none", factors: Factors = "double"
    ) -> Any:
        """op(G) b, for the G of `solve_factor`. A may also be semidefinite.

        If b is standard normal, G b has the covariance A.

        >>> Solver([[4, 2], [2, 10]]).multiply_factor([1, 1])
        array([2., 4.])
        """
        return self._prepared.mapped("multiply_factor", b, op, factors)

    def make_consistent(self, b: Any, *, op: Op = "none") -> Any:
        """b in double precision, less the part that op(A) cannot reach by the given `null_space`.

        The answer to that is the least-squares solution of least norm. It has no gradient.

        >>> solver = Solver([[1, -1], [-1, 1]], null_space=[1, 1])
        >>> solver.solve(solver.make_consistent([3, 1])).x
        array([ 0.5, -0.5])
        """
        return self._prepared.make_consistent(b, op)

    def dot(self, x: Any) -> Any:
        """`solver @ x`. SciPy's own would make a NumPy array of x, and so lose a gradient."""
        if arrays.is_sparse(x) or (
            arrays.is_tensor(x) and self._prepared.wants_gradient(x)
        ):
            return self._prepared.solve(x, "none").x
        return super().dot(x)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Solver cannot be copied or pickled: make another from its matrix"
        )

    def _matmat(self, b: Any) -> Any:
        return self._prepared.solve(b, "none", for_scipy=True).x

    def _rmatmat(self, b: Any) -> Any:
        return self._prepared.solve(b, "adjoint", for_scipy=True).x

    _matvec, _rmatvec = _matmat, _rmatmat


class Unchecked(LinearOperator):  # type: ignore[misc]
    """What `Solver.as_preconditioner` returns."""

    def __init__(self, prepared: Prepared) -> None:
        super().__init__(prepared.dtype, prepared.shape[::-1])
        self._prepared = prepared

    def dot(self, x: Any) -> Any:
        """As `Solver.dot`."""
        if arrays.is_sparse(x) or (
            arrays.is_tensor(x) and self._prepared.wants_gradient(x)
        ):
            return self._prepared.mapped("apply", x, "none", "present")
        return super().dot(x)

    def _matmat(self, b: Any) -> Any:
        return self._prepared.mapped("apply", b, "none", "present", for_scipy=True)

    def _rmatmat(self, b: Any) -> Any:
        return self._prepared.mapped("apply", b, "adjoint", "present", for_scipy=True)

    _matvec, _rmatvec = _matmat, _rmatmat
