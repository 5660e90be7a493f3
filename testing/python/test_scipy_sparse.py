"""`felsic.scipy.sparse.linalg` beside `scipy.sparse.linalg`."""

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from felsic.scipy.sparse import linalg
from problems import U, backward_error, poisson, relative_residual, uniform
from scipy.linalg import LinAlgWarning
from scipy.sparse import SparseEfficiencyWarning, csc_array
from scipy.sparse.linalg import MatrixRankWarning

A = poisson(8).toarray()
SKEWED = poisson(8, convection=0.3).toarray()
B = uniform(64)
METHODS = ["cg", "minres", "bicgstab", "gmres"]
EACH_METHOD = pytest.mark.parametrize(
    "method", [getattr(linalg, name) for name in METHODS]
)


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize("types", ["dd", "ff", "fd", "dD", "Ff"])
def test_spsolve(scipy_place, form, types):
    a, dtype = SKEWED.astype(types[0]), np.result_type(*types)
    for shape, wanted in (((64,), (64,)), ((64, 1), (64,)), ((64, 3), (64, 3))):
        b = uniform(shape, types[1])
        x = scipy_place.get(
            linalg.spsolve(scipy_place.put_sparse(a, form), scipy_place.put(b))
        )
        assert (x.shape, x.dtype) == (wanted, dtype)
        assert backward_error(a, x, b.reshape(wanted)) < 8 * np.finfo(dtype).eps


def test_spsolve_gives_a_sparse_x_for_a_sparse_matrix_b(scipy_place):
    a, b = (scipy_place.put_sparse(m, "csc") for m in (SKEWED, np.eye(64, 2)))
    x = linalg.spsolve(a, b)
    assert type(x) is type(a)
    assert backward_error(SKEWED, scipy_place.get(x.toarray()), np.eye(64, 2)) < 20 * U


def test_other_formats_warn_and_orderings_are_checked():
    with pytest.warns(SparseEfficiencyWarning) as caught:
        x = linalg.spsolve(A, B, permc_spec="NATURAL")
    assert caught[0].filename == __file__
    assert backward_error(A, x, B) < 20 * U
    arrow = np.eye(200) * 200
    arrow[0], arrow[:, 0] = arrow[0] + 1, arrow[:, 0] + 1
    natural, best = (
        linalg.splu(csc_array(arrow), name).nnz for name in ("NATURAL", "COLAMD")
    )
    assert natural > 5 * best
    with pytest.raises(ValueError, match="permc_spec"):
        linalg.spsolve(csc_array(A), B, permc_spec="best")


def test_an_exactly_singular_matrix(scipy_place):
    a = scipy_place.put_sparse(np.diag([1.0, 0.0]), "csc")
    b = scipy_place.put(np.ones(2))
    with pytest.warns(MatrixRankWarning):
        assert np.isnan(scipy_place.get(linalg.spsolve(a, b))).all()
    for factor in (linalg.splu, linalg.factorized):
        with pytest.raises(RuntimeError, match="exactly singular"):
            factor(a)
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        linalg.spsolve_triangular(a, b)


def test_a_matrix_that_only_rounding_makes_regular_warns():
    weights = A * (1 + abs(uniform((64, 64))))
    neumann = csc_array(weights - np.diag(weights.sum(axis=1)))
    b = neumann @ B
    for solve in (lambda b: linalg.spsolve(neumann, b), linalg.factorized(neumann)):
        with pytest.warns(LinAlgWarning, match="may be singular"):
            assert relative_residual(neumann, solve(b), b) < 1e-12


def test_nan_passes_through_as_in_scipy():
    a, b = csc_array(A), np.column_stack([B, B * np.nan])
    for x in (linalg.spsolve(a, b), linalg.splu(a).solve(b)):
        assert backward_error(A, x[:, 0], B) < 20 * U and np.isnan(x[:, 1]).all()
    with pytest.warns(MatrixRankWarning):
        assert np.isnan(linalg.spsolve(a * np.nan, B)).all()
    x, info = linalg.cg(a, B * np.nan)
    assert info < 0 and np.isnan(x).all()


def test_splu_solves_with_its_own_copy(scipy_place):
    matrix = SKEWED + 1j * np.eye(64)
    a = scipy_place.put_sparse(matrix, "csc")
    factors = linalg.splu(a)
    a.data[...] = np.nan
    assert factors.shape == (64, 64)
    for trans, applied in (("N", matrix), ("T", matrix.T), ("H", matrix.conj().T)):
        x = scipy_place.get(factors.solve(scipy_place.put(B), trans))
        assert backward_error(applied, x, B) < 20 * U


