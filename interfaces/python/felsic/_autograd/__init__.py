"""The derivatives that PyTorch gets.

Every `backward` here is made of differentiable operations, so that higher derivatives
are right too. A complex gradient follows PyTorch's convention: that of y = M x is Mᴴ g.
"""

from .determinants import log_determinant
from .matrices import linked, made_dense
from .routines import batch_solved, converted
from .solves import attached

__all__ = [
    "attached",
    "batch_solved",
    "converted",
    "linked",
    "log_determinant",
    "made_dense",
]
