"""What a solve returns, warns of and raises."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.linalg import LinAlgWarning


class Seconds(NamedTuple):
    """Every solve with the same factors repeats their `analyse` and `factor` times."""

    analyse: float
    factor: float
    refine: float


@dataclass(frozen=True, kw_only=True)
class Report:
    """What a solve did, and how good its answer is, in its worst column.

    A field that does not apply is None.
    """

    #: Only `Solver.factor_report` gives "factored".
    status: Literal[
        "solved", "singular", "not_positive_definite", "not_converged", "factored"
    ]
    #: Why the system was not solved.
    reason: str | None
    method: str
    storage: Literal["dense", "sparse"]
    device: Literal["cpu", "gpu"]
    #: "CPU", or the GPU's model.
    device_name: str
    #: Why the CPU was chosen, when the choice was Felsic's.
    device_reason: str | None
    #: The precision of the factors, or of the Krylov iteration, that gave the answer.
    factor_precision: Literal["single", "double"]
    #: How their products were formed. "fp16x3" is three FP16 products on tensor cores, and "fp16" one.
    arithmetic: Literal["fp16", "fp16x3", "fp32", "fp64"]
    #: Why single precision was given up.
    fallback: str | None
    #: The steps of iterative refinement, or the iterations of a Krylov method.
    iterations: int
    #: The backward error after each step, or a Krylov method's estimated residual.
    history: list[float]
    #: The iterations of GMRES inside those steps, where GMRES-IR took over.
    gmres_iterations: int
    #: max |b - Ax| / (|A||x| + |b|), element by element.
    backward_error: float | None
    #: norm(b - Ax) / norm(b).
    relative_residual: float | None
    #: A bound on max |x - x*| / max |x*|, with `accuracy="forward"`.
    forward_error_bound: float | None
    #: The matrix may be singular, so that a small residual proves little.
    ill_conditioned: bool
    #: A's numerical rank, which only QR finds.
    rank: int | None
    #: Why a Krylov method ended.
    ending: str | None
    preconditioner: str | None
    #: Of multigrid: its levels, and the entries of all their matrices over those of A.
    levels: int | None
    operator_complexity: float | None
    #: What was changed to make the preconditioner or the sparse factors exist.
    remedy: str | None
    #: Whose factors gave the answer: "felsic", "umfpack", "klu" or "spqr".
    engine: str
    ordering: str | None
    factor_entries: int | None
    #: Why the last `refactor` of a sparse matrix could not keep its analysis.
    reanalysis: str | None
    seconds: Seconds


class Solution(NamedTuple):
    """`x` is an array of the same library as b, on the same device."""

    x: Any
    report: Report


class LogDeterminant(NamedTuple):
    """det A = sign · exp(logabsdet). If a pivot is exactly zero they are 0 and -inf."""

    sign: Any
    logabsdet: Any


class Inertia(NamedTuple):
    """How many eigenvalues are positive, negative and zero."""

    positive: int
    negative: int
    zero: int
    #: A test has shown that the factors have A's signs. Never so for a singular matrix.
    certain: bool


class SolveError(np.linalg.LinAlgError):
    """The system was not solved, or A has no factors that suit a call.

    `x` is the best answer that was found, or NaN if there are no factors. For a batch
    it has NaN for each unsolved system, and `report` is a `BatchReport`. Both are None
    if the call was one on the factors, such as `Solver.apply`.
    """

    def __init__(self, message: str, x: Any = None, report: Any = None) -> None:
        super().__init__(message)
        self.x = x
        self.report = report


class IllConditionedWarning(LinAlgWarning):  # type: ignore[misc]
    """The matrix may be singular, so x may be far from right despite its backward error."""


class FileError(OSError):
    """A file is malformed or cannot be opened."""


class DeviceError(RuntimeError):
    """The GPU is missing or has failed."""


def judged(x: Any, report: Report) -> Solution:
    """Raises or warns as the report demands. Its caller is called by a public function."""
    if report.status != "solved":
        raise SolveError(f"not solved: {report.reason}", x, report)
    if report.ill_conditioned:
        message = "the matrix may be singular, so x may be far from right"
        warnings.warn(message, IllConditionedWarning, stacklevel=4)
    # This is what `Solution(x, report)` does, in half of its time.
    return tuple.__new__(Solution, (x, report))
