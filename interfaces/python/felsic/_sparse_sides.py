"""Sparse right-hand sides, which are made dense because x is dense anyway."""

import math
import sys
from typing import Any

import scipy.sparse

from . import _arrays as arrays
from . import _gradients as gradients
from . import _native


def require_room(b: Any, unknowns: int, dtype: arrays.Type) -> None:
    """Raises MemoryError unless a sparse b fits when dense, with its x. `dtype` is A's.

    A small sparse matrix can have any shape. Linux would grant the memory, and kill the
    process when it is touched.
    """
    given = arrays.type_of(b)
    working = arrays.in_double(arrays.floating(given, dtype))
    equations, columns = b.shape[0], math.prod(b.shape[1:])
    # The library forms x in memory of its own, and copies it out at the end.
    per_column = equations * given.itemsize + 2 * unknowns * working.itemsize
    # Another type, or PyTorch's order by rows, costs a second copy of b.
    if given != working or (arrays.is_tensor(b) and columns > 1):
        per_column += equations * working.itemsize
    device, cached = memory_of(b)
    what = f"making the sparse b of {equations} x {columns} dense, with its x,"
    _native.require_room(float(per_column) * columns - cached, what, device)


def memory_of(b: Any) -> tuple[int, int]:
    """b's device, and the free bytes in its library's pool, which CUDA counts as taken."""
    if arrays.is_tensor(b) and b.is_cuda:
        cuda, device = sys.modules["torch"].cuda, b.device.index
        return device, cuda.memory_reserved(device) - cuda.memory_allocated(device)
    if arrays.is_cupy_sparse(b):
        with arrays.device_scope(b):
            pool = sys.modules["cupy"].get_default_memory_pool()
            return b.data.device.id, pool.free_bytes()
    return arrays.CPU, 0


def made_dense(b: Any) -> Any:
    """A dense array of b's library, on b's device. A tensor keeps its gradient."""
    if arrays.is_tensor(b):
        if gradients.is_wanted(b):
            return gradients.autograd().made_dense(b)
        return b.detach().to_dense()
    if arrays.is_cupy_sparse(b):
        with arrays.device_scope(b):
            return b.toarray(order="F")
    matrix = b if scipy.sparse.issparse(b) else b.tocsr()
    # SciPy checks the indices when it makes this format, and `toarray` trusts them.
    return matrix.tocoo().toarray(order="F")
