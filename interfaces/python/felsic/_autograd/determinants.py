"""The derivative of log det A = log |det A| + i arg det A.

By Jacobi's formula its differential is trace(A⁻¹ dA), so for its gradient g that of A is g A⁻ᴴ.
"""

import cmath
from collections.abc import Callable
from typing import Any

from .matrices import Linked
from .solves import System, graph_is_kept, solved
from .tensors import Function, fitted, torch


class LogDeterminant(Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, values: Any, system: System, known: complex) -> Any:
        ctx.system = system
        # Saving A makes PyTorch refuse the backward pass if a borrowed A has changed.
        ctx.save_for_backward(values)
        return values.new_tensor(known)

    @staticmethod
    def backward(ctx: Any, g: Any) -> tuple[Any, None, None]:
        (values,), system = ctx.saved_tensors, ctx.system
        if not graph_is_kept():
            ctx.system = None
        identity = torch.eye(len(values), dtype=values.dtype, device=values.device)
        gradient = system.matrix.outer(g * solved(system, identity, True), identity)
        return fitted(gradient, values.dtype, values.device), None, None


def log_determinant(
    solve: Callable[[Any, bool], Any], matrix: Linked, sign: complex, logabsdet: float
) -> tuple[Any, Any]:
    """Joins the known sign and logarithm of a dense A's determinant to the graph."""
    values = matrix.values
    system = System(solve, len(values), matrix)
    if not values.is_complex():
        return values.new_tensor(sign), LogDeterminant.apply(values, system, logabsdet)
    logarithm = LogDeterminant.apply(
        values, system, complex(logabsdet, cmath.phase(sign))
    )
    return abs(sign) * torch.exp(1j * logarithm.imag), logarithm.real
