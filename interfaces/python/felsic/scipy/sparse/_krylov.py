"""The Krylov methods. An `info` of 0 says that the true residual meets the tolerance."""

import warnings
from typing import Any

import numpy as np

from ... import _arrays as arrays
from ..._options import Options
from ..._products import Function
from .._arguments import on_their_gpu
from ._iteration import Callback, Iteration, product_of

#: SciPy's defaults: the iterations for each unknown, and those of GMRES between restarts.
ITERATIONS_PER_UNKNOWN = 10
MINRES_ITERATIONS_PER_UNKNOWN = 5
RESTART = 20


def options_for(
    method: str, system: Iteration, rtol: float, atol: float, maxiter: int | None
) -> Options:
    each = (
        MINRES_ITERATIONS_PER_UNKNOWN if method == "minres" else ITERATIONS_PER_UNKNOWN
    )
    return {
        "method": method,
        "tolerance": system.tolerance(rtol, atol),
        "max_iterations": each * system.order if maxiter is None else int(maxiter),
    }


@on_their_gpu
def cg(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
) -> tuple[Any, int]:
    """Conjugate gradients, for a Hermitian definite A. It returns (x, info).

    >>> cg(np.array([[4, 1], [1, 3]]), [5, 4])
    (array([1., 1.]), 0)
    """
    system = Iteration(A, b, x0, M)
    return system.run(options_for("cg", system, rtol, atol, maxiter), callback)


@on_their_gpu
def bicgstab(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
) -> tuple[Any, int]:
    """BiCGSTAB, for any square A. It returns (x, info)."""
    system = Iteration(A, b, x0, M)
    return system.run(options_for("bicgstab", system, rtol, atol, maxiter), callback)


def require_hermitian(name: str, multiply: Function, system: Iteration) -> None:
    """Compares ‖F v‖² with vᴴ F F v for a random v, to half of the digits that F was given with."""
    xp = arrays.library(system.b)
    parts = np.random.default_rng(0).uniform(
        -1, 1, system.order * system.b.itemsize // 8
    )
    vector = xp.asarray(parts.view(system.b.dtype))
    image = multiply(vector.copy()).copy()
    square = xp.vdot(image, image).real
    difference = abs(square - xp.vdot(vector, multiply(image)))
    if difference > np.finfo(system.dtype).eps ** 0.5 * square:
        raise ValueError(f"non-symmetric {name}")


@on_their_gpu
def minres(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    shift: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
    show: bool = False,
    check: bool = False,
) -> tuple[Any, int]:
    """MINRES, for a Hermitian A less `shift` times the identity. It returns (x, info).

    `rtol` bounds ‖b - Ax‖₂ / ‖b‖₂, as for the other methods.
    """
    system = Iteration(A, b, x0, M)
    if check:
        require_hermitian("matrix", product_of(system.a), system)
        if system.m is not None:
            require_hermitian("preconditioner", system.m, system)
    if shift != 0:
        system.shift(shift)
    options = options_for("minres", system, rtol, 0, maxiter)
    if show:
        options["callback"] = lambda k, residual: print(
            f"minres {k:6} {residual:10.3e}"
        )
    return system.run(options, callback)


@on_their_gpu
def gmres(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
    callback_type: str | None = None,
) -> tuple[Any, int]:
    """Restarted GMRES, preconditioned on the right, for any square A. It returns (x, info).

    `maxiter` counts cycles, or iterations under a "legacy" callback. With `callback_type="x"`
    the callback gets x after each cycle, and otherwise ‖b - Ax‖₂ / ‖b‖₂ after each iteration.
    """
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise ValueError(
            f"callback_type is {callback_type!r}, and must be x, pr_norm or legacy"
        )
    if callback is not None and callback_type is None:
        message = "gmres called without specifying `callback_type`, so it is 'legacy'"
        warnings.warn(message, DeprecationWarning, stacklevel=3)
    system = Iteration(A, b, x0, M)
    options = options_for("gmres", system, rtol, atol, maxiter)
    if outcome := system.trivial_outcome(options):
        return outcome
    limit = options["max_iterations"] or 0
    options["restart"] = length = min(
        RESTART if restart is None else restart, system.order
    )
    if callback is not None and callback_type == "x":
        options["max_iterations"] = length
        return by_cycles(system, options, limit, callback)
    if callback is None or callback_type == "pr_norm":
        options["max_iterations"] = limit * length
    if callback is not None:

        def after_iteration(_iteration: int, residual: float) -> None:
            callback(np.float64(residual))

        options["callback"] = after_iteration
    report = system.advance(system.prepared(options))
    return system.outcome(report, limit)


def by_cycles(
    system: Iteration, options: Options, cycles: int, callback: Callback
) -> tuple[Any, int]:
    """Makes each cycle of GMRES a solve of its own, since only a solve's end shows x."""
    prepared = system.prepared(options)
    for _ in range(cycles):
        report = system.advance(prepared)
        if report.iterations > 0:
            callback(system.x.astype(system.dtype))
        if report.status == "solved" or report.ending == "breakdown":
            break
    return system.outcome(report, cycles)
