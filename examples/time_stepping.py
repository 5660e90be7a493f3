"""The heat equation on the unit square, by Crank-Nicolson: one factorization serves every step."""

import felsic
import numpy as np
import scipy.sparse

side, steps, end = 50, 200, 0.1
h, dt = 1 / (side + 1), end / steps
line = scipy.sparse.diags([1.0, -2.0, 1.0], [-1, 0, 1], (side, side)) / h**2
laplacian = scipy.sparse.kronsum(line, line, "csr")
identity = scipy.sparse.identity(side**2, format="csr")

wave = np.sin(np.pi * h * np.arange(1, side + 1))
u = np.outer(wave, wave).ravel()
exact = np.exp(-2 * np.pi**2 * end) * u

# Knowing of the many solves, the solver chooses the precision that is fastest for them all.
solver = felsic.Solver(identity - dt / 2 * laplacian, expected_rhs=steps)
explicit = identity + dt / 2 * laplacian
for _ in range(steps):
    u, report = solver.solve(explicit @ u)

print(f"{steps} steps with factors in {report.factor_precision} precision")
print(f"the error is {abs(u - exact).max() / exact.max():.1e}")
