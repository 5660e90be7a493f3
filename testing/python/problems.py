"""Seeded problems, and a judge in extended precision."""

import numpy as np
import scipy.sparse

U = 2.0**-53


def uniform(shape, dtype=float, seed=1):
    random = np.random.default_rng(seed)
    values = random.uniform(-1, 1, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * random.uniform(-1, 1, shape)
    return values.astype(dtype)


def poisson(side, convection=0.0):
    line = scipy.sparse.diags(
        [-1 - convection, 2, -1 + convection], [-1, 0, 1], (side, side)
    )
    return scipy.sparse.csr_array(scipy.sparse.kronsum(line, line))


def backward_error(a, x, b):
    dense = a.toarray() if scipy.sparse.issparse(a) else a
    a, x, b = (np.asarray(part, np.clongdouble) for part in (dense, x, b))
    return float(np.max(abs(b - a @ x) / (abs(a) @ abs(x) + abs(b))))


def relative_residual(a, x, b):
    return np.linalg.norm(b - a @ x) / np.linalg.norm(b)
