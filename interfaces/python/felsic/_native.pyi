from collections.abc import Callable
from os import PathLike
from typing import Any, TypeAlias

_Watcher: TypeAlias = Callable[[str, float], bool] | None

class SparseArrays:
    def __init__(
        self, columns: int, offsets: Any, indices: Any, values: Any, /
    ) -> None: ...

class Report:
    forward_error_bound: float | None
    @property
    def solved(self) -> bool: ...
    @property
    def by_krylov_method(self) -> bool: ...
    def allow_for_rounding(self, by_element: float, by_norm: float, /) -> None: ...
    def fields(self) -> dict[str, Any]: ...

class RealSolver:
    def __init__(
        self,
        a: Any,
        by_rows: bool,
        borrow: bool,
        settings: dict[str, Any],
        watcher: _Watcher,
        /,
    ) -> None: ...
    @property
    def is_on_gpu(self) -> bool: ...
    def refactor(
        self, a: Any, by_rows: bool, borrow: bool, watcher: _Watcher, /
    ) -> None: ...
    def solve(
        self,
        b: Any,
        x: Any,
        op: str,
        functions: tuple[Callable[..., Any] | None, ...],
        watcher: _Watcher,
        /,
    ) -> Report: ...
    def make_consistent(
        self,
        b: Any,
        op: str,
        functions: tuple[Callable[..., Any] | None, ...],
        watcher: _Watcher,
        /,
    ) -> None: ...

ComplexSolver = RealSolver

def iterates(
    form: str, rows: int, columns: int, settings: dict[str, Any], /
) -> bool: ...
def transposes(op: object, /) -> bool: ...
def version() -> str: ...
def gpu_names() -> list[str]: ...
def require_room(size: float, what: str, device: int, /) -> None: ...
def solve_batched(
    a: Any, b: Any, x: Any, codes: Any, errors: Any, flags: Any, wanted: bool, /
) -> bool: ...
def convert(source: Any, target: Any, /) -> int: ...
def read(path: str | PathLike[str], sparse: bool | None, /) -> Any: ...
def write(path: str | PathLike[str], a: Any, /) -> None: ...
