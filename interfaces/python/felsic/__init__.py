"""Linear systems, solved in single precision and corrected in double.

>>> import felsic
>>> x, report = felsic.solve([[4, 1], [1, 3]], [5, 4])
>>> x, report.method
(array([1., 1.]), 'cholesky')

Matrices may be NumPy, CuPy or PyTorch arrays, or sparse. No solver changes one, and
a tensor that requires a gradient gets it.
"""

from . import _native, lapack
from ._batched import BatchReport, BatchSolution, solve_batched
from ._files import read, write
from ._options import Options
from ._products import Operator
from ._report import (
    DeviceError,
    FileError,
    IllConditionedWarning,
    Inertia,
    LogDeterminant,
    Report,
    Seconds,
    Solution,
    SolveError,
)
from ._routines import convert, gpus, rigid_body_modes
from ._single_solves import lstsq, solve
from ._solver import Solver

__version__ = _native.version()
__all__ = [
    "BatchReport",
    "BatchSolution",
    "DeviceError",
    "FileError",
    "IllConditionedWarning",
    "Inertia",
    "LogDeterminant",
    "Operator",
    "Options",
    "Report",
    "Seconds",
    "Solution",
    "SolveError",
    "Solver",
    "convert",
    "gpus",
    "lapack",
    "lstsq",
    "read",
    "rigid_body_modes",
    "solve",
    "solve_batched",
    "write",
]

# Tracebacks and pickles then hold the public names.
for _class in (
    BatchReport,
    BatchSolution,
    DeviceError,
    FileError,
    IllConditionedWarning,
    Inertia,
    LogDeterminant,
    Report,
    Seconds,
    Solution,
    SolveError,
):
    _class.__module__ = __name__
