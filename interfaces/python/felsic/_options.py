"""The solvers' keywords, and their translation for the library."""

import operator
import re
from collections.abc import Callable
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import CPU
from ._operands import given_columns, permutation_of
from ._progress import ProgressCallback, Watcher


class Options(TypedDict, total=False):
    """The keywords of `solve`, `lstsq` and `Solver`. None stands for the default.

    An option that the chosen method cannot use raises ValueError.
    """

    #: "auto", "cpu", "gpu" or "gpu:N".
    device: str
    precision: Literal["auto", "mixed", "double"]
    #: "auto", or a method's name, such as "lu", "cholesky", "ldlt", "qr", "cg" or "gmres".
    method: str
    #: Stop at this norm(b - Ax) / norm(b). By default a Krylov method stops at
    #: 1e-10, and at 1e-9 with the rows scaled alike, or where rounding allows no less.
    tolerance: float | None
    max_iterations: int | None
    #: A is symmetric or Hermitian, and only this triangle of it is read.
    triangle: Literal["lower", "upper"] | None
    #: A vector, or a matrix whose columns span the null space of a singular, square A.
    #: x is then the solution of least norm.
    null_space: Any
    #: By default a long call shows a line on standard error, if that is a terminal. False
    #: shows none. A function gets "analysis", "factorization" or "refinement" and the share
    #: of it that is done, and returns False to stop, which raises InterruptedError.
    progress: bool | ProgressCallback | None

    # For the direct methods.
    accuracy: Literal["backward", "forward"]
    #: How many right-hand sides a `Solver` will get in all.
    expected_rhs: int
    #: For QR: directions in which A is smaller than this share of its size count as
    #: outside its rank.
    rcond: float | None
    #: For the sparse LU, Cholesky and LDLT: "auto", "amd", "dissection" or "natural"; or integers
    #: from 0 that list the rows in the order of their elimination.
    ordering: str | ArrayLike | None

    # For the Krylov methods.
    #: A name, such as "auto", "none", "jacobi", "ilu0" or "amg"; or a function, `Operator`,
    #: LinearOperator or matrix that approximates the inverse of A.
    preconditioner: Any
    #: Gets the iteration's number and its estimated residual. Returns False to stop.
    callback: Callable[[int, float], bool | None] | None
    #: If the limit or the callback stops the iteration, x is the last iterate and not
    #: the one of least residual.
    last_iterate: bool
    #: The iterations of GMRES between restarts.
    restart: int
    #: The s of IDR(s).
    shadow_dimension: int
    #: The order of block Jacobi's blocks.
    block_size: int
    #: Up to 12 columns that A makes small and multigrid must hold, such as those of
    #: `rigid_body_modes`. It chooses "amg" where that choice is open.
    near_null_space: Any


#: The options whose values are names, which the library looks up.
NAMED = ("precision", "method", "accuracy", "preconditioner", "triangle", "ordering")


def device_number(name: object) -> int:
    match = re.fullmatch(r"cpu|(gpu)(?::(\d{1,4}))?", str(name))
    if match is None:
        raise ValueError(f"device is {name!r}, and must be auto, cpu, gpu or gpu:N")
    if not match[1]:
        return CPU
    return int(match[2]) if match[2] else _native.first_gpu()


def translated(options: Options) -> dict[str, Any]:
    """The options that were given, as the names, numbers, flags and arrays that `_native` reads.

    A function only leaves a flag here, because the native solver keeps no Python object.
    """
    settings: dict[str, Any] = {}
    value: Any
    for key, value in options.items():
        if key == "borrow":
            raise TypeError(
                "borrow is only for a Solver: a single solve copies nothing"
            )
        if key not in Options.__annotations__:
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"there is no option {key!r}; the options are {known}")
        if value is None:
            continue
        if key == "callback":
            settings[key] = True
        elif key == "last_iterate":
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"{key} is {value!r}, and must be True or False")
            settings[key] = bool(value)
        elif key == "progress":
            if not (isinstance(value, bool | np.bool_) or callable(value)):
                raise TypeError(
                    f"progress is {value!r}, and must be True, False or a function"
                )
        elif key == "ordering" and not isinstance(value, str):
            settings[key] = permutation_of(value)
        elif key == "preconditioner" and not isinstance(value, str):
            settings["own_preconditioner"] = True
        elif key in NAMED:
            settings[key] = value
        elif key == "device":
            if value != "auto":
                settings[key] = device_number(value)
        elif key in ("null_space", "near_null_space"):
            settings[key] = given_columns(key, value)
        elif key in ("tolerance", "rcond"):
            settings[key] = float(value)
        elif not hasattr(value, "__index__"):
            raise TypeError(f"{key} is {value!r}, and must be an integer")
        else:
            settings[key] = max(-(2**63), min(operator.index(value), 2**63 - 1))
    return settings


def watcher_for(options: Options) -> Watcher:
    progress = options.get("progress")
    # A `callback` is likely to print, and the line would garble that.
    return Watcher(options.get("callback") is None if progress is None else progress)


def native_callback(options: Options) -> Callable[[int, float], bool] | None:
    """The caller's callback, changed so that only False stops the iteration and None does not."""
    callback = options.get("callback")
    if callback is None:
        return None

    def go_on(iteration: int, residual: float) -> bool:
        answer: object = callback(iteration, residual)
        return answer is not False and answer is not np.False_

    return go_on
