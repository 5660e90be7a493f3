"""`felsic.scipy.linalg` beside `scipy.linalg`."""

import inspect

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg
from felsic.scipy import linalg, sparse
from numpy.linalg import LinAlgError
from problems import U, backward_error, uniform
from scipy.linalg import LinAlgWarning

TYPES = pytest.mark.parametrize("dtype", "fdFD")
N = 12


def dominant(dtype, batch=()):
    return (uniform((*batch, N, N), dtype) + N * np.eye(N)).astype(dtype)


def assert_near(found, wanted):
    assert (found.shape, found.dtype) == (wanted.shape, wanted.dtype)
    limit = 500 * np.finfo(wanted.dtype).eps * abs(wanted).max(initial=0)
    np.testing.assert_allclose(found, wanted, rtol=0, atol=limit)


@pytest.mark.parametrize(
    "ours, theirs", [(linalg, scipy.linalg), (sparse.linalg, scipy.sparse.linalg)]
)
def test_the_parameters_are_scipys_and_other_names_are_forwarded(ours, theirs):
    for name in set(ours.__all__) - {"SuperLU"}:
        found, wanted = (
            list(inspect.signature(getattr(module, name)).parameters)
            for module in (ours, theirs)
        )
        # Older releases of SciPy lack some parameters, and have others that are gone.
        gone = {"tol", "sym_pos", "restrt"}
        assert set(wanted) - gone <= set(found), name
        if not gone & set(wanted):
            assert found[: len(wanted)] == wanted, name
    assert ours.norm is theirs.norm and sparse.csr_array is scipy.sparse.csr_array
    assert not hasattr(ours, "no_such_name")


def mirrored(part, conjugates):
    strict = part - np.diag(np.diag(part))
    if conjugates:
        return strict + strict.conj().T + np.diag(np.diag(part).real)
    return part + strict.T


STRUCTURES = {
    None: lambda a, part: a,
    "gen": lambda a, part: a,
    "banded": lambda a, part: a,
    "diagonal": lambda a, part: np.diag(np.diag(a)),
    "tridiagonal": lambda a, part: np.tril(np.triu(a, -1), 1),
    "lower triangular": lambda a, part: np.tril(a),
    "upper triangular": lambda a, part: np.triu(a),
    "sym": lambda a, part: mirrored(part, False),
    "her": lambda a, part: mirrored(part, True),
    "pos": lambda a, part: mirrored(part, True),
}


@pytest.mark.parametrize("assume_a", STRUCTURES)
@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("dtype", "fdD")
def test_solve_reads_only_what_it_is_told_to(scipy_place, assume_a, lower, dtype):
    put, get = scipy_place.put, scipy_place.get
    stack, b = dominant(dtype, (2,)), uniform(N, dtype)
    whole = [
        STRUCTURES[assume_a](a, np.tril(a) if lower else np.triu(a)) for a in stack
    ]
    for transposed in (False, True) if dtype != "D" else (False,):
        options = {"assume_a": assume_a, "lower": lower, "transposed": transposed}
        wanted = np.array([np.linalg.solve(a.T if transposed else a, b) for a in whole])
        assert_near(get(linalg.solve(put(stack), put(b), **options)), wanted)
        assert_near(get(linalg.solve(put(stack[1]), put(b), **options)), wanted[1])


@pytest.mark.parametrize(
    "batch, shape",
    [
        ((), (2, 3, N, 2)),
        ((1,), (N, 2)),
        ((2, 1), (3, N, 1)),
        ((0,), (N, 2)),
        ((), (N, 0)),
    ],
)
def test_solve_broadcasts(scipy_place, batch, shape):
    a, b = dominant("d", batch), uniform(shape)
    x = scipy_place.get(linalg.solve(scipy_place.put(a), scipy_place.put(b)))
    assert_near(x, np.linalg.inv(a) @ b)


