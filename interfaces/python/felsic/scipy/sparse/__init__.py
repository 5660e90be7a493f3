"""The counterpart of `scipy.sparse`. Any name but `linalg` is SciPy's own."""

from .._arguments import forwarding
from . import linalg

__all__ = ["linalg"]
__getattr__ = forwarding("scipy.sparse")
