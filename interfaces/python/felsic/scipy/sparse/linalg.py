"""The solvers of `scipy.sparse.linalg`, computed by Felsic, for SciPy's and CuPy's matrices.

Any other name is SciPy's own.
"""

from .._arguments import forwarding
from ._direct import SuperLU, factorized, splu, spsolve, spsolve_triangular
from ._krylov import bicgstab, cg, gmres, minres

__all__ = [
    "SuperLU",
    "bicgstab",
    "cg",
    "factorized",
    "gmres",
    "minres",
    "splu",
    "spsolve",
    "spsolve_triangular",
]
__getattr__ = forwarding("scipy.sparse.linalg")
