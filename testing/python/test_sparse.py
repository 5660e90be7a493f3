import gc
import signal
import weakref

import felsic
import numpy as np
import pytest
import scipy.sparse
from problems import U, backward_error, poisson, relative_residual, uniform
from scipy.sparse.linalg import LinearOperator, aslinearoperator, spilu, splu

A, B = poisson(12), uniform(144, seed=2)


@pytest.mark.parametrize(
    "kind", ["csr_array", "csc_matrix", "coo_array", "lil_array", "dia_array"]
)
def test_every_format(device, kind):
    a = getattr(scipy.sparse, kind)(poisson(12, 0.3))
    x, report = felsic.solve(a, B, precision="mixed", device=device)
    assert backward_error(a, x, B) < 4 * U
    assert (report.storage, report.method, report.factor_precision) == (
        "sparse",
        "lu",
        "single",
    )


def test_unsorted_repeated_and_wide_indices_are_left_as_they_are():
    a = scipy.sparse.csr_array(
        ([1, 2, 3, 4], np.int64([1, 0, 0, 1]), np.int64([0, 3, 4]))
    )
    assert np.array_equal(felsic.solve(a, [6, 4]).x, [1, 1])
    assert a.indices.tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize("columns", [144, 100])
def test_a_direct_solver_has_its_own_copy(device, columns):
    a = A[:, :columns].copy()
    solver = felsic.Solver(a, device=device)
    before = solver @ B
    a.data[:], a.indices[:] = np.nan, 0
    assert np.array_equal(solver @ B, before)


def test_refactor_keeps_the_analysis_if_it_can():
    solver = felsic.Solver(A)
    wider = A + scipy.sparse.eye(144, k=70)
    for a, kept in ((2 * A, True), (wider, False)):
        solver.refactor(a)
        x, report = solver.solve(B)
        assert backward_error(a, x, B) < 4 * U
        assert (report.reanalysis is None) == kept


def test_refactor_does_not_turn_a_direct_solver_into_an_iterative_one():
    solver = felsic.Solver(A)
    with pytest.raises(ValueError, match="an operator needs a Krylov method"):
        solver.refactor(aslinearoperator(A))
    assert backward_error(A, solver.solve(B).x, B) < 4 * U


@pytest.mark.filterwarnings("ignore:Sparse CSR tensor support is in beta")
def test_a_sparse_matrix_on_a_gpu(gpu_place):
    if gpu_place.library == "cupy":
        a = pytest.importorskip("cupyx.scipy.sparse").csr_matrix(A)
    else:
        a = gpu_place.put(A.toarray()).to_sparse()
    for options in ({}, {"method": "cg"}):
        x, report = felsic.solve(a, gpu_place.put(B), **options)
        assert (report.device, report.storage) == ("gpu", "sparse")
        assert relative_residual(A, gpu_place.get(x), B) < 1e-10


@pytest.mark.parametrize("method", ["cg", "minres", "bicgstab", "gmres", "idr"])
@pytest.mark.parametrize("preconditioner", ["none", "jacobi", "ic0"])
def test_krylov_methods(device, method, preconditioner):
    options = {"method": method, "preconditioner": preconditioner, "device": device}
    x, report = felsic.solve(A, B, tolerance=1e-12, precision="mixed", **options)
    assert relative_residual(A, x, B) < 1.01e-12
    assert {key: getattr(report, key) for key in options} == options


def test_a_guess_is_used_and_not_changed():
    b = B * (1 + 2j)
    guess = felsic.solve(A, b).x
    before = guess.copy()
    assert felsic.solve(A, b, guess=guess).report.iterations == 0
    assert np.array_equal(guess, before)


def test_operators_and_own_preconditioners(device):
    inverse = np.linalg.inv(A.toarray())
    for own in (felsic.Solver(A), splu(A.tocsc()), inverse, lambda v: inverse @ v):
        for a in (A, aslinearoperator(A), A.toarray()):
            x, report = felsic.solve(a, B, preconditioner=own, device=device)
            assert (report.preconditioner, report.iterations) == ("own", 1)
            assert relative_residual(A, x, B) < 1e-10
    assert felsic.Solver(aslinearoperator(A)).solve(B).report.method == "gmres"


SKEWED = poisson(12, 0.3) + 0.5j * scipy.sparse.eye(144, k=1)


def each_op(a):
    return ("none", a), ("transpose", a.T), ("adjoint", a.conj().T)