@pytest.mark.parametrize("first", "lfdF")
@pytest.mark.parametrize("second", "lfdF")
def test_the_results_have_scipys_types(first, second):
    a, b = np.array([[4, 1], [1, 3]], first), np.array([5, 4], second)
    for call in (
        lambda module: module.solve(a, b),
        lambda module: module.inv(a),
        lambda module: module.lstsq(a, b)[0],
        lambda module: module.lu_solve(module.lu_factor(a), b),
        lambda module: module.cho_solve(module.cho_factor(a), b),
        lambda module: module.solve_triangular(a, b),
        lambda module: module.solve_banded((0, 1), a, b),
    ):
        found, wanted = call(linalg), call(scipy.linalg)
        assert found.dtype == wanted.dtype
        np.testing.assert_allclose(found, wanted, rtol=1e-5)


def test_solve_is_refined_where_lapack_loses_digits():
    # The elements of Wilkinson's matrix double at each step of partial pivoting.
    a, b = np.eye(45) - np.tri(45, k=-1), uniform(45)
    a[:, -1] = 1
    assert (
        backward_error(a, scipy.linalg.lu_solve(scipy.linalg.lu_factor(a), b), b) > 1e-8
    )
    assert backward_error(a, linalg.solve(a, b), b) < 20 * U


def test_a_zero_pivot_raises_even_for_a_consistent_system(scipy_place):
    a, b = scipy_place.put(np.ones((2, 2))), scipy_place.put(np.ones(2))
    stack = scipy_place.put(np.array([np.eye(2), np.ones((2, 2))]))
    band = scipy_place.put(np.ones((3, 2)))
    for call in (
        lambda: linalg.solve(a, b),
        lambda: linalg.solve(stack, b),
        lambda: linalg.solve(-a, b, assume_a="pos"),
        lambda: linalg.inv(a),
        lambda: linalg.solve_banded((1, 1), band, b),
        lambda: linalg.solve_triangular(0 * a, b),
    ):
        with pytest.raises(LinAlgError, match="singular"):
            call()
    with pytest.raises(LinAlgError, match="order 2 is not positive definite"):
        linalg.cho_factor(a)
    with pytest.warns(LinAlgWarning, match="pivot 2") as caught:
        linalg.lu_factor(a)
    assert caught[0].filename == __file__


def test_a_nearly_singular_matrix_warns_and_serves_inverse_iteration():
    a = mirrored(np.triu(uniform((N, N))), False)
    values, vectors = np.linalg.eigh(a)
    with pytest.warns(LinAlgWarning) as caught:
        x = linalg.solve(a - values[3] * np.eye(N), uniform(N))
    assert caught[0].filename == __file__
    assert abs(x @ vectors[:, 3]) == pytest.approx(np.linalg.norm(x), rel=1e-12)


def test_bad_scaling_warns_as_in_scipy():
    with pytest.warns(LinAlgWarning, match="ill-conditioned"):
        x = linalg.solve(np.diag([1, 1e20]), [1, 1])
    np.testing.assert_allclose(x, [1, 1e-20])


def test_nan_raises_or_passes_to_its_own_column():
    a, b = 2 * np.eye(2), np.array([[2, np.nan], [2, 2]])
    for solve in (
        linalg.solve,
        lambda *given, **named: linalg.lstsq(*given, **named)[0],
    ):
        for given in ((a, b), (b, a)):
            with pytest.raises(ValueError, match="infs or NaNs"):
                solve(*given)
        x = solve(a, b, check_finite=False)
        np.testing.assert_allclose(x, [[1, np.nan], [1, np.nan]])
    assert np.isnan(linalg.solve(b, a, check_finite=False)).all()


def test_wrong_arguments_raise_scipys_types():
    a, b = np.eye(2), np.ones(2)
    for call, message in (
        (lambda: linalg.solve(np.ones((2, 3)), b), "square"),
        (lambda: linalg.solve(a, np.ones(3)), "incompatible"),
        (lambda: linalg.solve(a, b, assume_a="round"), "structure"),
        (lambda: linalg.solve(scipy.sparse.csr_array(a), b), "Sparse"),
        (lambda: linalg.solve(np.ma.array(a), b), "masked"),
        (lambda: linalg.inv(a.astype(object)), "numbers"),
        (lambda: linalg.lstsq(a, b, lapack_driver="gels"), "driver"),
        (lambda: linalg.solve_banded((1, 1), a, b), "3 rows"),
        (lambda: linalg.solve_triangular(a, b, trans=3), "trans"),
        (lambda: linalg.lu_factor(np.ones((0, 2, 2))), "zero-size"),
        (lambda: linalg.cho_solve(([a, a], [True, False]), b), "same triangle"),
    ):
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(NotImplementedError):
        linalg.solve(1j * a, b, transposed=True)


