"""A and the options that are arrays, in the forms that the library takes."""

from typing import Any, NamedTuple

import numpy as np

from . import _arrays as arrays
from . import _gradients as gradients
from . import _native
from ._products import Products, as_operator, is_operator, operator_products


class Exported(NamedTuple):
    """A matrix as the native solver takes it."""

    #: A dense array, a `SparseArrays`, or the order of an operator.
    data: Any
    #: The dense array is the transpose of A.
    by_rows: bool = False
    #: What must stay alive while the solver borrows `data`. With None the library
    #: copies whatever it goes on reading.
    owner: Any = None


class Matrix:
    """A as it was given: dense, sparse or an operator."""

    def __init__(self, given: Any) -> None:
        if callable(given) and not is_operator(given):
            raise TypeError(
                "A is a function: wrap it in a felsic.Operator or a scipy.sparse.linalg.LinearOperator"
            )
        self.given = given
        self.products = Products()
        #: A as PyTorch's graph knows it, once `link` was called.
        self.linked: Any = None
        self.sparse = arrays.CompressedRows(given) if arrays.is_sparse(given) else None
        if is_operator(given):
            operator = as_operator(given)
            self.form, self.shape = "operator", tuple(operator.shape)
            self.products = operator_products(operator, "A")
            self.given_type, self.device = (
                np.dtype(operator.dtype),
                self.products.device,
            )
        else:
            self.form = "sparse" if self.sparse else "dense"
            self.values = self.sparse.values if self.sparse else arrays.array_of(given)
            self.shape = self.sparse.shape if self.sparse else tuple(self.values.shape)
            self.given_type = arrays.type_of(self.values)
            self.device = arrays.device_of(self.values)
        if len(self.shape) != 2:
            raise ValueError(f"A has the shape {self.shape}, and must be a matrix")
        self.dtype = arrays.in_double(self.given_type)

    def is_iterated(self, settings: dict[str, Any]) -> bool:
        """Asks the library whether it takes a Krylov method. Raises if it refuses."""
        return _native.iterates(self.form, self.shape[0], self.shape[1], settings)

    def link(self, borrow: bool, triangle: str | None) -> None:
        """Joins a tensor to PyTorch's graph. The library then reads the graph's dense copy."""
        self.linked = gradients.autograd().linked(self.given, borrow, triangle)
        if not self.sparse:
            self.values = arrays.array_of(self.linked.values)

    def exported(self, borrow: bool, iterated: bool) -> Exported:
        """Unless it may `borrow`, the solver ends with one copy of A, made here or by the library.

        The library rereads a dense A that it factors, and a sparse A that it iterates on.
        In the other two cases it builds a matrix of its own in any event.
        """
        if self.form == "operator":
            return Exported(self.shape[0])
        if self.sparse:
            parts = self.sparse.parts(self.dtype)
            own = self._own(parts) if iterated and not borrow else None
            data = self.sparse.joined(own or parts)
            return Exported(data, owner=data if borrow or own else None)
        turned, by_rows = arrays.transposed_if_by_rows(self.values)
        dense = arrays.by_columns(turned, self.dtype)
        lends = borrow or (not iterated and self._is_own(dense is not turned))
        return Exported(arrays.exported(dense), by_rows, dense if lends else None)

    def _is_own(self, converted: bool) -> bool:
        return converted or self.linked is not None or arrays.is_made_anew(self.given)

    def _own(self, parts: list[Any]) -> list[Any] | None:
        """Completes the copy that converting a sparse A began. None if it began none."""
        sources = arrays.arrays_in(self.given)
        if sources is None:
            return None
        shared = [
            any(arrays.may_overlap(part, source) for source in sources)
            for part in parts
        ]
        if all(shared):
            return None
        return [
            arrays.copied(part, arrays.type_of(part)) if is_shared else part
            for part, is_shared in zip(parts, shared, strict=True)
        ]


def given_columns(name: str, given: Any) -> Any:
    """A NumPy copy in double precision, which a solver keeps for every later A."""
    if arrays.is_sparse(given):
        given = arrays.host_matrix(given, borrow=True).toarray()
    array = arrays.on_host(arrays.array_of(given))
    dtype = arrays.in_double(array.dtype)
    if array.ndim not in (1, 2):
        raise ValueError(
            f"{name} has the shape {array.shape}, and must be a vector or a matrix"
        )
    return arrays.copied(array, dtype)


def permutation_of(given: Any) -> Any:
    """A NumPy copy in 64-bit integers. The library checks that it is a permutation."""
    array = arrays.on_host(arrays.array_of(given))
    if array.ndim != 1 or (array.size > 0 and array.dtype.kind not in "iu"):
        raise TypeError(
            f"ordering holds {array.dtype} in the shape {array.shape}, and must be a name or a vector of integers"
        )
    return np.array(array, dtype=np.int64)
