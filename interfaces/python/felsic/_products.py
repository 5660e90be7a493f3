"""A caller's operator or preconditioner, as functions of vectors in its own library and on its own device."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.linalg import SuperLU, aslinearoperator

from . import _arrays as arrays

Function = Callable[[Any], Any]

CUPY_SOLVERS = "cupyx.scipy.sparse.linalg"


class Operator:
    """A square matrix or a preconditioner, given by a function of vectors such as `like`.

    `like` gives the order, the library, the device, and whether the operator is real or
    complex. The functions get vectors in double precision. For a `like` on a GPU the solver
    works there, and no vector goes to the host. `rmatvec` applies the conjugate transpose.

    >>> import felsic
    >>> b = np.array([2.0, 4.0])
    >>> felsic.solve(Operator(lambda v: 2 * v, like=b), b).x
    array([1., 2.])
    """

    def __init__(
        self, matvec: Function, *, like: Any, rmatvec: Function | None = None
    ) -> None:
        vector = arrays.array_of(like)
        if vector.ndim != 1:
            raise ValueError(
                f"like has the shape {tuple(vector.shape)}, and must be a vector"
            )
        self.matvec, self.rmatvec = matvec, rmatvec
        self.shape = (len(vector), len(vector))
        self.dtype = arrays.in_double(arrays.type_of(vector))
        self._model = arrays.like(like, arrays.empty(vector, (0,), self.dtype))


class NoAdjointError(ValueError):
    """An operator or a preconditioner lacks the adjoint that a solve needs."""


class Product(NamedTuple):
    """A caller's function, in the form that the native solver calls."""

    function: Function
    #: An array of the library and the device that the function works on.
    model: Any
    name: str

    def room(self, order: int, type_code: str) -> tuple[Any, Any]:
        """A new vector for the function, and the same memory as `_native` takes it."""
        vector = arrays.empty(
            arrays.array_of(self.model), (order,), np.dtype(type_code)
        )
        return vector, arrays.exported(vector)

    def __call__(self, vector: Any) -> Any:
        """The function's image of a vector from `room`, with its size and type."""
        dtype = arrays.type_of(vector)
        with arrays.device_scope(vector):
            image = arrays.array_of(self.function(arrays.like(self.model, vector)))
            image = image.reshape(-1)
            if len(image) != len(vector):
                raise ValueError(
                    f"{self.name} gave {len(image)} elements for {len(vector)}"
                )
            if arrays.type_of(image).kind == "c" and dtype.kind != "c":
                raise TypeError(
                    f"{self.name} gave complex numbers, and A's type is real"
                )
            return arrays.exported(arrays.by_columns(image, dtype))


class Products(NamedTuple):
    """What applies an operator, and its conjugate transpose, to a vector."""

    plain: Product | None = None
    adjoint: Product | None = None

    @property
    def device(self) -> int:
        if self.plain is None:
            return arrays.CPU
        return arrays.device_of(arrays.array_of(self.plain.model))


def is_operator(value: Any) -> bool:
    return hasattr(value, "matvec")


def model_for(given: Any) -> Any:
    """An empty array like the vectors that a caller's object works on."""
    if isinstance(given, Operator):
        return given._model
    # CuPy's operators name no device, and work on the current one.
    if any(
        arrays.instance_of(given, CUPY_SOLVERS, name)
        for name in ("LinearOperator", "SuperLU")
    ):
        return sys.modules["cupy"].empty(0)
    return np.empty(0)


def products_of(
    plain: Function, adjoint: Function | None, model: Any, name: str
) -> Products:
    """A missing adjoint is an error only if a solve needs it."""

    def apply_adjoint(vector: Any) -> Any:
        message = f"an op or a gradient needs the adjoint of {name}: give a LinearOperator with rmatvec"
        if adjoint is None:
            raise NoAdjointError(message)
        # Only calling it shows whether a LinearOperator has an rmatvec.
        try:
            return adjoint(vector)
        except NotImplementedError as error:
            raise NoAdjointError(message) from error

    return Products(
        Product(plain, model, name),
        Product(apply_adjoint, model, f"the adjoint of {name}"),
    )


