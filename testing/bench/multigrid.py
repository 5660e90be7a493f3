#!/usr/bin/env python3
"""Times multigrid on the CPU: beside pyamg, beside factors, or as the mesh grows."""

import argparse
import importlib
from functools import partial, reduce
from typing import Any

import felsic
import numpy as np
import scipy.sparse as sp
from common import fastest, stencil, tridiagonal

random = np.random.default_rng(1)


def kron(*factors: Any) -> Any:
    return reduce(partial(sp.kron, format="csr"), factors)


def jumps(side: int) -> Any:
    """Diffusion in 3-D, where each link's conductance is random over six decades."""
    step = sp.eye_array(side + 1, side) - sp.eye_array(side + 1, side, k=-1)
    eye = sp.eye_array(side)
    gradient = sp.vstack(
        [kron(step, eye, eye), kron(eye, step, eye), kron(eye, eye, step)]
    )
    conductances = sp.diags_array(10 ** random.uniform(0, 6, gradient.shape[0]))
    return gradient.T @ conductances @ gradient


def elasticity(side: int) -> Any:
    """Trilinear bricks of a cube whose first face is clamped, with equal Lamé constants."""
    mass = tridiagonal(side + 1, 1 / 6, 2 / 3, 1 / 6).tolil()
    stiffness = tridiagonal(side + 1, -1, 2, -1).tolil()
    mixed = tridiagonal(side + 1, 0.5, 0, -0.5).tolil()
    for end, sign in ((0, -1), (side, 1)):
        mass[end, end], stiffness[end, end], mixed[end, end] = 1 / 3, 1, sign / 2

    def derivatives(p: int, q: int) -> Any:
        """The integrals of one basis function's slope along p times another's along q."""
        kinds = {(0, 0): mass, (1, 0): mixed, (0, 1): mixed.T, (1, 1): stiffness}
        return kron(*(kinds[axis == p, axis == q] for axis in range(3)))

    laplacian = sum(derivatives(p, p) for p in range(3))
    whole = sum(
        kron(
            derivatives(p, q) + derivatives(q, p) + (p == q) * laplacian,
            sp.coo_array(([1.0], ([p], [q])), (3, 3)),
        )
        for p, q in np.ndindex(3, 3)
    )
    held = 3 * (side + 1) ** 2
    return sp.csr_array(whole)[held:, held:]


def rigid_body_modes(side: int) -> Any:
    return felsic.rigid_body_modes(list(np.ndindex(side, side + 1, side + 1)))


def biharmonic(side: int, dimensions: int) -> Any:
    laplacian = stencil(side, (1,) * dimensions)
    return laplacian @ laplacian


def system(a: Any) -> tuple[Any, Any]:
    a = sp.csr_array(a)
    a.sum_duplicates()
    return a, random.uniform(-1, 1, a.shape[0])


def by_multigrid(a: Any, b: Any, modes: Any = None) -> felsic.Report:
    return felsic.solve(
        a, b, device="cpu", preconditioner="amg", tolerance=1e-10, near_null_space=modes
    ).report


def by_pyamg(a: Any, b: Any, modes: Any, is_symmetric: bool) -> int:
    """Returns the iterations."""
    hierarchy = importlib.import_module("pyamg").smoothed_aggregation_solver(
        a, B=modes, symmetry="hermitian" if is_symmetric else "nonsymmetric"
    )
    residuals: list[float] = []
    hierarchy.solve(
        b,
        tol=1e-10,
        maxiter=1000,
        residuals=residuals,
        accel="cg" if is_symmetric else "bicgstab",
    )
    return len(residuals) - 1


def beside_pyamg() -> None:
    for name, matrix, modes in (
        ("Poisson 80^3", stencil(80, (1, 1, 1)), None),
        ("Poisson 700^2", stencil(700, (1, 1)), None),
        ("jumps 64^3", jumps(64), None),
        ("anisotropy 64^3", stencil(64, (1, 1e-2, 1e-4)), None),
        ("convection 64^3", stencil(64, (1, 1, 1), 0.3), None),
        ("elasticity 24^3", elasticity(24), rigid_body_modes(24)),
        ("the same without modes", elasticity(24), None),
        ("biharmonic 20^3", biharmonic(20, 3), None),
    ):
        a, b = system(matrix)
        peer = partial(by_pyamg, a, b, modes, not name.startswith("convection"))
        (ours, report), (theirs, steps) = fastest(
            partial(by_multigrid, a, b, modes), peer
        )
        print(
            f"{name}: pyamg {theirs:.0f} ms, {steps} iterations; felsic {ours:.0f} ms, {report.iterations} iterations, "
            f"complexity {report.operator_complexity:.2f}; {theirs / ours:.1f} times faster"
        )


def beside_factors() -> None:
    for name, matrix in (
        ("Poisson 50^3", stencil(50, (1, 1, 1))),
        ("Poisson 80^3", stencil(80, (1, 1, 1))),
        ("jumps 64^3", jumps(64)),
        ("Poisson 1000^2", stencil(1000, (1, 1))),
        ("elasticity 32^3", elasticity(32)),
        ("biharmonic 50^3", biharmonic(50, 3)),
    ):
        solve = partial(felsic.solve, *system(matrix), device="cpu")
        (ours, (_, report)), (factored, _) = fastest(
            solve, partial(solve, method="cholesky")
        )
        print(
            f"{name}: Cholesky {factored:.0f} ms; by default {ours:.0f} ms, with {report.method} to a backward error of "
            f"{report.backward_error:.0e}; {factored / ours:.2f} times faster"
        )


def growth() -> None:
    for side in (47, 100, 200):
        a, b = system(stencil(side, (1, 1, 1)))
        [(ms, report)] = fastest(partial(by_multigrid, a, b), runs=1)
        print(
            f"Poisson {side}^3: {report.iterations} iterations, {1e3 * ms / len(b):.2f} µs an unknown"
        )


def main() -> None:
    tables = {"pyamg": beside_pyamg, "factors": beside_factors, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    tables[parser.parse_args().table]()


if __name__ == "__main__":
    main()
