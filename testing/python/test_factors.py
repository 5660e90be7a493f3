"""The calls on a solver's factors, against NumPy and SciPy."""

import pickle

import felsic
import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg
from problems import poisson, relative_residual, uniform

N = 30
OPS = ["none", "transpose", "adjoint"]
MAPS = ["apply", "solve_factor", "multiply_factor"]
B = uniform(N, seed=2)


@pytest.fixture(params=[np.asarray, scipy.sparse.csr_array], ids=["dense", "sparse"])
def stored(request):
    return request.param


def applied(a, op):
    return {"none": a, "transpose": a.T, "adjoint": a.conj().T}[op]


def with_spectrum(values, dtype=float):
    q, _ = np.linalg.qr(uniform((len(values),) * 2, dtype))
    a = q * values @ q.conj().T
    return (a + a.conj().T) / 2


def definite(dtype=float):
    return with_spectrum(np.linspace(1, 9, N), dtype)


def badly_scaled(a, alike=False):
    rows, columns = (10 ** (60 * uniform(len(a), seed=seed)) for seed in (3, 4))
    return np.outer(rows, rows if alike else columns) * a


def saddle_point():
    """A sparse LU that keeps to the diagonal would meet tiny pivots."""
    coupling = uniform((N // 3, 2 * N // 3))
    tiny = 1e-18 * np.eye(N // 3)
    return np.block([[tiny, coupling], [coupling.T, np.eye(2 * N // 3)]])


def with_growth():
    """Partial pivoting doubles the last column at each step."""
    a = np.eye(70) - np.tri(70, k=-1)
    a[:, -1] = 1
    return a


REGULAR = {
    "general": uniform((N, N)),
    "complex": uniform((N, N), complex),
    "definite": definite(),
    "hermitian": definite(complex),
    "indefinite": with_spectrum(np.linspace(-4.1, 9, N)),
    "ill-conditioned": with_spectrum(np.logspace(0, -5, N)),
    "permutation": np.eye(N)[np.roll(np.arange(N), 1)],
    "triangular": np.triu(uniform((N, N))) - 2 * np.eye(N),
    "poisson": poisson(7, 0.4).toarray(),
    "saddle point": saddle_point(),
    "growth": with_growth(),
    "huge": 1e300 * uniform((N, N)),
    "tiny": 1e-300 * uniform((N, N)),
    "scalar": np.array([[-3.0]]),
}
SINGULAR = {
    "zero": np.zeros((4, 4)),
    "zero row": np.diag([1.0, 0, 2]),
    "equal rows": np.array([[1.0, 2, 3], [4, 5, 7], [1, 2, 3]]),
    "semidefinite": np.ones((4, 4)),
}
every_regular = pytest.mark.parametrize("a", REGULAR.values(), ids=REGULAR)
every_singular = pytest.mark.parametrize("a", SINGULAR.values(), ids=SINGULAR)


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("a_type, b_type", ["dd", "DD", "dD", "Dd", "ff", "fF", "fd"])
def test_apply_takes_what_solve_takes(place, stored, op, a_type, b_type):
    a = (uniform((N, N), a_type) + 6 * np.eye(N)).astype(a_type)
    solver = felsic.Solver(stored(a), precision="double", device=place.device)
    for shape in [(N,), (N, 1), (N, 3), (N, 0)]:
        b = place.put(uniform(shape, b_type))
        x, expected = (
            place.get(x) for x in (solver.apply(b, op=op), solver.solve(b, op=op).x)
        )
        assert (x.dtype, x.shape) == (expected.dtype, shape)
        np.testing.assert_allclose(x, expected, atol=20 * np.finfo(x.dtype).eps)


@pytest.mark.parametrize("call", MAPS)
def test_every_kind_of_b_gives_the_same(place, call):
    use = getattr(felsic.Solver(definite(), device=place.device), call)
    b = np.arange(N) % 3
    expected = use(b.astype(float))
    frozen = np.broadcast_to(b.astype(float), N)
    for given in (b, b.tolist(), b.astype(">f8"), np.repeat(b * 1.0, 2)[::2], frozen):
        assert np.array_equal(use(given), expected)
    np.testing.assert_allclose(use(b * (1 + 2j)), expected * (1 + 2j), atol=1e-14)
    x = place.get(use(place.put_sparse(b[:, None] * 1.0)))
    np.testing.assert_allclose(x[:, 0], expected, atol=1e-14)


@pytest.mark.parametrize("shape", [(9, 5), (5, 9)])
@pytest.mark.parametrize("op", OPS)
def test_apply_with_a_rectangle(stored, shape, op):
    a = uniform(shape, complex)
    b = uniform(len(applied(a, op)), complex, seed=2)
    x = felsic.Solver(stored(a), precision="double").apply(b, op=op)
    np.testing.assert_allclose(x, np.linalg.pinv(applied(a, op)) @ b, atol=1e-12)


def test_apply_does_not_refine(stored):
    solver = felsic.Solver(stored(definite()), precision="mixed")
    assert 1e-10 < relative_residual(definite(), solver.apply(B), B) < 1e-5


def test_a_result_beyond_single_precision_is_refused():
    with pytest.raises(OverflowError):
        felsic.Solver(np.float32([[1e-30]])).apply(np.float32([1e30]))
    with pytest.raises(FloatingPointError):
        felsic.Solver(np.float32([[1e30]])).apply(np.float32([1e-30]))


@pytest.mark.parametrize("method", ["gmres", "bicg", "felsic"])
def test_old_factors_precondition_a_new_matrix(method):
    old, b = poisson(20, 0.3), uniform(400)
    new = old + 0.01 * scipy.sparse.identity(400)
    m, steps = felsic.Solver(old).as_preconditioner(), []
    options = {"callback": lambda *_: steps.append(1)}
    if method == "felsic":
        x = felsic.solve(new, b, preconditioner=m, **options).x
    else:
        options |= {"callback_type": "pr_norm"} if method == "gmres" else {}
        x, _ = getattr(scipy.sparse.linalg, method)(new, b, M=m, atol=0, **options)
    assert relative_residual(new, x, b) < 1e-4
    assert len(steps) < 12


def test_a_preconditioner_follows_its_solver():
    solver = felsic.Solver(np.eye(2, dtype=complex))
    m = solver.as_preconditioner()
    solver.refactor([[2j, 1], [0, 4]])
    np.testing.assert_allclose(m @ [1 + 2j, 4], [1, 1], rtol=1e-6)
    np.testing.assert_allclose(m.H @ [-2j, 5], [1, 1], rtol=1e-6)


@every_regular
@pytest.mark.parametrize("precision", ["mixed", "double"])
def test_slogdet_is_numpys(device, stored, a, precision):
    found = felsic.Solver(stored(a), precision=precision, device=device).slogdet()
    sign, logarithm = np.linalg.slogdet(a)
    assert found.sign.dtype == sign.dtype
    assert found.sign == pytest.approx(sign, abs=1e-12)
    assert found.logabsdet == pytest.approx(logarithm, rel=1e-14, abs=1e-9)
    assert pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize("a", [uniform((N, N)), definite()], ids=["lu", "cholesky"])
def test_slogdet_of_a_badly_scaled_matrix(stored, a):
    is_symmetric = np.array_equal(a, a.T)
    scales = np.diag(badly_scaled(np.eye(N), is_symmetric))
    sign, logarithm = np.linalg.slogdet(a)
    found = felsic.Solver(stored(badly_scaled(a, is_symmetric))).slogdet()
    assert found == pytest.approx((sign, logarithm + np.log(scales).sum()), abs=1e-10)


def test_only_the_present_factors_stay_in_single_precision(stored):
    solver = felsic.Solver(stored(definite()), precision="mixed")
    exact = np.linalg.slogdet(definite())
    assert solver.slogdet(factors="present") == pytest.approx(exact, abs=1e-4)
    solver.multiply_factor(solver.solve_factor(B, factors="present"), factors="present")
    assert solver.factor_report().factor_precision == "single"
    assert solver.slogdet() == pytest.approx(exact, abs=1e-12)
    assert solver.solve(B).report.factor_precision == "double"


@every_regular
def test_rcond_is_near_the_truth(stored, a):
    # NumPy's inverse overflows or suffers from the growth.
    scaled = a / abs(a).max()
    exact = 1 / (np.linalg.norm(scaled, 1) * np.linalg.norm(np.linalg.pinv(scaled), 1))
    assert 0.999 * exact <= felsic.Solver(stored(a)).rcond() <= 3 * exact


@every_regular
def test_a_regular_matrix_is_reported_as_factored(stored, a):
    report = felsic.Solver(stored(a)).factor_report()
    assert (report.status, report.reason, report.ill_conditioned) == (
        "factored",
        None,
        False,
    )
    assert (report.iterations, report.history, report.backward_error) == (0, [], None)


@every_singular
def test_a_singular_matrix_is_reported_and_not_raised(stored, a):
    assert felsic.Solver(stored(a)).factor_report().status == "singular"
    assert felsic.Solver(stored(a)).rcond() < 1e-15
    sign, logarithm = felsic.Solver(stored(a)).slogdet()
    assert logarithm < -30
    assert (sign == 0) == (logarithm == -np.inf)


def test_a_matrix_without_factors_raises_a_linalg_error(stored):
    solver = felsic.Solver(stored(REGULAR["indefinite"]), method="cholesky")
    assert solver.factor_report().status == "not_positive_definite"
    for call in (solver.slogdet, solver.rcond, lambda: solver.apply(B)):
        with pytest.raises(felsic.SolveError, match="not positive") as caught:
            call()
        assert caught.value.x is caught.value.report is None


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("op", OPS)
def test_the_dense_factor_is_choleskys(place, dtype, op):
    a, b = definite(dtype), uniform((N, 2), complex)
    solver, factor = felsic.Solver(place.put(a)), applied(np.linalg.cholesky(a), op)
    product = place.get(solver.multiply_factor(place.put(b), op=op))
    np.testing.assert_allclose(product, factor @ b, atol=1e-13)
    quotient = place.get(solver.solve_factor(place.put(b), op=op))
    np.testing.assert_allclose(factor @ quotient, b, atol=1e-13)


@pytest.mark.parametrize(
    "a",
    [poisson(8).toarray(), definite(complex), badly_scaled(definite(), alike=True)],
    ids=["poisson", "hermitian", "badly scaled"],
)
def test_the_factor_times_its_adjoint_is_a(device, stored, a):
    solver, identity = felsic.Solver(stored(a), device=device), np.eye(len(a))
    g, sizes = solver.multiply_factor(identity), np.sqrt(a.diagonal().real)
    assert abs((g @ g.conj().T - a) / np.outer(sizes, sizes)).max() < 1e-14
    np.testing.assert_allclose(solver.solve_factor(g), identity, atol=1e-13)
    for op in OPS:
        np.testing.assert_allclose(
            solver.multiply_factor(identity, op=op), applied(g, op), rtol=1e-14
        )


def test_a_semidefinite_matrix_has_a_factor_but_no_inverse_of_it(stored):
    a = with_spectrum(np.arange(N) % 2)
    solver = felsic.Solver(stored(a))
    g = solver.multiply_factor(np.eye(N))
    np.testing.assert_allclose(g @ g.T, a, atol=1e-11)
    with pytest.raises(felsic.SolveError, match="semidefinite"):
        solver.solve_factor(B)


@pytest.mark.parametrize("name", ["general", "indefinite"])
@pytest.mark.parametrize("call", MAPS[1:])
def test_a_refused_cholesky_factor_leaves_the_solver_usable(stored, name, call):
    a = REGULAR[name]
    solver = felsic.Solver(stored(a))
    with pytest.raises(felsic.SolveError, match="positive definite"):
        getattr(solver, call)(B)
    assert relative_residual(a, solver.apply(B), B) < 1e-3
    assert relative_residual(a, solver.solve(B).x, B) < 1e-13


def test_an_empty_matrix(stored):
    solver = felsic.Solver(stored(np.zeros((0, 0))))
    assert (solver.slogdet(), solver.rcond()) == ((1, 0), 1)
    assert solver.factor_report().status == "factored"
    for call in MAPS:
        assert getattr(solver, call)(np.zeros(0)).shape == (0,)
        assert getattr(solver, call)(np.zeros((0, 2), "f")).shape == (0, 2)


@pytest.mark.parametrize("call", MAPS)
def test_bad_sides_are_named(call):
    use = getattr(felsic.Solver(np.eye(3)), call)
    with pytest.raises(ValueError, match="3 rows"):
        use(np.ones(4))
    with pytest.raises(ValueError, match="NaN in row 2"):
        use(np.array([1, np.nan, 1]))
    with pytest.raises(TypeError, match="must hold numbers"):
        use(["a", "b", "c"])
    with pytest.raises(ValueError, match="masked"):
        use(np.ma.masked_equal([0.0, 1, 2], 0))
    for op in ("T", None):
        with pytest.raises(ValueError, match="none, transpose, adjoint"):
            use(np.ones(3), op=op)


@pytest.mark.parametrize("call", [*MAPS, "slogdet", "rcond", "factor_report"])
def test_a_call_needs_factors(call):
    arguments = [np.ones(3)] * (call in MAPS)
    with pytest.raises(ValueError, match=f"{call} is only for the direct methods"):
        getattr(felsic.Solver(np.eye(3), method="cg"), call)(*arguments)
    solver = felsic.Solver(np.eye(3))
    with pytest.raises(ValueError, match="NaN"):
        solver.refactor(np.eye(3) * np.nan)
    with pytest.raises(ValueError, match="last refactor failed"):
        getattr(solver, call)(*arguments)


def test_other_misuse_is_named():
    with pytest.raises(ValueError, match="factors is 'single', .* double, present"):
        felsic.Solver(np.eye(3)).slogdet(factors="single")
    with pytest.raises(ValueError, match="square"):
        felsic.Solver(np.eye(3, 2)).slogdet()
    with pytest.raises(ValueError, match="tolerance"):
        felsic.Solver(np.eye(3)).solve(np.ones(3), tolerance=-1)


@pytest.mark.parametrize("options", [{"method": "cg"}, {"precision": "mixed"}])
def test_a_tolerance_is_for_one_solve(options):
    a, b = poisson(12), uniform(144)
    solver = felsic.Solver(a, **options)
    x, loose = solver.solve(b, tolerance=np.float32(1e-3))
    assert 1e-10 < relative_residual(a, x, b) <= 1e-3
    x, tight = solver.solve(b)
    assert relative_residual(a, x, b) <= 1e-10
    assert loose.iterations < tight.iterations


def test_a_tolerance_keeps_x_in_double_precision():
    solver = felsic.Solver(np.float32(definite()))
    assert solver.solve(np.float32(B), tolerance=1e-12).x.dtype == np.float64
    assert solver.solve(np.float32(B)).x.dtype == np.float32


def test_inertia_is_that_of_the_eigenvalues(stored):
    a = uniform((N, N))
    a = a + a.T
    solver = felsic.Solver(stored(a), method="ldlt")
    negative = np.count_nonzero(np.linalg.eigvalsh(a) < 0)
    assert solver.inertia() == (N - negative, negative, 0, True)
    assert relative_residual(a, solver.solve(B).x, B) < 1e-13
