"""Matrix files."""

import os
from os import PathLike
from typing import Any, Literal

import scipy.sparse

from . import _arrays as arrays
from . import _native

SPARSE = {"auto": None, "dense": False, "sparse": True}


def read(
    path: str | PathLike[str],
    storage: Literal["auto", "dense", "sparse"] = "auto",
    *,
    name: str = "",
) -> Any:
    """Reads Matrix Market, Harwell-Boeing, a table such as CSV, .npy, .npz or .mat.

    The file may be gzipped, or an archive of the SuiteSparse collection. A dense matrix gives
    a NumPy array and a sparse one a `scipy.sparse.csr_array`, unless `storage` says otherwise.
    Both are float64 or complex128. `name`, or a path FILE:NAME, chooses among a file's
    matrices, and "b" is the right-hand side that it carries.

    >>> write("a.mtx.gz", [[1, 2], [0, 4]])
    >>> read("a.mtx.gz")
    array([[1., 2.],
           [0., 4.]])
    >>> read("a.mtx.gz", storage="sparse").nnz
    3
    """
    if storage not in SPARSE:
        raise ValueError(
            f"storage is {storage!r}, and must be one of {', '.join(SPARSE)}"
        )
    # So that a missing file raises FileNotFoundError.
    if not os.path.exists(os.fsdecode(path).rpartition(":")[0]):
        os.stat(os.fspath(path))
    found = _native.read(path, SPARSE[storage], name)
    return (
        scipy.sparse.csr_array(found[0], shape=found[1])
        if isinstance(found, tuple)
        else found
    )


def write(path: str | PathLike[str], a: Any) -> None:
    """Writes a matrix or a vector in double precision, with every bit.

    The format is Matrix Market unless the name ends in .csv, .tsv, .npy, .npz or .mat, and a
    further .gz gzips it. The file appears whole or not at all. NaN and infinity are refused.

    >>> write("b.mtx", [0.1, 2])
    >>> read("b.mtx").shape
    (2, 1)
    """
    name = os.fspath(path)
    if arrays.is_sparse(a):
        rows = arrays.CompressedRows(a)
        _native.write(
            name,
            rows.exported(arrays.in_double(arrays.type_of(rows.values))),
        )
        return
    array = arrays.array_of(a)
    if array.ndim not in (1, 2):
        raise ValueError(
            f"the array has the shape {tuple(array.shape)}, and must be a vector or a matrix"
        )
    dtype = arrays.in_double(arrays.type_of(array))
    _native.write(name, arrays.exported(arrays.by_columns(array, dtype)))