@pytest.mark.parametrize("form", [scipy.sparse.csr_array, aslinearoperator, "C", "F"])
def test_a_krylov_solver_takes_each_op_and_a_new_matrix(device, form):
    def given(a):
        return a.toarray(order=form) if isinstance(form, str) else form(a)

    solver = felsic.Solver(given(SKEWED), method="gmres", device=device)
    for a in (SKEWED, SKEWED + scipy.sparse.eye(144, k=-5)):
        if a is not SKEWED:
            solver.refactor(given(a))
        gc.collect()
        for op, applied in each_op(a):
            x, report = solver.solve(B, op=op)
            assert relative_residual(applied, x, B) < 1.01e-10
            assert (report.method, report.arithmetic) == ("gmres", "fp64")


def test_a_krylov_solver_stays_one_when_its_matrix_changes_form():
    solver = felsic.Solver(aslinearoperator(A))
    solver.refactor(A)
    assert solver.solve(B).report.ending == "converged"


def test_an_own_preconditioner_lends_its_adjoint(device):
    exact = spilu(SKEWED.tocsc(), drop_tol=0, fill_factor=100)
    inverse = np.linalg.inv(SKEWED.toarray())
    for own in (felsic.Solver(SKEWED), exact, inverse, aslinearoperator(inverse)):
        solver = felsic.Solver(SKEWED, preconditioner=own, device=device)
        for op, applied in each_op(SKEWED):
            x, report = solver.solve(B, op=op)
            assert report.iterations == 1
            assert relative_residual(applied, x, B) < 1e-10


def test_an_op_without_an_adjoint_is_refused():
    one_way = LinearOperator(A.shape, A.dot, dtype=float)
    for a, own in ((one_way, None), (A, one_way), (A, lambda v: v)):
        solver = felsic.Solver(a, preconditioner=own)
        with pytest.raises(ValueError, match="rmatvec"):
            solver.solve(B, op="transpose")
        assert relative_residual(A, solver.solve(B).x, B) < 1.01e-10


def test_a_callback_sees_each_iteration_and_may_stop():
    seen = []
    report = felsic.solve(A, B, callback=lambda k, residual: seen.append(k)).report
    assert seen == list(range(1, report.iterations + 1))
    with pytest.raises(felsic.SolveError) as caught:
        felsic.solve(A, B, callback=lambda k, residual: k < 3)
    assert (caught.value.report.ending, caught.value.report.iterations) == (
        "callback",
        3,
    )


@pytest.mark.parametrize("precision", ["mixed", "double"])
@pytest.mark.parametrize("tolerance", [None, 1e-12])
def test_last_iterate_keeps_an_x_whose_residual_has_risen(precision, tolerance):
    a, b = poisson(30), np.ones(900)
    options = {"max_iterations": 3, "precision": precision, "tolerance": tolerance}
    for last_iterate in (False, True):
        with pytest.raises(felsic.SolveError, match="limit") as caught:
            felsic.solve(a, b, method="cg", last_iterate=last_iterate, **options)
        x, report = caught.value.x, caught.value.report
        residual = relative_residual(a, x, b)
        assert report.relative_residual == pytest.approx(residual)
        assert report.backward_error == pytest.approx(backward_error(a, x, b))
        assert (residual > 1) == last_iterate


def test_last_iterate_is_a_flag_of_the_krylov_methods():
    with pytest.raises(ValueError, match="^last_iterate is only for the Krylov"):
        felsic.solve(A, B, method="lu", last_iterate=True)
    with pytest.raises(TypeError, match="True or False"):
        felsic.solve(A, B, last_iterate=1)
    assert felsic.solve(A, B, last_iterate=False).report.ending is None
    assert felsic.solve(A, B, last_iterate=True).report.ending == "converged"


def test_a_callback_cannot_reenter_and_its_exception_passes_through():
    reenter = [True]
    solver = felsic.Solver(
        A, callback=lambda k, residual: solver.solve(B) if reenter else None
    )
    with pytest.raises(RuntimeError, match="own callback"):
        solver.solve(B)
    reenter.clear()
    assert relative_residual(A, solver.solve(B).x, B) < 1e-10


def test_a_cycle_through_a_callback_is_collected():
    cycle = []
    cycle.append(felsic.Solver(A, callback=lambda k, residual, cycle=cycle: True))
    gone = weakref.ref(cycle[0])
    del cycle
    gc.collect()
    assert gone() is None


def test_ctrl_c_stops_an_iteration_that_would_take_hours(device):
    n = 1_000_000
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (n, n), format="csr")
    solver = felsic.Solver(
        line,
        method="cg",
        preconditioner="jacobi",
        max_iterations=n,
        precision="double",
        device=device,
    )
    b, steps = np.ones(n), []
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    try:
        with pytest.raises(KeyboardInterrupt):
            steps.append(solver.solve(b))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert steps == []
