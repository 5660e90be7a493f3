import felsic
import numpy as np
import pytest
import scipy.sparse
from problems import U, poisson, relative_residual, uniform
from scipy.sparse.linalg import cg


def cube(side):
    line = scipy.sparse.diags_array(
        [-1.0, 2, -1], offsets=[-1, 0, 1], shape=(side,) * 2
    )
    return scipy.sparse.kronsum(scipy.sparse.kronsum(line, line), line, "csr")


def test_the_report_has_the_hierarchy(device):
    a, b = poisson(50), uniform(2500)
    x, report = felsic.solve(a, b, preconditioner="amg", tolerance=1e-10, device=device)
    assert relative_residual(a, x, b) <= 1e-10
    assert report.iterations < 20
    assert report.levels >= 3
    assert 1 < report.operator_complexity < 1.6
    assert felsic.solve(a, b, device=device).report.levels is None


def test_a_cycle_preconditions_scipy_and_follows_a_refactor(device):
    a, b = poisson(50), uniform(2500)
    solver = felsic.Solver(a, preconditioner="amg", device=device)
    m = solver.as_preconditioner()
    x, failure = cg(a, b, M=m, rtol=1e-9, maxiter=20)
    assert failure == 0
    assert relative_residual(a, x, b) < 1e-8
    before = m @ b
    solver.refactor(-4 * a)
    np.testing.assert_allclose(m @ b, before / -4, rtol=1e-12)


def test_another_preconditioner_cannot_be_applied():
    with pytest.raises(ValueError, match="the preconditioner amg"):
        felsic.Solver(poisson(4), preconditioner="jacobi").apply(np.ones(16))


def test_rigid_body_modes_keep_every_distance():
    points = uniform((5, 3)) + 1e6
    moves = felsic.rigid_body_modes(points).reshape(5, 3, 6)
    assert np.linalg.matrix_rank(moves.reshape(15, 6)) == 6
    strains = np.einsum(
        "ijk,ijkm->ijm", points[:, None] - points, moves[:, None] - moves
    )
    assert abs(strains).max() < 1e-9
    with pytest.raises(ValueError, match="2 or 3 columns"):
        felsic.rigid_body_modes(np.ones((3, 5)))
    with pytest.raises(ValueError, match="real matrix"):
        felsic.rigid_body_modes(np.ones(3))


def test_large_problems_get_multigrid_unasked():
    a = cube(50)
    b = uniform(a.shape[0])
    x, report = felsic.solve(a, b, device="cpu")
    assert (report.method, report.preconditioner) == ("cg", "amg")
    wide = x.astype(np.longdouble)
    assert max(abs(b - a @ wide) / (abs(a) @ abs(x) + abs(b))) < 4 * U
    assert felsic.solve(a, b, method="cg", device="cpu").report.preconditioner == "amg"
