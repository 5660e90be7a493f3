"""Felsic's refined answers, for callers who expect SciPy's exceptions and warnings."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .. import _arrays as arrays
from .._held import Op
from .._operands import Matrix
from .._options import Options
from .._report import IllConditionedWarning, Report
from .._single_solves import prepared_for
from .._solver import Solver
from ._arguments import in_type, is_finite, lapack_type


class Answer(NamedTuple):
    """x is in double precision, and has NaN in the columns that are not finite in b."""

    x: Any
    #: None if A is not finite, so that nothing was solved.
    report: Report | None = None

    @property
    def is_solved(self) -> bool:
        return self.report is not None and self.report.status == "solved"

    @property
    def is_doubtful(self) -> bool:
        """Whether the library failed on a finite A, or flagged it."""
        report = self.report
        return report is not None and (not self.is_solved or report.ill_conditioned)


def widened(b: Any) -> Any:
    """b in double precision, so that the library leaves the rounding of x to its caller."""
    return in_type(b, lapack_type(b.dtype, np.float64))


def not_a_number(shape: tuple[int, ...], like: Any) -> Any:
    return arrays.library(like).full(shape, np.nan, like.dtype)


def by_finite_columns(
    solve: Callable[[Any], tuple[Any, Report | None]], b: Any
) -> Answer:
    """Lets NaN pass from b to x, as it does in SciPy. The library would refuse it."""
    b = widened(b)
    xp = arrays.library(b)
    finite = xp.isfinite(b).all(axis=0)
    if finite.all():
        return Answer(*solve(b))
    x, report = solve(xp.where(finite, b, 0))
    return Answer(xp.where(finite, x, np.nan), report)


def answer(a: Any, b: Any, options: Options) -> Answer:
    """Solves once with a dense or sparse A."""
    matrix = Matrix(a)

    def solve(sides: Any) -> tuple[Any, Report]:
        prepared, sides = prepared_for(matrix, sides, None, options)
        return prepared.attempt(sides)

    try:
        return by_finite_columns(solve, b)
    except ValueError:
        # The library reads all of A in any case, so A is searched only once it is refused.
        if is_finite(matrix.values):
            raise
    return Answer(not_a_number((a.shape[1], *b.shape[1:]), widened(b)))


def checked(a: Any, b: Any, options: Options) -> tuple[Any, bool]:
    """For a sparse A: x, or None if A is what SciPy calls exactly singular, and whether to warn."""
    found = answer(a, b, options)
    if not found.is_doubtful:
        return found.x, False
    factors = plain_lu(a)
    if factors is None:
        return None, True
    return (found.x if found.is_solved else unrefined(factors, b)), True


def plain_lu(a: Any) -> Solver | None:
    """SciPy's kind of factors of a sparse A, or None if a pivot of theirs is exactly zero."""
    solver = Solver(a, method="lu", precision="double")
    return None if solver.slogdet().sign == 0 else solver


def unrefined(factors: Solver, b: Any, op: Op = "none") -> Any:
    """The factors' own answer, which SciPy gives where refinement finds none.

    It is huge or infinite. Refinement's best x is then small, and could pass for a solution.
    """
    return by_finite_columns(lambda sides: (factors.apply(sides, op=op), None), b).x


def warn_of_conditioning() -> None:
    """For a public function to call. The warning names the line that called that."""
    message = "An ill-conditioned matrix may be singular, so x may be far from right"
    warnings.warn(message, IllConditionedWarning, stacklevel=4)
