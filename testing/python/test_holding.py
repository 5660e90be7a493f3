"""A `Solver` holds one copy of its matrices, or none if it borrows."""

import gc
import tracemalloc
import weakref

import felsic
import numpy as np
import pytest
import scipy.sparse
from problems import poisson, relative_residual, uniform

A, B = poisson(6, 0.3).toarray(), uniform(36, seed=2)


def placed(place, a, form):
    """The matrix in this form, and the array of its values."""
    if form in ("C", "F"):
        dense = place.put(np.array(a, order=form))
        return dense, dense
    sparse = place.put_sparse(a, form)
    return sparse, sparse.values() if place.library == "torch" else sparse.data


@pytest.mark.parametrize("form", ["C", "F", "csr", "csc", "coo"])
@pytest.mark.parametrize("dtype", ["float64", "float32", "complex128"])
@pytest.mark.parametrize("method", ["lu", "qr", "gmres"])
def test_a_change_to_a_does_not_reach_the_solver(place, form, dtype, method):
    solver = None
    for scale in (1, 2):
        a = (scale * A).astype(dtype)
        given, values = placed(place, a, form)
        if solver is None:
            solver = felsic.Solver(given, method=method)
        else:
            solver.refactor(given)
        values *= 1.25
        for op, applied in (("none", a), ("transpose", a.T)):
            x = place.get(solver.solve(place.put(B), op=op).x)
            assert relative_residual(applied, x, B) < 1.01e-10


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("index_type", ["int32", "int64"])
@pytest.mark.parametrize("method", ["lu", "gmres"])
def test_a_sparse_a_is_let_go_even_if_it_was_partly_converted(
    device, dtype, index_type, method
):
    a = scipy.sparse.csr_array(A.astype(dtype))
    a.indices, a.indptr = a.indices.astype(index_type), a.indptr.astype(index_type)
    solver = felsic.Solver(a, method=method, device=device)
    parts = [weakref.ref(part) for part in (a.data, a.indices, a.indptr)]
    a.data[:], a.indices[:], a.indptr[:] = np.nan, 0, 0
    del a
    assert [part() for part in parts] == [None] * 3
    assert relative_residual(A.astype(dtype), solver @ B, B) < 1.01e-10


@pytest.mark.parametrize("borrow", [False, True])
@pytest.mark.parametrize("method", ["lu", "gmres"])
def test_only_a_borrowed_a_is_kept_alive(borrow, method):
    first, second, third = A.copy(), A.copy(), A.copy()
    references = [weakref.ref(a) for a in (first, second, third)]

    def alive():
        gc.collect()
        return [reference() is not None for reference in references]

    solver = felsic.Solver(first, method=method, borrow=borrow)
    del first
    assert alive() == [borrow, True, True]
    solver.refactor(second)
    del second
    assert alive() == [False, borrow, True]
    solver.refactor(third, borrow=not borrow)
    del third
    assert alive() == [False, False, not borrow]


def resident_bytes():
    with open("/proc/self/status") as status:
        return 1024 * next(
            int(line.split()[1]) for line in status if line.startswith("VmRSS")
        )


@pytest.mark.parametrize(
    "dtype, borrow, copies",
    [("d", True, 0), ("d", False, 1), ("f", False, 1), ("f", True, 1)],
)
def test_a_dense_a_is_copied_at_most_once(dtype, borrow, copies):
    # Arrays this large are mapped and unmapped one by one, so they show in the resident memory.
    a = np.asfortranarray(uniform((1_100_000, 4), dtype))
    double = a.astype(float, order="F")

    def growth(matrix, borrow):
        before = resident_bytes()
        solver = felsic.Solver(matrix, borrow=borrow, device="cpu", precision="double")
        after = resident_bytes()
        del solver
        return (after - before) / double.nbytes

    growth(double, True)
    assert growth(a, borrow) - growth(double, True) == pytest.approx(copies, abs=0.45)


def test_a_single_solve_copies_no_preconditioner():
    a = poisson(17)
    inverse = np.linalg.inv(a.toarray())
    tracemalloc.start()
    felsic.solve(a, inverse[0], preconditioner=inverse)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < inverse.nbytes / 10


@pytest.mark.parametrize("form", ["C", "F", "csr", "coo"])
def test_a_matrix_as_the_preconditioner_is_copied(place, form):
    inverse, values = placed(place, np.linalg.inv(A), form)
    solver = felsic.Solver(A, preconditioner=inverse)
    values *= np.nan
    gone = weakref.ref(inverse)
    del inverse, values
    assert gone() is None
    for op, applied in (("none", A), ("adjoint", A.T)):
        x, report = solver.solve(B, op=op)
        assert report.iterations == 1
        assert relative_residual(applied, x, B) < 1e-10


def test_a_borrowed_preconditioner_is_read_where_it_lies():
    inverse = np.eye(36)
    solver = felsic.Solver(A, preconditioner=inverse, borrow=True)
    inverse[...] = np.linalg.inv(A)
    assert solver.solve(B).report.iterations == 1


def test_a_matrix_from_another_device_in_reach_keeps_the_solver(gpu_place):
    solver = felsic.Solver(scipy.sparse.csr_array(A), device="gpu")
    native = solver._prepared._held.native
    for scale, put in ((2, gpu_place.put_sparse), (3, scipy.sparse.csr_array)):
        solver.refactor(put(scale * A))
        assert solver._prepared._held.native is native
        assert relative_residual(scale * A, solver @ B, B) < 1e-14
