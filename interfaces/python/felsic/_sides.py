"""b and x of any library and type, as the columns in double precision that the library takes."""

from typing import Any

from . import _arrays as arrays
from . import _sparse_sides


class Sides:
    """What a call needs to turn a result of `array_of` into columns, and columns into x."""

    __slots__ = ("b", "dtype", "in_parts", "result_type", "shape")

    def __init__(self, b: Any, sizes: tuple[int, int], given_type: arrays.Type) -> None:
        """`sizes` are the numbers of equations and of unknowns, and `given_type` is A's."""
        require_sides(b, sizes[0])
        self.b, self.dtype = b, arrays.in_double(given_type)
        self.shape = (sizes[1], *b.shape[1:])
        self.result_type = arrays.floating(given_type, arrays.type_of(b))
        #: With a real A, the parts of a complex b are right-hand sides of their own.
        self.in_parts = self.result_type.kind == "c" and self.dtype.kind != "c"

    def columns(self, array: Any) -> Any:
        matrix = array if array.ndim == 2 else array[:, None]
        if self.in_parts:
            matrix = arrays.library(matrix).hstack([matrix.real, matrix.imag])
        return arrays.by_columns(matrix, self.dtype)

    def room_for_x(self, columns: Any) -> Any:
        return arrays.empty(self.b, (self.shape[0], columns.shape[1]), self.dtype)

    def joined(self, columns: Any) -> Any:
        """Undoes the parting of a complex matrix."""
        if not self.in_parts:
            return columns
        half = columns.shape[1] // 2
        return columns[:, :half] + 1j * columns[:, half:]

    def guess_columns(self, given: Any) -> Any:
        guess = arrays.array_of(given)
        if tuple(guess.shape) != self.shape:
            raise ValueError(
                f"guess has the shape {tuple(guess.shape)}, and must have {self.shape}"
            )
        if arrays.library(guess) is not arrays.library(self.b):
            raise TypeError("guess must be the same kind of array as b")
        is_complex = arrays.floating(arrays.type_of(guess)).kind == "c"
        if is_complex and self.result_type.kind != "c":
            raise TypeError("guess is complex, and the system is real")
        return self.columns(arrays.copied(guess, arrays.in_double(self.result_type)))


def require_sides(b: Any, rows: int) -> None:
    arrays.floating(arrays.type_of(b))
    if b.ndim not in (1, 2) or b.shape[0] != rows:
        raise ValueError(
            f"b has the shape {tuple(b.shape)}, and must be a vector or a matrix of {rows} rows"
        )


def dense_sides(b: Any, equations: int, unknowns: int, dtype: arrays.Type) -> Any:
    """A sparse b made dense, once its shape and its size have been checked."""
    require_sides(b, equations)
    _sparse_sides.require_room(b, unknowns, dtype)
    return _sparse_sides.made_dense(b)
