"""The iterates of CG, MINRES and BiCGSTAB, which SciPy gives to a callback.

The library forms x only at the end of a cycle. But each step is along a vector that it has
multiplied by A, so the steps can be retraced from those products.
"""

from collections.abc import Callable
from typing import Any

from ... import _arrays as arrays
from ..._products import Function


class Iterates:
    """`multiply` and `precondition` take the place of A and M, and `advance` follows each iteration."""

    def __init__(
        self, method: str, a: Function, m: Function | None, b: Any, x: Any
    ) -> None:
        self._a, self._b = a, b
        self._m: Function = m or (lambda vector: vector)
        steps: dict[str, tuple[int, Callable[..., None]]] = {
            "cg": (1, self._step_cg),
            "minres": (1, self._step_minres),
            "bicgstab": (2, self._step_bicgstab),
        }
        self._products_in_step, self._step = steps[method]
        self._xp = arrays.library(b)
        #: The vectors that A has multiplied since the last step, each with its image.
        self._products: list[tuple[Any, Any]] = []
        self._last_preconditioned: list[Any] = []
        self._restart(x, a(x) if x.any() else x)

    def multiply(self, vector: Any) -> Any:
        image = self._a(vector.copy()).astype(vector.dtype)
        self._products.append((vector, image))
        return image

    def precondition(self, vector: Any) -> Any:
        self._last_preconditioned = [*self._last_preconditioned[-1:], vector]
        return self._m(vector.copy())

    def advance(self) -> None:
        """Moves `x` by the iteration that has just ended."""
        count = self._products_in_step
        products, self._products = self._products, []
        if len(products) > count:
            # A cycle begins with the true residual, whose product shows x itself.
            self._restart(*products[-count - 1])
        self._step(*products[-count:])

    def _restart(self, x: Any, image: Any) -> None:
        self.x, self._r = x, self._b - image
        self._directions: list[tuple[Any, Any, Any]] = []
        self._scale = None

    def _move(self, direction: Any, image: Any, test: Any, change: Any) -> None:
        """Moves x so that the change of r is `change`, as far as the vector `test` can tell."""
        if denominator := self._xp.vdot(test, image):
            step = self._xp.vdot(test, change) / denominator
            self.x, self._r = self.x + step * direction, self._r - step * image

    def _step_cg(self, product: tuple[Any, Any]) -> None:
        """CG leaves r orthogonal to its direction."""
        direction, image = product
        self._move(direction, image, direction, self._r)

    def _step_minres(self, product: tuple[Any, Any]) -> None:
        """MINRES minimizes rᴴ M r, along directions whose images are orthogonal in M's inner product."""
        direction, image = product
        for old_direction, old_image, old_test in self._directions:
            share = self._xp.vdot(old_test, image)
            direction, image = (
                direction - share * old_direction,
                image - share * old_image,
            )
        test = self._m(image.copy())
        if size := abs(self._xp.vdot(test, image)) ** 0.5:
            unit = direction / size, image / size, test / size
            self._directions = [*self._directions[-1:], unit]
            self._move(*unit, self._r)

    def _step_bicgstab(self, first: tuple[Any, Any], second: tuple[Any, Any]) -> None:
        """BiCGSTAB steps to the residual s that it gives to M, and then minimizes ‖r‖₂."""
        p, s = self._last_preconditioned
        if self._scale is None:
            # The library scales its residuals, and the first p of a cycle is one.
            self._scale = self._xp.linalg.norm(self._r) / self._xp.linalg.norm(p)
        self._move(*first, first[1], self._r - self._scale * s)
        self._r = self._scale * s
        self._move(*second, second[1], self._r)