def test_what_splu_cannot_do_raises():
    factors = linalg.splu(csc_array(A))
    for name in ("L", "U", "perm_r", "perm_c"):
        with pytest.raises(NotImplementedError):
            getattr(factors, name)
    with pytest.raises(TypeError, match="complex128"):
        factors.solve(1j * B)
    with pytest.raises(ValueError, match="trans"):
        factors.solve(B, "C")
    with pytest.raises(ValueError, match="64 rows"):
        factors.solve(B[1:])


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("unit", [False, True])
@pytest.mark.parametrize("form", ["csr", "csc"])
def test_spsolve_triangular_reads_one_triangle(scipy_place, lower, unit, form):
    triangle = np.tril(SKEWED) if lower else np.triu(SKEWED)
    wanted = triangle - 3 * np.eye(64) if unit else triangle
    for given in (SKEWED, triangle):
        a, b = scipy_place.put_sparse(given, form), scipy_place.put(B)
        x = linalg.spsolve_triangular(a, b, lower, unit_diagonal=unit)
        assert backward_error(wanted, scipy_place.get(x), B) < 20 * U


@EACH_METHOD
@pytest.mark.parametrize("form", ["dense", "sparse", "operator"])
@pytest.mark.parametrize("dtype", "dD")
def test_a_krylov_method_meets_its_tolerance(scipy_place, method, form, dtype):
    def placed(matrix):
        if form == "dense":
            return scipy_place.put(matrix)
        sparse = scipy_place.put_sparse(matrix)
        if form == "sparse":
            return sparse
        name = "scipy" if scipy_place.library == "numpy" else "cupyx.scipy"
        return pytest.importorskip(f"{name}.sparse.linalg").aslinearoperator(sparse)

    b, guess = uniform((64, 1), dtype), scipy_place.put(B)
    for m in (None, placed(np.diag(1 + abs(B)))):
        x, info = method(placed(A), scipy_place.put(b), guess, rtol=1e-9, M=m)
        x = scipy_place.get(x)
        assert (info, x.shape, x.dtype) == (0, (64,), dtype)
        assert relative_residual(A, x, b.ravel()) <= 1e-9
    assert np.array_equal(scipy_place.get(guess), B)


@pytest.mark.parametrize("name", METHODS[:3])
@pytest.mark.parametrize("preconditioned", [False, True])
def test_the_callback_gets_scipys_iterates(scipy_place, name, preconditioned):
    put, get = scipy_place.put, scipy_place.get
    a, b = SKEWED if name == "bicgstab" else A, 3 * uniform(64, seed=2)
    m = np.diag(1 + abs(B)) if preconditioned else None
    found, wanted = [], []
    x, info = getattr(linalg, name)(
        put(a),
        put(b),
        put(B),
        rtol=1e-12,
        M=m if m is None else put(m),
        callback=found.append,
    )
    extra = {} if name == "minres" else {"atol": 0}
    getattr(scipy.sparse.linalg, name)(
        a, b, B, M=m, maxiter=6, callback=lambda x: wanted.append(x.copy()), **extra
    )
    assert info == 0 and len(wanted) == 6
    np.testing.assert_allclose([get(x) for x in found[:6]], wanted, rtol=1e-7)
    np.testing.assert_allclose(get(found[-1]), get(x), rtol=1e-8)


@pytest.mark.parametrize("name", METHODS[:3])
def test_the_iterates_are_followed_across_restarts(name):
    # An unreachable tolerance makes the library restart from the true residual.
    found = []
    _, info = getattr(linalg, name)(A, B, rtol=1e-18, callback=found.append)
    assert info != 0
    assert relative_residual(A, found[-1], B) < 1e-13


@pytest.mark.parametrize("callback", [None, lambda x: None])
def test_cg_gives_its_last_iterate_even_if_the_residual_has_risen(
    scipy_place, callback
):
    a, b = poisson(30), np.ones(900)
    wanted, _ = scipy.sparse.linalg.cg(a, b, maxiter=3, atol=0)
    assert relative_residual(a, wanted, b) > 1
    placed = scipy_place.put_sparse(a.toarray()), scipy_place.put(b)
    x, info = linalg.cg(*placed, maxiter=3, callback=callback)
    assert info == 3
    np.testing.assert_allclose(scipy_place.get(x), wanted, rtol=1e-12)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("maxiter", [1, 2, 4])
