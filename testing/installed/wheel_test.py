"""A wheel solves by its own libraries, beside NumPy's. It is run where only the wheel is installed."""

import importlib.metadata
import re
import sys
import tempfile
from pathlib import Path

import felsic
import numpy as np
import scipy.sparse


def loaded_libraries():
    lines = Path("/proc/self/maps").read_text().splitlines()
    return {Path(line.split()[-1]) for line in lines if ".so" in line}


def solves(a, method):
    expected = np.arange(1.0, a.shape[1] + 1)
    x, report = (
        felsic.lstsq(a, a @ expected)
        if method == "qr"
        else felsic.solve(a, a @ expected)
    )
    return report.method == method and np.allclose(x, expected, rtol=1e-9, atol=0)


line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (30, 30))
plane = scipy.sparse.kronsum(line, line, "csr")
assert solves(np.random.default_rng(1).uniform(-1, 1, (300, 300)), "lu")
assert solves(plane, "cholesky")
assert solves(scipy.sparse.vstack([plane, scipy.sparse.identity(900)]), "qr")

with tempfile.TemporaryDirectory() as folder:
    for name in ("a.csv", "a.npz", "a.mat"):
        felsic.write(Path(folder, name), line)
        assert (felsic.read(Path(folder, name), "sparse") != line).nnz == 0

numerical = r"blas|lapack|amd|cholmod|umfpack|spqr|suitesparse|metis|gfortran|gomp|archive|matio|libcsv|felsic"
for library in loaded_libraries():
    if re.search(numerical, library.name):
        assert library.is_relative_to(sys.prefix), library

files = importlib.metadata.files("felsic")
listed = next(f for f in files if f.name == "PACKAGES").read_text()
bundled = [f.name for f in files if f.parent.name == "felsic.libs"]
assert bundled and all(name in listed for name in bundled)
assert {row.split()[1] for row in listed.splitlines()} <= {f.name for f in files}
print(f"the wheel solves, and has the licences of its {len(bundled)} bundled libraries")
