"""The keyword `ordering`."""

import felsic
import numpy as np
import pytest
import scipy.sparse

N = 200
B = np.ones(N)
HUB_LAST = np.roll(np.arange(N), -1)


def arrow():
    """It fills completely if its first row is eliminated first, and not at all if last."""
    a = N * np.eye(N)
    a[0, 1:] = a[1:, 0] = 1
    return scipy.sparse.csr_array(a)


@pytest.mark.parametrize("name", ["auto", "amd", "dissection", "natural", None])
def test_each_name_solves(name):
    x, report = felsic.solve(arrow(), B, ordering=name)
    assert np.allclose(arrow() @ x, B)
    assert (report.factor_entries == N * (N + 1) // 2) == (name == "natural")


@pytest.mark.parametrize(
    "given",
    [
        HUB_LAST,
        HUB_LAST.tolist(),
        HUB_LAST.astype(np.uint8),
        HUB_LAST.astype(">i4"),
        HUB_LAST.repeat(2)[::2],
        range(N - 1, -1, -1),
    ],
)
def test_any_integers_are_a_permutation(given):
    x, report = felsic.solve(arrow(), B, ordering=given)
    assert np.allclose(arrow() @ x, B)
    assert report.ordering == "given"
    assert report.factor_entries < N * N // 8


def test_a_tensor_is_a_permutation():
    torch = pytest.importorskip("torch")
    report = felsic.solve(arrow(), B, ordering=torch.from_numpy(HUB_LAST)).report
    assert report.ordering == "given"


def test_a_solver_keeps_its_own_copy_for_a_matrix_of_another_kind():
    given = HUB_LAST.copy()
    solver = felsic.Solver(arrow(), ordering=given)
    given[:] = 0
    solver.refactor(1j * arrow())
    assert solver.solve(B).report.ordering == "given"


@pytest.mark.parametrize(
    ("given", "error", "words"),
    [
        ("metis", ValueError, "must be one of auto, amd, dissection, natural"),
        ([], ValueError, "has 0 elements"),
        (
            HUB_LAST + 1,
            ValueError,
            r"ordering\[198\] is 200, and must be from 0 to 199",
        ),
        (HUB_LAST - 1, ValueError, r"ordering\[199\] is -1"),
        (HUB_LAST // 2, ValueError, r"ordering\[2\] is 1, and so is ordering\[1\]"),
        (HUB_LAST * 1.0, TypeError, "holds float64"),
        (HUB_LAST > 0, TypeError, "holds bool"),
        (HUB_LAST[:, None], TypeError, "vector of integers"),
        (3, TypeError, "vector of integers"),
    ],
)
def test_a_fault_is_named(given, error, words):
    with pytest.raises(error, match=words):
        felsic.solve(arrow(), B, ordering=given)


def test_other_routes_refuse_it():
    with pytest.raises(ValueError, match="ordering is only for sparse storage"):
        felsic.solve(arrow().toarray(), B, ordering="amd")
    with pytest.raises(ValueError, match="lu, cholesky and ldlt, not qr"):
        felsic.lstsq(arrow(), B, ordering=HUB_LAST)
