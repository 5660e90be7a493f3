"""Matrix Market files."""

import os
from os import PathLike
from typing import Any, Literal

import scipy.sparse

from . import _arrays as arrays
from . import _native

SPARSE = {"auto": None, "dense": False, "sparse": True}


def read(
    path: str | PathLike[str], storage: Literal["auto", "dense", "sparse"] = "auto"
) -> Any:
    """Reads a file, which may be gzipped or an archive of the SuiteSparse collection.

    An array file gives a NumPy array and a coordinate file a `scipy.sparse.csr_array`,
    unless `storage` says otherwise. Both are float64 or complex128.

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
    os.stat(os.fspath(path))
    found = _native.read(path, SPARSE[storage])
    return (
        scipy.sparse.csr_array(found[0], shape=found[1])
        if isinstance(found, tuple)
        else found
    )


def write(path: str | PathLike[str], a: Any) -> None:
    """Writes a matrix or a vector in double precision, with every bit.

    A sparse matrix gets a coordinate file, and a name that ends in .gz is gzipped. The file
    appears whole or not at all. NaN and infinity are refused.

    >>> write("b.mtx", [0.1, 2])
    >>> read("b.mtx").shape
    (2, 1)
    """
    if arrays.is_sparse(a):
        rows = arrays.CompressedRows(a)
        _native.write(
            os.fspath(path),
            rows.exported(arrays.in_double(arrays.type_of(rows.values))),
        )
        return
    array = arrays.array_of(a)
    if array.ndim not in (1, 2):
        raise ValueError(
            f"the array has the shape {tuple(array.shape)}, and must be a vector or a matrix"
        )
    dtype = arrays.in_double(arrays.type_of(array))
    _native.write(os.fspath(path), arrays.exported(arrays.by_columns(array, dtype)))