def test_arguments_change_only_with_leave():
    a, b = np.asfortranarray(dominant("d")), uniform(N)
    for call in (
        lambda b, **leave: linalg.solve(a, b, **leave),
        lambda b, **leave: linalg.solve_triangular(a, b, **leave),
        lambda b, **leave: linalg.solve_banded((N - 1, 0), a[::-1] + 9, b, **leave),
        lambda b, **leave: linalg.lu_solve(linalg.lu_factor(a), b, **leave),
        lambda b, **leave: linalg.cho_solve(linalg.cho_factor(a), b, **leave),
    ):
        given = b.copy()
        x = call(given)
        assert np.array_equal(given, b)
        call(given, overwrite_b=True)
        assert np.array_equal(given, x)
    assert np.array_equal(a, dominant("d"))


@TYPES
@pytest.mark.parametrize("order", "CF")
def test_factors_pass_between_felsic_and_scipy(scipy_place, dtype, order):
    put, get = scipy_place.put, scipy_place.get
    a, b = np.array(uniform((N, N), dtype), order=order), uniform((N, 2), dtype)
    factors = linalg.lu_factor(put(a))
    for trans in (0, 1, 2):
        wanted = scipy.linalg.lu_solve(tuple(map(get, factors)), b, trans)
        assert_near(get(linalg.lu_solve(factors, put(b), trans)), wanted)
        a_op = (a, a.T, a.conj().T)[trans]
        assert backward_error(a_op, wanted, b) < 50 * np.finfo(dtype).eps
    definite = np.array(a @ a.conj().T + np.eye(N), dtype, order=order)
    for lower in (False, True):
        wanted = np.linalg.solve(definite, b)
        c, flag = linalg.cho_factor(put(definite), lower)
        assert_near(scipy.linalg.cho_solve((get(c), flag), b), wanted)
        assert_near(get(linalg.cho_solve((c, flag), put(b))), wanted)
        for options in ({"trans": "T"}, {"trans": "C", "unit_diagonal": True}):
            found = linalg.solve_triangular(put(a), put(b), lower=lower, **options)
            assert_near(
                get(found), scipy.linalg.solve_triangular(a, b, lower=lower, **options)
            )


def test_the_other_functions_take_batches(scipy_place):
    put, get = scipy_place.put, scipy_place.get
    root, b = dominant("d", (2, 3)), uniform((3, N, 2))
    a = root @ root.swapaxes(-1, -2)
    wanted = np.linalg.inv(a) @ b
    assert_near(get(linalg.lu_solve(linalg.lu_factor(put(a)), put(b))), wanted)
    assert_near(get(linalg.cho_solve(linalg.cho_factor(put(a)), put(b))), wanted)
    assert_near(get(linalg.inv(put(a))), np.linalg.inv(a))
    x, _, rank, _ = linalg.lstsq(put(a), put(b))
    assert_near(get(x), wanted)
    assert np.array_equal(get(rank), np.full((2, 3), N))


@TYPES
@pytest.mark.parametrize("shape", [(20, 5), (5, 20), (5, 5)])
def test_lstsq_returns_all_four(scipy_place, dtype, shape):
    put, get = scipy_place.put, scipy_place.get
    a, b = uniform(shape, dtype), uniform((shape[0], 2), dtype, seed=2)
    x, residuals, rank, values = linalg.lstsq(put(a), put(b))
    wanted = np.linalg.lstsq(a, b, rcond=None)
    assert rank == 5
    for found, expected in zip(
        (x, residuals, values), (*wanted[:2], wanted[3]), strict=True
    ):
        assert_near(get(found), expected)
    assert linalg.lstsq(put(a), put(b), lapack_driver="gelsy")[3] is None


