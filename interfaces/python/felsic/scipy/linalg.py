"""The solvers of `scipy.linalg`, computed by Felsic, for NumPy and CuPy arrays.

Any other name is SciPy's own.
"""

from ._arguments import forwarding
from ._factors import cho_factor, cho_solve, lu_factor, lu_solve, solve_triangular
from ._least_squares import lstsq
from ._square import inv, solve, solve_banded

__all__ = [
    "cho_factor",
    "cho_solve",
    "inv",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "solve",
    "solve_banded",
    "solve_triangular",
]
__getattr__ = forwarding("scipy.linalg")
