"""The counterpart of `scipy.sparse`, which has only `linalg`."""

from . import linalg

__all__ = ["linalg"]
