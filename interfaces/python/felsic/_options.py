"""The solvers' keywords, and their translation for the library."""

import operator
import re
from collections.abc import Callable
from typing import Any, Literal, TypedDict

from ._arrays import CPU


class Options(TypedDict, total=False):
    """The keywords of `solve`, `lstsq` and `Solver`. None stands for the default."""

    #: "auto", "cpu", "gpu" or "gpu:N".
    device: str
    precision: Literal["auto", "mixed", "double"]
    method: Literal[
        "auto", "lu", "cholesky", "qr", "cg", "minres", "bicgstab", "gmres", "idr"
    ]
    #: Stop at this norm(b - Ax) / norm(b). For a Krylov method the default is 1e-10.
    tolerance: float | None
    max_iterations: int | None

    # For the direct methods.
    accuracy: Literal["backward", "forward"]
    #: How many right-hand sides a `Solver` will get in all.
    expected_rhs: int

    # For the Krylov methods.
    #: "auto", "none", "jacobi", "block-jacobi", "ilu0" or "ic0"; or a function,
    #: LinearOperator or matrix that approximates the inverse of A.
    preconditioner: Any
    #: Gets the iteration's number and its estimated residual. Returns False to stop.
    callback: Callable[[int, float], bool | None] | None
    restart: int
    shadow_dimension: int
    block_size: int


KRYLOV_METHODS = ("cg", "minres", "bicgstab", "gmres", "idr")
DIRECT_ONLY = ("accuracy", "expected_rhs")
KRYLOV_ONLY = (
    "preconditioner",
    "callback",
    "restart",
    "shadow_dimension",
    "block_size",
)

# In the order of the library's enumerations.
CHOICES = {
    "precision": ("auto", "mixed", "double"),
    "method": ("auto", "lu", "cholesky", "qr", *KRYLOV_METHODS),
    "accuracy": ("backward", "forward"),
    "preconditioner": ("auto", "none", "jacobi", "block-jacobi", "ilu0", "ic0"),
    "op": ("none", "transpose", "adjoint"),
}
OWN_PRECONDITIONER = len(CHOICES["preconditioner"])


def choice(key: str, value: object) -> int:
    if value not in CHOICES[key]:
        raise ValueError(
            f"{key} is {value!r}, and must be one of {', '.join(CHOICES[key])}"
        )
    return CHOICES[key].index(value)


def device_number(name: object) -> int:
    match = re.fullmatch(r"cpu|(gpu)(?::(\d{1,4}))?", str(name))
    if match is None:
        raise ValueError(f"device is {name!r}, and must be auto, cpu, gpu or gpu:N")
    return int(match[2] or 0) if match[1] else CPU


def is_iterative(options: Options, implied: bool) -> bool:
    """`implied` says that something else asks for a Krylov method."""
    given = [key for key, value in options.items() if value is not None]
    for key in options:
        if key not in Options.__annotations__:
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"there is no option {key!r}; the options are {known}")
    method = options.get("method") or "auto"
    choice("method", method)
    asked = implied or any(key in KRYLOV_ONLY for key in given)
    iterative = method in KRYLOV_METHODS or (method == "auto" and asked)
    for key in given:
        if key in (DIRECT_ONLY if iterative else KRYLOV_ONLY):
            kind = "a Krylov method" if iterative else f"the method {method}"
            raise ValueError(f"{key} does not apply to {kind}")
    return iterative


def translated(options: Options) -> dict[str, Any]:
    given: dict[str, Any] = dict(options)
    numbers: dict[str, Any] = {}
    for key, value in given.items():
        if value is None or key == "callback":
            continue
        if key == "preconditioner" and not isinstance(value, str):
            numbers[key] = OWN_PRECONDITIONER
        elif key in CHOICES:
            numbers[key] = choice(key, value)
        elif key == "device":
            if value != "auto":
                numbers[key] = device_number(value)
        elif key == "tolerance":
            numbers[key] = float(value)
        elif not hasattr(value, "__index__"):
            raise TypeError(f"{key} is {value!r}, and must be an integer")
        else:
            numbers[key] = max(-(2**63), min(operator.index(value), 2**63 - 1))
    return numbers
