"""SciPy's linear solvers, computed by Felsic: see `linalg` and `sparse.linalg`."""

from . import linalg, sparse

__all__ = ["linalg", "sparse"]
