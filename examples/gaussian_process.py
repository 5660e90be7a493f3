"""Regression with a Gaussian process: its likelihood, predictive variances and samples."""

import felsic
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def kernel(s: Array, t: Array) -> Array:
    distances: Array = np.subtract.outer(s, t)
    return np.exp(-0.5 * distances**2)


random, n, noise = np.random.default_rng(1), 300, 0.1
points, new = random.uniform(0, 10, n), np.linspace(0, 10, 40, dtype=np.float64)
y = np.sin(points) + noise * random.standard_normal(n)
k, cross = kernel(points, points) + noise**2 * np.eye(n), kernel(points, new)

# A determinant needs factors in double precision, so those in single would be wasted.
solver = felsic.Solver(k, precision="double")
weights = solver.solve(y).x
likelihood = -(y @ weights + solver.slogdet().logabsdet + n * np.log(2 * np.pi)) / 2

# With K = G Gᵀ and V = G⁻¹ cross, the data take Vᵀ V from the prior's covariance.
mean, v = cross.T @ weights, solver.solve_factor(cross)
covariance = kernel(new, new) - v.T @ v
variances = covariance.diagonal()

# The subtraction's rounding leaves eigenvalues below zero, which the jitter lifts.
posterior = felsic.Solver(covariance + 1e-10 * np.eye(len(new)), triangle="lower")
normals = random.standard_normal((len(new), 1000))
samples = mean[:, None] + posterior.multiply_factor(normals)

print(f"the log likelihood is {likelihood:.3f}")
print(f"at {new[0]:g}: {mean[0]:.3f} with the deviation {np.sqrt(variances[0]):.3f}")
print(f"by sampling: {samples[0].mean():.3f} and {samples[0].std():.3f}")
