"""The eigenvalues of a membrane that lie nearest to a shift, by SciPy's Lanczos method."""

import felsic
import scipy.sparse
from scipy.sparse.linalg import eigsh

across, along = (
    scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (n, n)) for n in (20, 31)
)
a = scipy.sparse.kronsum(across, along, "csr")
shift = 1.5

# A Solver is a LinearOperator for the inverse, and each of its products is a checked solve.
inverse = felsic.Solver(a - shift * scipy.sparse.identity(a.shape[0]))
values, vectors = eigsh(a, k=4, sigma=shift, OPinv=inverse)

print(f"nearest to {shift}: {values}")
print(f"the largest residual is {abs(a @ vectors - vectors * values).max():.1e}")
