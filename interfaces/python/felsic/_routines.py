"""The list of GPUs, rigid-body modes, and conversions."""

from typing import Any

import numpy as np

from . import _arrays as arrays
from . import _gradients as gradients
from . import _native


def gpus() -> list[str]:
    """The names of the GPUs that Felsic can use, in CUDA's order. `felsic info` gives their numbers.

    >>> device = "gpu" if gpus() else "cpu"
    """
    return _native.gpu_names()


def rigid_body_modes(coordinates: Any) -> Any:
    """The translations and rotations of a body, as NumPy columns for `near_null_space`.

    `coordinates` has a row of 2 or 3 numbers for each node. The unknowns of a node must
    be neighbours in A.

    >>> rigid_body_modes([[0, 0], [2, 0]]).T + 0
    array([[ 1.,  0.,  1.,  0.],
           [ 0.,  1.,  0.,  1.],
           [ 0., -1.,  0.,  1.]])
    """
    points = arrays.on_host(arrays.array_of(coordinates))
    if points.ndim != 2 or points.dtype.kind not in "iuf":
        raise ValueError(
            f"the coordinates hold {points.dtype} in the shape {points.shape}, and must be a real matrix"
        )
    return _native.rigid_body_modes(arrays.copied(points, np.dtype(np.float64)))


def convert(array: Any, dtype: Any) -> Any:
    """A copy in single or double precision, where the array lives. It may be sparse.

    Raises OverflowError if a double is too large for single precision, as infinity is.

    >>> convert(np.array([1 + 2j, 0.1]), "complex64")
    array([1. +2.j, 0.1+0.j], dtype=complex64)
    """
    if gradients.is_wanted(array):
        return gradients.autograd().converted(
            lambda plain: convert(plain, dtype), array
        )
    if hasattr(array, "tocsr"):
        # These formats keep their values in no array.
        listed = array.format in ("lil", "dok")
        with arrays.device_scope(array):
            converted = array.tocsr() if listed else array.copy()
        converted.data = convert(converted.data, dtype)
        return converted.asformat(array.format)
    source = arrays.array_of(array)
    given = arrays.floating(arrays.type_of(source))
    wanted = np.dtype(
        str(dtype).removeprefix("torch.")
        if arrays.instance_of(dtype, "torch", "dtype")
        else dtype
    )
    if wanted.char not in "fdFD" or (given.kind, wanted.kind) == ("c", "f"):
        raise TypeError(f"{arrays.type_of(source)} cannot be converted to {wanted}")
    # A real number becomes complex in its own precision first.
    given = np.result_type(given, np.complex64) if wanted.kind == "c" else given
    if given == wanted:
        return arrays.like(array, arrays.copied(source, wanted))
    # The elements are taken in the order of memory, which then needs no copy.
    turned = source.ndim == 2 and arrays.is_by_columns(source)
    ordered = source.T if turned else source
    with arrays.device_scope(source):
        flat = arrays.by_columns(ordered.reshape(-1), given)
    target = arrays.empty(flat, tuple(flat.shape), wanted)
    if overflows := _native.convert(arrays.exported(flat), arrays.exported(target)):
        raise OverflowError(
            f"{overflows} of {len(flat)} elements are too large for {wanted}"
        )
    shaped = target.reshape(ordered.shape)
    return arrays.like(array, shaped.T if turned else shaped)
