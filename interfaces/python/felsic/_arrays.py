"""What differs between NumPy, CuPy and PyTorch. Neither of the last two is ever imported.

A small solve takes a few microseconds, so the functions on its path test for NumPy first.
"""

import contextlib
import functools
import sys
from typing import Any

import numpy as np
import scipy.sparse

from . import _native

CPU = -1
# Felsic's streams wait for CUDA's default stream, which has this number in DLPack.
DEFAULT_STREAM = 1
MOST_INDEX = np.iinfo(np.int32).max - 1
INDEX_TYPE = np.dtype(np.int32)
NO_SCOPE = contextlib.nullcontext()

Type = np.dtype[Any]


def instance_of(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_tensor(value: object) -> bool:
    return "torch" in sys.modules and instance_of(value, "torch", "Tensor")


def array_of(value: Any) -> Any:
    """A NumPy array, or a CuPy array or a tensor on a GPU. It shares the memory if it can."""
    if type(value) is np.ndarray:
        return value
    if is_sparse(value):
        raise TypeError(
            "a sparse array is given where a dense one is needed: use its toarray()"
        )
    if is_tensor(value):
        plain = value.detach().resolve_conj().resolve_neg()
        return plain if plain.is_cuda else plain.numpy()
    if instance_of(value, "cupy", "ndarray"):
        return value
    if np.ma.is_masked(value):
        raise ValueError("an array has masked elements")
    array = np.asarray(value)
    # A frame whose columns are nullable, or mix booleans with numbers, gives objects.
    is_frame = array.dtype == object and instance_of(value, "pandas", "DataFrame")
    if is_frame and all(column.kind in "biuf" for column in value.dtypes):
        return value.to_numpy(np.float64, na_value=np.nan)
    return array


def is_made_anew(value: Any) -> bool:
    """Whether `array_of` is sure to copy this."""
    if is_tensor(value):
        return bool(value.is_conj() or value.is_neg())
    return isinstance(value, (list, tuple))


def on_host(array: Any) -> Any:
    """A result of `array_of` as a NumPy array."""
    if isinstance(array, np.ndarray):
        return array
    return array.cpu().numpy() if is_tensor(array) else array.get()


def may_overlap(one: Any, other: Any) -> bool:
    """Whether two results of `array_of` in one library may share memory."""
    if is_tensor(one):
        return bool(
            one.untyped_storage().data_ptr() == other.untyped_storage().data_ptr()
        )
    return bool(library(one).may_share_memory(one, other))


def like(given: Any, array: Any) -> Any:
    """Undoes what `array_of` did to `given`, for a result."""
    if is_tensor(given) and isinstance(array, np.ndarray):
        return sys.modules["torch"].from_numpy(array)
    return array


def library(array: Any) -> Any:
    if isinstance(array, np.ndarray):
        return np
    return sys.modules["torch" if is_tensor(array) else "cupy"]


def device_of(array: Any) -> int:
    return CPU if isinstance(array, np.ndarray) else int(array.__dlpack_device__()[1])


def gpu_of(value: Any) -> int | None:
    """The GPU that holds a dense or sparse array, and None for anything else."""
    if isinstance(value, np.ndarray):
        return None
    if is_tensor(value):
        return int(value.device.index) if value.is_cuda else None
    array = value.data if is_cupy_sparse(value) else value
    return int(array.device.id) if instance_of(array, "cupy", "ndarray") else None


def device_scope(value: Any) -> contextlib.AbstractContextManager[Any]:
    """Makes the GPU that holds `value` current, if one does.

    CuPy computes on the current GPU wherever its arrays lie, and PyTorch exports only from it.
    """
    gpu = gpu_of(value)
    scope: contextlib.AbstractContextManager[Any] = NO_SCOPE
    if gpu is not None and is_tensor(value):
        scope = sys.modules["torch"].cuda.device(gpu)
    elif gpu is not None:
        scope = sys.modules["cupy"].cuda.Device(gpu)
    return scope


def type_of(array: Any) -> Type:
    if type(array) is not np.ndarray and is_tensor(array):
        return np.dtype(str(array.dtype).removeprefix("torch."))
    dtype: Type = array.dtype
    return dtype


@functools.lru_cache
def floating(*types: Type) -> Type:
    """The type of a result, as in SciPy: integers count as float64, and float16 as float32."""
    for one in types:
        if one.kind not in "biufc" or one.char in "gG":
            raise TypeError(
                f"an array holds {one}, and must hold numbers of at most double precision"
            )
    inexact = (one if one.kind in "fc" else np.float64 for one in types)
    return np.result_type(np.float32, *inexact)


@functools.lru_cache
def in_double(dtype: Type) -> Type:
    return np.result_type(floating(dtype), np.float64)


def empty(model: Any, shape: tuple[int, ...], dtype: Type) -> Any:
    """An uninitialized array, stored by columns, in the library and on the device of `model`."""
    xp = library(model)
    if xp is np:
        return np.empty(shape, dtype, order="F")
    if is_tensor(model):
        turned = xp.empty(
            shape[::-1], dtype=getattr(xp, dtype.name), device=model.device
        )
        return turned.permute(tuple(reversed(range(len(shape)))))
    with model.device:
        return xp.empty(shape, dtype, order="F")


def copied(array: Any, dtype: Type) -> Any:
    """A copy that is stored by columns."""
    copy = empty(array, tuple(array.shape), dtype)
    with device_scope(array):
        copy[...] = array
    return copy


def is_by_columns(array: Any) -> bool:
    """Whether a vector or a matrix can be used where it lies."""
    if isinstance(array, np.ndarray):
        flags = array.flags
        if flags.f_contiguous or not flags.aligned:
            return flags.aligned
    size, strides = (
        (1, array.stride()) if is_tensor(array) else (array.itemsize, array.strides)
    )
    if array.shape[0] > 1 and strides[0] != size:
        return False
    if array.ndim == 1 or array.shape[1] <= 1:
        return True
    return bool(strides[1] % size == 0 and strides[1] >= array.shape[0] * size)


def by_columns(array: Any, dtype: Type) -> Any:
    """The array itself if it has this type and is stored by columns, and else such a copy."""
    return (
        array
        if type_of(array) == dtype and is_by_columns(array)
        else copied(array, dtype)
    )


def transposed_if_by_rows(matrix: Any) -> tuple[Any, bool]:
    if type(matrix) is np.ndarray and matrix.flags.carray and min(matrix.shape) > 1:
        return matrix.T, True
    by_rows = not is_by_columns(matrix) and is_by_columns(matrix.T)
    return (matrix.T if by_rows else matrix), by_rows


def exported(array: Any) -> Any:
    """The array as `_native` takes it. Felsic then waits for the work in its current stream."""
    if isinstance(array, np.ndarray):
        return array
    with device_scope(array):
        return array.__dlpack__(stream=DEFAULT_STREAM)


def is_sparse(value: Any) -> bool:
    if type(value) is np.ndarray:
        return False
    if is_tensor(value):
        return bool(value.layout != sys.modules["torch"].strided)
    return hasattr(value, "tocsr")


def is_cupy_sparse(value: Any) -> bool:
    module = sys.modules.get("cupyx.scipy.sparse")
    return module is not None and bool(module.issparse(value))


def arrays_in(matrix: Any) -> list[Any] | None:
    """The arrays that a sparse matrix could share with its compressed rows, if they are known."""
    if is_tensor(matrix):
        plain, layout = matrix.detach(), str(matrix.layout)
        if layout == "torch.sparse_coo":
            return [array_of(plain._values()), array_of(plain._indices())]
        if layout in ("torch.sparse_csr", "torch.sparse_bsr"):
            parts = plain.values(), plain.crow_indices(), plain.col_indices()
        else:
            parts = plain.values(), plain.ccol_indices(), plain.row_indices()
        return [array_of(part) for part in parts]
    if not (scipy.sparse.issparse(matrix) or is_cupy_sparse(matrix)):
        return None
    names = "data", "indices", "indptr", "row", "col"
    return [getattr(matrix, name) for name in names if hasattr(matrix, name)]


def in_index_type(indices: Any) -> Any:
    with device_scope(indices):
        if type_of(indices).itemsize > 4 and (abs(indices) > MOST_INDEX).any():
            raise ValueError("a sparse matrix has an index that is out of range")
    return by_columns(indices, INDEX_TYPE)


class CompressedRows:
    """The arrays of a sparse matrix of any of the libraries, with 32-bit indices."""

    def __init__(self, matrix: Any) -> None:
        shape = matrix.shape
        if len(shape) != 2:
            raise ValueError(
                f"a sparse array has the shape {tuple(shape)}, and must be a matrix"
            )
        if is_tensor(matrix):
            rows = matrix.detach()
            # PyTorch converts blocks only to coordinates.
            if str(rows.layout) in ("torch.sparse_bsr", "torch.sparse_bsc"):
                rows = rows.to_sparse_coo()
            rows = rows.to_sparse_csr()
            parts = rows.crow_indices(), rows.col_indices(), rows.values()
        else:
            with device_scope(matrix):
                rows = matrix.tocsr()
                entries = rows.nnz
            parts = rows.indptr, rows.indices[:entries], rows.data[:entries]
        offsets, indices, self.values = map(array_of, parts)
        self.shape = (int(shape[0]), int(shape[1]))
        if max(*self.shape, len(self.values)) > MOST_INDEX:
            raise ValueError(
                f"a sparse matrix may have at most {MOST_INDEX} rows, columns and entries"
            )
        self.offsets, self.indices = in_index_type(offsets), in_index_type(indices)

    def parts(self, dtype: Type) -> list[Any]:
        return [self.offsets, self.indices, by_columns(self.values, dtype)]

    def exported(self, dtype: Type) -> _native.SparseArrays:
        return self.joined(self.parts(dtype))

    def joined(self, parts: list[Any]) -> _native.SparseArrays:
        return _native.SparseArrays(self.shape[1], *map(exported, parts))


def host_matrix(given: Any, borrow: bool) -> Any:
    """A matrix of any of the libraries as one of NumPy or SciPy, which is a copy unless borrowed."""
    if scipy.sparse.issparse(given):
        return given if borrow else given.copy()
    if not is_sparse(given):
        array = array_of(given)
        is_own = device_of(array) != CPU or is_made_anew(given)
        return on_host(array) if borrow or is_own else array.copy(order="K")
    rows = CompressedRows(given)
    parts = tuple(map(on_host, (rows.values, rows.indices, rows.offsets)))
    is_own = device_of(rows.values) != CPU
    return scipy.sparse.csr_array(parts, rows.shape, copy=not (borrow or is_own))
