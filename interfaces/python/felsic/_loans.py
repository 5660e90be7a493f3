"""The factors that PyTorch's graph keeps for its backward pass."""

from typing import Any

from . import _arrays as arrays
from ._held import Factors, Held, Map, Op
from ._products import with_any_adjoint
from ._report import SolveError

#: A backward error that only rounding explains: about 100 times the unit roundoff.
ROUNDING_LEVEL = 1e-14


class Loan:
    """The solves of one factorization, shared by every result that came from it.

    A `Solver` knows its loan only by a weak reference. If the loan is alive at `refactor`,
    a backward pass may still come, and the solver leaves the old factors to it.
    """

    def __init__(self, held: Held) -> None:
        #: None if a `refactor` took the factors away.
        self.held: Held | None = held
        self._lock = held.lock

    def solve(self, tolerance: float | None, b: Any, adjoint: bool) -> Any:
        """It neither calls back nor warns, since the forward solve has done so."""
        op: Op = "adjoint" if adjoint else "none"
        with self._lock:
            held = self._lent()
            functions = (*held.products, *with_any_adjoint(held.preconditioner), None)
            sides = b
            if "null_space" in held.settings:
                # The derivative is the pseudo-inverse's, and a gradient need not be consistent.
                sides = held.run(held.consistent, b, op, functions)
            x, _, report = held.run(held.solve, sides, op, None, tolerance, functions)
        if tolerance is None:
            tolerance = held.settings.get("tolerance")
        # A gradient need not be in the range of a tall matrix, so no tolerance on the
        # residual can apply to it.
        is_least_squares = (
            (len(x) if report.rank is None else report.rank) < len(b)
            and tolerance is not None
            and report.backward_error is not None
            and report.backward_error <= max(tolerance, ROUNDING_LEVEL)
        )
        if report.status != "solved" and not is_least_squares:
            message = f"the system for the gradient was not solved: {report.reason}"
            raise SolveError(message, arrays.like(b, x), report)
        return arrays.like(b, x)

    def map(self, call: Map, factors: Factors, b: Any, adjoint: bool) -> Any:
        with self._lock:
            held = self._lent()
            x, _ = held.run(
                held.map, call, b, "adjoint" if adjoint else "none", factors
            )
        return arrays.like(b, x)

    def _lent(self) -> Held:
        if self.held is None:
            raise RuntimeError(
                "the Solver was refactored before the backward pass, and had no copy of its "
                "old A: call backward first, or give it a matrix without borrow=True"
            )
        return self.held