def as_operator(given: Any) -> Any:
    """An object with `matvec`, given the `rmatvec`, `shape` and `dtype` that it may lack."""
    if isinstance(given, Operator) or arrays.instance_of(
        given, CUPY_SOLVERS, "LinearOperator"
    ):
        return given
    return aslinearoperator(given)


def operator_products(operator: Any, name: str) -> Products:
    """The products of a result of `as_operator`."""
    return products_of(operator.matvec, operator.rmatvec, model_for(operator), name)


def with_any_adjoint(preconditioner: Products) -> Products:
    """Lets a preconditioner with no adjoint stand for it, which is exact if it is Hermitian.

    Any other may slow the iteration, but cannot spoil an answer that is judged by its residual.
    """
    plain, adjoint = preconditioner
    if plain is None or adjoint is None:
        return preconditioner

    def apply_adjoint(vector: Any) -> Any:
        try:
            return adjoint.function(vector)
        except NoAdjointError:
            return plain.function(vector)

    return Products(plain, adjoint._replace(function=apply_adjoint))


def cupy_products(given: Any, borrow: bool, name: str) -> Products:
    matrix = given.tocsr() if arrays.is_sparse(given) else given
    if not borrow:
        matrix = matrix.copy()
    return products_of(
        lambda vector: matrix @ vector,
        lambda vector: (matrix.T @ vector.conj()).conj(),
        sys.modules["cupy"].empty(0),
        name,
    )


def tensor_products(given: Any, borrow: bool, name: str) -> Products:
    matrix = given.detach()
    if arrays.is_sparse(matrix):
        # Coordinates are the one layout in which PyTorch can both multiply and transpose everywhere.
        matrix = matrix.to_sparse_coo().coalesce()
    if not borrow:
        matrix = matrix.clone()

    def product(factor: Any, vector: Any) -> Any:
        """PyTorch multiplies only tensors of one type."""
        dtype = sys.modules["torch"].promote_types(factor.dtype, vector.dtype)
        return factor.to(dtype) @ vector.to(dtype)[:, None]

    return products_of(
        lambda vector: product(matrix, vector),
        lambda vector: product(matrix.t(), vector.conj_physical()).conj_physical(),
        sys.modules["torch"].empty(0, device=given.device),
        name,
    )


def matrix_products(
    given: Any, borrow: bool, device: int | None, name: str
) -> Products:
    """A matrix on a GPU is applied there, unless another `device` is named."""
    gpu = arrays.gpu_of(given)
    if gpu is None or device not in (None, gpu):
        return operator_products(
            aslinearoperator(arrays.host_matrix(given, borrow)), name
        )
    make = tensor_products if arrays.is_tensor(given) else cupy_products
    with arrays.device_scope(given):
        return make(given, borrow, name)


def preconditioner_products(given: Any, borrow: bool, device: int | None) -> Products:
    """The products of a preconditioner. There are none if it is a name, or not given."""
    name = "the preconditioner"
    if given is None or isinstance(given, str):
        return Products()
    if callable(given):
        plain, adjoint = given, getattr(given, "rmatvec", None)
    elif isinstance(given, SuperLU):
        plain, adjoint = given.solve, lambda vector: given.solve(vector, "H")
    # A tensor has a method `solve`, which only raises.
    elif hasattr(given, "solve") and not arrays.is_tensor(given):
        plain, adjoint = given.solve, None
    elif is_operator(given):
        return operator_products(as_operator(given), name)
    elif len(getattr(given, "shape", ())) == 2:
        return matrix_products(given, borrow, device, name)
    else:
        raise TypeError(
            f"preconditioner is {given!r}, and must be a name, a function or a matrix"
        )
    return products_of(plain, adjoint, model_for(given), name)
