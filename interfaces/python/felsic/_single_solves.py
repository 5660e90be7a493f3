"""The functions that prepare a matrix for one solve."""

from typing import Any

import numpy as np
from typing_extensions import Unpack

from . import _arrays as arrays
from . import _gradients as gradients
from . import _native
from ._operands import Matrix
from ._options import Options, translated, watcher_for
from ._prepared import Prepared
from ._report import Report, Seconds, Solution, judged
from ._sides import dense_sides, require_sides

NATIVE_SOLVERS = {
    np.dtype(np.float64): _native.RealSolver,
    np.dtype(np.complex128): _native.ComplexSolver,
}
NO_FUNCTIONS = (None,) * 5


def solved_as_given(a: Any, b: Any, options: Options) -> Solution | None:
    """Factors a square NumPy array for a vector, if neither needs converting. Otherwise it returns None.

    No one else can reach this solver, and it has no gradient and no functions to call. So it
    does without `Prepared`, which costs as much as the solve of a 5 × 5 system.
    """
    if not (
        type(a) is type(b) is np.ndarray and b.ndim == 1 and a.shape == b.shape * 2
    ):
        return None
    make, flags = NATIVE_SOLVERS.get(a.dtype), a.flags
    if not (
        make and a.dtype == b.dtype and b.flags.carray and flags.aligned and flags.forc
    ):
        return None
    settings = {"expected_rhs": 1, "one_shot": True}
    if options:
        given = translated(options)
        if _native.iterates("dense", len(b), len(b), given):
            return None
        settings |= given
    by_rows, x, watcher = (
        not flags.f_contiguous,
        np.empty(len(b), b.dtype),
        watcher_for(options),
    )
    try:
        watching = watcher.for_this_thread()
        solver = make(a.T if by_rows else a, by_rows, True, settings, watching)
        report = solver.solve(b, x, "none", None, NO_FUNCTIONS, watching)
    finally:
        if watcher.was_called:
            watcher.end()
    return judged(x, report.as_dataclass(Report, Seconds))


def prepared_for(
    a: Matrix, b: Any, guess: Any, options: Options
) -> tuple[Prepared, Any]:
    """A, prepared by choices that can take b and the guess into account; and a dense b."""
    if arrays.is_sparse(b):
        b = dense_sides(b, a.shape[0], a.shape[1], a.dtype)
    array = arrays.array_of(b)
    # b is checked first, so that a wrong one costs no factorization.
    require_sides(array, a.shape[0])
    settings = translated(options)
    settings["one_shot"] = True
    if guess is not None:
        settings["use_guess"] = True
    iterated = a.is_iterated(settings)
    if not iterated and "expected_rhs" not in options:
        settings["expected_rhs"] = array.shape[1] if array.ndim == 2 else 1
    if a.device == arrays.CPU and (device := arrays.device_of(array)) != arrays.CPU:
        settings.setdefault("device", device)
    borrow = prepare_to_borrow(a, b, settings.get("triangle"))
    return Prepared(a, options, settings, borrow, iterated), b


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
    if guess is None and (solution := solved_as_given(a, b, options)):
        return solution
    matrix = Matrix(a)
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"A has the shape {matrix.shape}, and must be square: lstsq takes a rectangle"
        )
    prepared, b = prepared_for(matrix, b, guess, options)
    return prepared.solve(b, "none", guess)


def lstsq(a: Any, b: Any, **options: Unpack[Options]) -> Solution:
    """The least-squares solution for a tall A, and that of least norm for a wide one.

    If A's rank is not full, x has the least norm among those solutions. `rcond` says
    where the rank is cut, and `report.rank` what it was.

    >>> lstsq([[1, 0], [1, 1], [1, 2]], [1, 2, 6]).x
    array([0.5, 2.5])
    """
    if options.get("method") in (None, "auto"):
        options["method"] = "qr"
    prepared, b = prepared_for(Matrix(a), b, None, options)
    return prepared.solve(b, "none")