def test_every_method_gives_scipys_x_at_maxiter(scipy_place, name, maxiter):
    a, b = poisson(30), np.ones(900)
    named = {"maxiter": maxiter} | ({"restart": 3} if name == "gmres" else {})
    wanted, _ = getattr(scipy.sparse.linalg, name)(a, b, **named)
    placed = scipy_place.put_sparse(a.toarray()), scipy_place.put(b)
    x, info = getattr(linalg, name)(*placed, **named)
    assert info == maxiter
    np.testing.assert_allclose(scipy_place.get(x), wanted, rtol=1e-8)


@pytest.mark.parametrize("lower", [False, True])
def test_spsolve_triangular_takes_columns_and_passes_nan(scipy_place, lower):
    triangle = (np.tril if lower else np.triu)(SKEWED) * (1 + 1j)
    a, b = scipy_place.put_sparse(triangle), uniform((64, 11))
    x = scipy_place.get(linalg.spsolve_triangular(a, scipy_place.put(b), lower))
    np.testing.assert_allclose(triangle @ x, b, atol=1e-13)
    b[9, 1] = np.nan
    x = scipy_place.get(linalg.spsolve_triangular(a, scipy_place.put(b), lower))
    assert np.isnan(x).any(axis=0).nonzero()[0].tolist() == [1]


def test_gmres_counts_cycles_or_iterations():
    def calls(**options):
        seen = []
        _, info = linalg.gmres(
            SKEWED, B, rtol=1e-12, restart=4, maxiter=3, callback=seen.append, **options
        )
        assert info == 3
        return seen

    residuals, iterates = calls(callback_type="pr_norm"), calls(callback_type="x")
    assert (len(residuals), len(iterates)) == (12, 3)
    true = [relative_residual(SKEWED, x, B) for x in iterates]
    np.testing.assert_allclose(true, residuals[3::4], rtol=1e-9)
    with pytest.warns(DeprecationWarning, match="callback_type"):
        assert calls() == residuals[:3]


@EACH_METHOD
def test_calls_that_need_no_iteration(method):
    x, info = method(A, 0 * B, B)
    assert info == 0 and not x.any()
    x, info = method(A, B, "Mb", M=np.linalg.inv(A), callback=None, maxiter=1)
    assert info == 0 and relative_residual(A, x, B) < 1e-13


def test_atol_can_end_the_iteration():
    x, info = linalg.cg(A, 1e6 * B, rtol=0, atol=1e3)
    assert info == 0 and 1 < np.linalg.norm(A @ x - 1e6 * B) <= 1e3


def test_single_precision_takes_factors_in_single_precision():
    a, b = csc_array(SKEWED.astype("f")), B.astype("f")
    m = linalg.LinearOperator(a.shape, linalg.spilu(a).solve, dtype="f")
    x, info = linalg.gmres(a, b, M=m)
    assert (info, x.dtype) == (0, "f")
    assert relative_residual(a, x, b) < 2e-5


@pytest.mark.parametrize("form", [np.array, csc_array])
def test_minres_shifts_checks_and_shows(form, capsys):
    x, info = linalg.minres(form(A), B, shift=1.5, rtol=1e-10, check=True, show=True)
    assert info == 0 and relative_residual(A - 1.5 * np.eye(64), x, B) <= 1e-10
    assert capsys.readouterr().out.count("minres") > 10
    with pytest.raises(ValueError, match="non-symmetric matrix"):
        linalg.minres(form(SKEWED), B, check=True)
    with pytest.raises(ValueError, match="non-symmetric preconditioner"):
        linalg.minres(form(A), B, M=SKEWED, check=True)


def test_wrong_arguments_of_a_krylov_method():
    for call, message in (
        (lambda: linalg.cg(A[1:], B), "square"),
        (lambda: linalg.cg(A, B[1:]), "b has the shape"),
        (lambda: linalg.cg(A, B, B[1:]), "x0 has the shape"),
        (lambda: linalg.cg(A, B, "b"), "Mb"),
        (lambda: linalg.cg(A, B, M=np.eye(3)), "M has the shape"),
        (lambda: linalg.cg(A, B, atol=-1), "atol"),
        (lambda: linalg.gmres(A, B, callback_type="y"), "callback_type"),
    ):
        with pytest.raises(ValueError, match=message):
            call()


@pytest.mark.filterwarnings("ignore::felsic.IllConditionedWarning")
def test_an_answer_that_overflows_is_not_finite(scipy_place):
    n = 1100
    a = scipy_place.put_sparse(np.eye(n) - 2 * np.eye(n, k=-1), "csc")
    b = scipy_place.put(np.ones(n))
    for x in (
        linalg.spsolve(a, b),
        linalg.spsolve_triangular(a, b),
        linalg.splu(a).solve(b),
    ):
        assert not np.isfinite(scipy_place.get(x)).all()