def test_lstsq_cuts_the_rank():
    a, b = uniform((20, 3)) @ uniform((3, 6), seed=2), uniform(20)
    for matrix, cond in ((a, None), (a + 1e-9 * uniform((20, 6), seed=3), 1e-6)):
        x, residual, rank, _ = linalg.lstsq(matrix, b, cond)
        assert rank == 3 and np.isnan(residual)
        np.testing.assert_allclose(x, np.linalg.pinv(a, 1e-6) @ b, atol=1e-7)
    assert linalg.lstsq(a.astype("f"), b.astype("f"))[2] == 3


@TYPES
@pytest.mark.parametrize("shift", [0, N])
def test_inv_of_a_hermitian_matrix_definite_or_not(scipy_place, dtype, shift):
    root = uniform((N, N), dtype)
    a = root + root.conj().T
    np.fill_diagonal(a, 1 + 2 * shift)
    x = scipy_place.get(linalg.inv(scipy_place.put(a)))
    assert_near(x, np.linalg.inv(a))
    given = scipy_place.put(np.triu(a))
    if shift:
        assert np.array_equal(x, x.conj().T)
        assert_near(scipy_place.get(linalg.inv(given, assume_a="pos")), x)
    else:
        with pytest.raises(LinAlgError, match="not positive definite"):
            linalg.inv(given, assume_a="pos")


def test_inv_warns_of_conditioning_and_refuses_nan(scipy_place):
    with pytest.warns(LinAlgWarning, match="ill-conditioned"):
        linalg.inv(scipy_place.put(np.array([[1, 1], [1 + 2.0**-52, 1]])))
    a = scipy_place.put(np.array([[1, np.nan], [0, 1]]))
    with pytest.raises(ValueError, match="infs or NaNs"):
        linalg.inv(a)
    assert np.isnan(scipy_place.get(linalg.inv(a, check_finite=False))).all()


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("bands", [(1, 1), (3, 2), (2, 32), (33, 2)])
@pytest.mark.parametrize("n", [2, 70])
def test_solve_banded_pivots_and_ignores_the_corners(order, bands, n):
    ab, b = np.array(uniform((sum(bands) + 1, n)), order=order), uniform(n, seed=2)
    offsets = bands[1] - np.arange(len(ab))
    a = scipy.sparse.dia_array((ab.copy(), offsets), shape=(n, n)).toarray()
    ab[0, 0] = ab[-1, -1] = np.nan
    x = linalg.solve_banded(bands, ab, b, check_finite=False)
    assert abs(b - a @ x).max() < 1e-14 * abs(x).max()


@TYPES
@pytest.mark.parametrize("bands", [(1, 1), (2, 0), (0, 0), (1, 3)])
def test_solve_banded(scipy_place, dtype, bands):
    ab, b = uniform((sum(bands) + 1, N), dtype), uniform((N, 2), dtype)
    ab[bands[1]] += 4
    x = linalg.solve_banded(bands, scipy_place.put(ab), scipy_place.put(b))
    assert_near(scipy_place.get(x), scipy.linalg.solve_banded(bands, ab, b))


def test_empty_systems():
    a, b = np.empty((0, 0), "f"), np.empty(0, "f")
    for x in (
        linalg.solve(a, b),
        linalg.lstsq(a, b)[0],
        linalg.solve_triangular(a, b),
        linalg.solve_banded((0, 0), np.empty((1, 0), "f"), b),
        linalg.lu_solve(linalg.lu_factor(a), b),
        linalg.cho_solve(linalg.cho_factor(a), b),
    ):
        assert_near(x, b)
    assert_near(linalg.inv(a), a)


def test_lstsq_takes_a_subnormal_complex_matrix(scipy_place):
    a, b = np.array([[1, 0], [0, 1], [1, 1]]) * 1e-309j, np.array([1, 2, 4]) * 1e-309
    x = linalg.lstsq(scipy_place.put(a), scipy_place.put(b))[0]
    np.testing.assert_allclose(scipy_place.get(x), [-4j / 3, -7j / 3], rtol=1e-9)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("lower", [False, True])
def test_cho_factor_clears_the_other_triangle(scipy_place, order, lower):
    a = np.array([[4.0, 2], [2, 10]], order=order)
    c = scipy_place.get(linalg.cho_factor(scipy_place.put(a), lower)[0])
    np.testing.assert_array_equal(c if lower else c.T, [[2, 0], [1, 3]])
