"""A prepared matrix: its calls take turns, judge their reports, and join PyTorch's graph."""

import copy
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from . import _arrays as arrays
from . import _gradients as gradients
from ._held import Factors, Held, Map, Op
from ._loans import Loan
from ._operands import Matrix
from ._options import Options, native_callback
from ._report import Inertia, LogDeterminant, Report, Seconds, Solution, judged
from ._sides import dense_sides


class Prepared:
    """A `Solver` without the cost of a LinearOperator, which a single solve has no use for.

    With `for_scipy` a call works on NumPy arrays, and has no gradient.
    """

    def __init__(
        self,
        a: Matrix,
        options: Options,
        settings: dict[str, Any],
        borrow: bool,
        iterated: bool,
    ) -> None:
        self.shape = a.shape
        self._held = Held(a.shape, options, settings, borrow)
        self._callback = native_callback(options)
        self._loan: Callable[[], Loan | None] = no_loan
        self._load(a, borrow, iterated)

    @property
    def dtype(self) -> arrays.Type:
        return self._held.dtype

    def refactor(self, a: Matrix, borrow: bool) -> None:
        if a.shape != self.shape:
            raise ValueError(f"A has the shape {a.shape}, and must have {self.shape}")
        held = self._held
        with held.lock:
            held.require_idle()
            iterated = "use_guess" in held.settings
            if a.form != held.form and a.is_iterated(held.settings) and not iterated:
                raise ValueError(
                    "an operator needs a Krylov method, and this solver factors A"
                )
            if gradients.is_required(a.given):
                a.link(borrow, held.settings.get("triangle"))
            self._end_loan()
            self._load(a, borrow, iterated)

    def solve(
        self,
        b: Any,
        op: Op,
        guess: Any = None,
        tolerance: float | None = None,
        for_scipy: bool = False,
    ) -> Solution:
        return judged(*self.attempt(b, op, guess, tolerance, for_scipy))

    def attempt(
        self,
        b: Any,
        op: Op = "none",
        guess: Any = None,
        tolerance: float | None = None,
        for_scipy: bool = False,
    ) -> tuple[Any, Report]:
        """x and its report, with no exception or warning for what that says."""
        held, is_numpy = self._held, type(b) is np.ndarray
        if not is_numpy:
            b = self._dense(b, op)
        if tolerance is not None:
            tolerance = float(tolerance)
        with held.lock:
            x, unrounded, report = held.run(
                held.solve, b, op, guess, tolerance, self._functions
            )
            if (
                (self._linked is not None or not is_numpy)
                and not for_scipy
                and report.status == "solved"
                and self.wants_gradient(b)
            ):
                solve = partial(self._lent().solve, tolerance)
                rank, dtype = self._rank_at_most(report), arrays.type_of(x)
                x = gradients.autograd().attached(
                    solve, rank, self._linked, b, op, unrounded, dtype
                )
        return x if is_numpy else arrays.like(b, x), report

    def iterate(self) -> Any:
        """The present X by columns, for a callback under `last_iterate`. The solve will overwrite it."""
        return self._held.iterate

    def mapped(
        self, call: Map, b: Any, op: Op, factors: Factors, for_scipy: bool = False
    ) -> Any:
        """The map is linear in b, so b's gradient is the same call with the adjoint."""
        held, is_numpy = self._held, type(b) is np.ndarray
        if not is_numpy:
            b = self._dense(b, op)
        with held.lock:
            if self._linked is not None and not for_scipy:
                self._refuse_gradient(call)
            x, unrounded = held.run(held.map, call, b, op, factors)
            if is_numpy:
                return x
            if not for_scipy and gradients.is_wanted(b):
                again = partial(self._lent().map, call, factors)
                rank, dtype = min(self.shape), arrays.type_of(x)
                x = gradients.autograd().attached(
                    again, rank, None, b, op, unrounded, dtype
                )
        return arrays.like(b, x)

    def make_consistent(self, b: Any, op: Op) -> Any:
        held = self._held
        with held.lock:
            functions = (*held.products, *held.preconditioner, None)
            return arrays.like(b, held.run(held.consistent, b, op, functions))

    def slogdet(self, factors: Factors) -> LogDeterminant:
        held = self._held
        with held.lock:
            # The gradient is the inverse, which is far larger than a sparse A's factors.
            if held.form == "sparse":
                self._refuse_gradient("slogdet of a sparse matrix")
            sign, logabsdet = held.run(held.ask, "slogdet", factors)
            if not self.wants_gradient(None):
                return LogDeterminant(held.dtype.type(sign), np.float64(logabsdet))
            solve = partial(self._lent().solve, None)
            return LogDeterminant(
                *gradients.autograd().log_determinant(
                    solve, self._linked, sign, logabsdet
                )
            )

    def rcond(self) -> float:
        held = self._held
        with held.lock:
            self._refuse_gradient("rcond")
            return float(held.run(held.ask, "rcond"))

    def inertia(self) -> Inertia:
        held = self._held
        with held.lock:
            positive, negative, zero, certain = held.run(held.ask, "inertia")
        return Inertia(positive, negative, zero, bool(certain))

    def factor_report(self) -> Report:
        held = self._held
        with held.lock:
            report: Report = held.run(held.ask, "factor_report").as_dataclass(
                Report, Seconds
            )
        return report

    def wants_gradient(self, b: Any) -> bool:
        return gradients.is_wanted(b, self._linked and self._linked.values)

    def _load(self, a: Matrix, borrow: bool, iterated: bool) -> None:
        held = self._held
        self._linked: Any = None
        held.run(held.load, a, borrow, iterated)
        self._functions = (*a.products, *held.preconditioner, self._callback)
        self._linked, self._has_copy = a.linked, not borrow and a.form != "operator"

    def _dense(self, b: Any, op: Op) -> Any:
        if not arrays.is_sparse(b):
            return b
        return dense_sides(b, *self._held.sizes(op), self.dtype)

    def _refuse_gradient(self, call: str) -> None:
        if self.wants_gradient(None):
            raise NotImplementedError(
                f"{call} has no gradient with respect to A, which requires one: "
                "give the Solver a.detach(), or make the call under torch.no_grad()"
            )

    def _rank_at_most(self, report: Report) -> int:
        """The gradient needs to know only whether A's rows or its columns are dependent."""
        if report.rank is not None:
            return report.rank
        return int(min(self.shape)) - ("null_space" in self._held.settings)

    def _lent(self) -> Loan:
        loan = self._loan()
        if loan is None:
            loan = Loan(self._held)
            self._loan = weakref.ref(loan)
        return loan

    def _end_loan(self) -> None:
        """Leaves the factors to a graph that still needs them, unless their A may have changed."""
        loan, self._loan = self._loan(), no_loan
        if loan is None:
            return
        loan.held = None
        if self._has_copy:
            loan.held, self._held.native = copy.copy(self._held), None


def no_loan() -> None:
    """Stands for a weak reference to a loan that has ended."""
