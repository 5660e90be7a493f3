"""The native solver, with the arrays that it borrows, and its calls on arrays of any library."""

import math
import threading
from collections.abc import Callable
from typing import Any, Literal, TypeVar

import numpy as np

from . import _arrays as arrays
from . import _native
from ._operands import Matrix
from ._options import Options, watcher_for
from ._products import preconditioner_products
from ._progress import Watcher
from ._report import Report, Seconds
from ._rounding import in_type, rounded
from ._sides import Sides

Op = Literal["none", "transpose", "adjoint"]
Factors = Literal["double", "present"]
#: The calls that map b to x by the factors alone.
Map = Literal["apply", "solve_factor", "multiply_factor"]
#: The products of A and of the preconditioner, each with its adjoint, and the callback.
Functions = tuple[Any, ...]
Result = TypeVar("Result")

NO_MATRIX = "the solver has no matrix, since its last refactor failed"


class Held:
    """It knows nothing of gradients, and gives a report without judging it.

    A method whose first argument is `watching` is called through `run`, under `lock`.
    """

    def __init__(
        self,
        shape: tuple[int, ...],
        options: Options,
        settings: dict[str, Any],
        borrow: bool,
    ) -> None:
        self.shape, self.settings = shape, settings
        self.preconditioner = preconditioner_products(
            options.get("preconditioner"), borrow, settings.get("device")
        )
        self.lock = threading.RLock()
        self.native: _native.RealSolver | None = None
        self._watcher = watcher_for(options)
        self._busy = False
        #: X of a solve that has a guess, while that runs. See `last_iterate` in krylov.hpp.
        self.iterate: Any = None

    def require_idle(self) -> None:
        if self._busy:
            raise RuntimeError(
                "a solver cannot be used from its own callback or operator, or a signal handler that interrupts it"
            )

    def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Calls `work` with the watcher, and refuses a call from within."""
        if self._busy:
            self.require_idle()
        watcher = self._watcher
        try:
            self._busy = True
            return work(watcher.for_this_thread(), *arguments)
        finally:
            self._busy, self.iterate = False, None
            if watcher.was_called:
                watcher.end()

    def load(
        self, watching: Watcher | None, a: Matrix, borrow: bool, iterated: bool
    ) -> None:
        self._given_type: arrays.Type | None = None
        #: The shape of a vector that `_is_ready`.
        self._ready_shape = None
        if iterated:
            # Any solve may bring a guess.
            self.settings["use_guess"] = True
        data, by_rows, owner = a.exported(borrow, iterated)
        lends = owner is not None
        try:
            if self.native is not None and self._can_refactor(self.native, a):
                self.native.refactor(data, by_rows, lends, watching)
            else:
                self.native = None
                make = (
                    _native.ComplexSolver if a.dtype.kind == "c" else _native.RealSolver
                )
                self.native = make(
                    data, by_rows, lends, self._settings_for(a), watching
                )
                self.form: str = a.form
                self.dtype: arrays.Type = a.dtype
        finally:
            # The library may still refer to the old A until now.
            self._borrowed = owner
        if not borrow and a.device == arrays.CPU and not self.native.is_on(arrays.CPU):
            # The copy on the GPU is the one that the library reads.
            self._borrowed = None
        self.products, self._given_type = a.products, a.given_type
        if self.shape[0] == self.shape[1]:
            self._ready_shape = self.shape[:1]

    def solve(
        self,
        watching: Watcher | None,
        b: Any,
        op: Op,
        guess: Any,
        tolerance: float | None,
        functions: Functions,
    ) -> tuple[Any, Any, Report]:
        """x, x before it was rounded to single precision, and the report."""
        if guess is None and self.native is not None and self._is_ready(b):
            x = np.zeros(len(b), self.dtype)
            report = self.native.solve(b, x, op, tolerance, functions, watching)
            return x, x, report.as_dataclass(Report, Seconds)
        native, sides = self._sides(b, op)
        with arrays.device_scope(sides.b):
            reads_guess = "use_guess" in self.settings
            if guess is not None:
                self._require_iteration()
                guess = sides.guess_columns(guess)
            columns = sides.columns(sides.b)
            x = sides.room_for_x(columns)
            if reads_guess:
                x[...] = 0 if guess is None else guess
                self.iterate = x
            report = native.solve(
                arrays.exported(columns),
                arrays.exported(x),
                op,
                tolerance,
                functions,
                watching,
            )
            x = sides.joined(x)
            if sides.in_parts and report.forward_error_bound is not None:
                # The library's bound is on the real and imaginary parts separately.
                report.forward_error_bound *= math.sqrt(2)
            unrounded = x.reshape(sides.shape)
            # Rounded to single precision, x could miss a tolerance by far.
            has_tolerance = tolerance is not None or "tolerance" in self.settings
            if not report.by_krylov_method and not has_tolerance:
                x = rounded(x, report, sides.result_type)
            return (
                x.reshape(sides.shape),
                unrounded,
                report.as_dataclass(Report, Seconds),
            )

    def map(
        self, watching: Watcher | None, call: Map, b: Any, op: Op, factors: Factors
    ) -> tuple[Any, Any]:
        """x, and x before it was rounded to single precision."""
        if self._is_ready(b):
            x = np.empty(len(b), self.dtype)
            getattr(self.native, call)(b, x, op, factors, watching)
            return x, x
        native, sides = self._sides(b, op)
        with arrays.device_scope(sides.b):
            columns = sides.columns(sides.b)
            x = sides.room_for_x(columns)
            getattr(native, call)(
                arrays.exported(columns), arrays.exported(x), op, factors, watching
            )
            x = sides.joined(x)
            return in_type(x, sides.result_type).reshape(sides.shape), x.reshape(
                sides.shape
            )

    def consistent(
        self, watching: Watcher | None, b: Any, op: Op, functions: Functions
    ) -> Any:
        native, sides = self._sides(b, op)
        with arrays.device_scope(sides.b):
            columns = arrays.copied(sides.columns(sides.b), self.dtype)
            native.make_consistent(arrays.exported(columns), op, functions, watching)
            return sides.joined(columns).reshape(sides.b.shape)

    def ask(self, watching: Watcher | None, call: str, *arguments: Any) -> Any:
        """Makes a native call that takes no array."""
        return getattr(self._loaded()[0], call)(*arguments, watching)

    def sizes(self, op: Op) -> tuple[int, int]:
        """The numbers of equations and of unknowns."""
        rows, columns = self.shape
        return (columns, rows) if _native.transposes(op) else (rows, columns)

    def _settings_for(self, a: Matrix) -> dict[str, Any]:
        """The library cannot see on which GPU a caller's functions work, so that one is named."""
        device = (
            self.preconditioner.device if a.device == arrays.CPU else a.products.device
        )
        return (
            self.settings
            if device == arrays.CPU
            else {"device": device} | self.settings
        )

    def _can_refactor(self, native: _native.RealSolver, a: Matrix) -> bool:
        """The library takes a matrix of the first one's kind, from the CPU or the solver's device."""
        is_in_reach = a.device == arrays.CPU or native.is_on(a.device)
        return is_in_reach and a.form == self.form and a.dtype == self.dtype

    def _is_ready(self, b: Any) -> bool:
        """Whether `Sides` would have nothing to do. Finding that out takes it longer than a small solve."""
        return (
            type(b) is np.ndarray
            and b.shape == self._ready_shape
            and b.dtype == self.dtype
            and b.flags.carray
        )

    def _loaded(self) -> tuple[_native.RealSolver, arrays.Type]:
        if self.native is None or self._given_type is None:
            raise ValueError(NO_MATRIX)
        return self.native, self._given_type

    def _sides(self, b: Any, op: Op) -> tuple[_native.RealSolver, Sides]:
        native, given_type = self._loaded()
        return native, Sides(arrays.array_of(b), self.sizes(op), given_type)

    def _require_iteration(self) -> None:
        if "use_guess" not in self.settings:
            method = self.settings.get("method", "auto")
            direct = (
                "a solver that was not asked to iterate" if method == "auto" else method
            )
            raise ValueError(f"guess is only for the Krylov methods, not {direct}")
