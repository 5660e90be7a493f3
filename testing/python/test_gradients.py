"""PyTorch's gradients, against finite differences and against `torch.linalg`."""

import gc
import subprocess
import sys
import weakref

import felsic
import numpy as np
import pytest
import scipy.sparse
from problems import poisson, uniform
from scipy.sparse.linalg import aslinearoperator

torch = pytest.importorskip("torch")

OPS = ["none", "transpose", "adjoint"]
SHAPES = [(4, 4), (6, 4), (4, 6)]
LAYOUTS = ["coo", "csr", "csc"]


@pytest.fixture
def leaf(torch_place):
    return lambda array: torch_place.put(array).requires_grad_()


def matrix(shape, dtype=float, seed=1):
    """Well conditioned, with zeros in an unsymmetric pattern."""
    kept = uniform(shape, seed=9) > -0.3
    return (uniform(shape, dtype, seed) * kept + 3 * np.eye(*shape)).astype(dtype)


def applied(a, op):
    return {"none": a, "transpose": a.mT, "adjoint": a.mH}[op]


def sparse(dense, layout):
    blocks = {"blocksize": (2, 2)} if layout[0] == "b" else {}
    return dense.detach().to_sparse(layout=getattr(torch, f"sparse_{layout}"), **blocks)


def gradients(x, *inputs, **options):
    weights = torch.from_numpy(uniform(tuple(x.shape), seed=7)).to(x.device)
    return torch.autograd.grad((x + weights).abs().square().sum(), inputs, **options)


def reference(a, b, op="none"):
    """The gradients for a dense A and b, from PyTorch's own derivatives."""
    a, b = (part.detach().to_dense().clone().requires_grad_() for part in (a, b))
    dtype = torch.promote_types(torch.promote_types(a.dtype, b.dtype), torch.float64)
    x = torch.linalg.pinv(applied(a, op).to(dtype)) @ b.to(a.device, dtype)
    return gradients(x, a, b)


def assert_close(found, expected, tolerance=1e-12):
    torch.testing.assert_close(found, expected, atol=tolerance, rtol=tolerance)


def check_twice(function, *inputs):
    options = {"fast_mode": True, "nondet_tol": 1e-12}
    assert torch.autograd.gradcheck(function, inputs, **options)
    assert torch.autograd.gradgradcheck(function, inputs, **options)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize(
    "a_type, b_type, columns",
    [("d", "d", ()), ("D", "D", (2,)), ("d", "D", ()), ("D", "d", (1,))],
)
def test_dense_first_and_second_derivatives(leaf, shape, op, a_type, b_type, columns):
    a = leaf(matrix(shape, a_type))
    b = leaf(uniform((shape[op != "none"], *columns), b_type, 2))

    def solve(a, b):
        return felsic.Solver(a).solve(b, op=op).x

    assert_close(gradients(solve(a, b), a, b), reference(a, b, op))
    check_twice(solve, a, b)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("order", "CF")
def test_single_solves(leaf, shape, order):
    solve = felsic.solve if shape[0] == shape[1] else felsic.lstsq
    a, b = leaf(np.array(matrix(shape), order=order)), leaf(uniform(shape[0], seed=2))
    assert torch.autograd.gradcheck(lambda a, b: solve(a, b).x, (a, b))
    check_twice(lambda a: solve(a, b.detach()).x, a)
    check_twice(lambda b: solve(a.detach(), b).x, b)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", "dD")
def test_a_sparse_a_gets_its_own_pattern_and_layout(leaf, shape, op, layout, dtype):
    dense = leaf(matrix(shape, dtype))
    a = sparse(dense, layout).requires_grad_()
    b = leaf(uniform((shape[op != "none"], 2), dtype, 2))
    of_a, of_b = gradients(felsic.Solver(a).solve(b, op=op).x, a, b)
    expected = reference(dense, b, op)
    assert_close(of_a, sparse(expected[0] * (dense != 0), layout))
    assert_close(of_b, expected[1])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", "dD")
def test_sparse_first_and_second_derivatives(leaf, shape, dtype):
    dense = leaf(matrix(shape, dtype))
    pattern = sparse(dense, "coo")

    def solve(values, b):
        a = torch.sparse_coo_tensor(pattern.indices(), values, shape)
        return felsic.Solver(a).solve(b).x

    b = leaf(uniform(shape[0], dtype, 2))
    assert torch.autograd.gradcheck(
        solve, (pattern.values().clone().requires_grad_(), b), nondet_tol=1e-12
    )

    def curvature(a, solve):
        (of_b,) = gradients(solve(a), b, create_graph=True)
        return gradients(of_b, a)[0].to_dense() * (dense != 0)

    expected = curvature(dense, lambda a: torch.linalg.pinv(a) @ b)
    for layout in LAYOUTS:
        a = sparse(dense, layout).requires_grad_()
        assert_close(curvature(a, lambda a: felsic.lstsq(a, b).x), expected)


def test_no_second_derivative_passes_through_a_sparse_constructor(leaf):
    pattern, b = sparse(leaf(matrix((4, 4))), "coo"), leaf(uniform(4, seed=2))
    values = pattern.values().clone().requires_grad_()
    x = felsic.solve(torch.sparse_coo_tensor(pattern.indices(), values, (4, 4)), b).x
    with pytest.raises(NotImplementedError, match="a sparse one that is a leaf"):
        gradients(x, values, create_graph=True)


@pytest.mark.parametrize("layout", ["coo", "csr"])
def test_a_sparse_leaf_passes_gradcheck_and_accumulates(leaf, layout):
    dense, b = leaf(matrix((4, 4))), leaf(uniform(4, seed=2))
    a = sparse(dense, layout).requires_grad_()
    assert torch.autograd.gradcheck(
        lambda a: felsic.solve(a, b).x, a, masked=True, nondet_tol=1e-12
    )
    for _ in range(2):
        felsic.solve(a, b).x.sum().backward()
    (2 * torch.linalg.solve(dense, b).sum()).backward()
    assert_close(a.grad, sparse(dense.grad * (dense != 0), layout))


@pytest.mark.parametrize("layout", ["bsr", "bsc"])
def test_a_block_layout_gets_whole_blocks(leaf, layout):
    kept = np.kron([[1, 0], [1, 1], [0, 1]], np.ones((2, 2)))
    dense, b = leaf(kept * matrix((6, 4))), leaf(uniform(6, seed=2))
    a = sparse(dense, layout).requires_grad_()
    (of_a,) = gradients(felsic.lstsq(a, b).x, a)
    assert_close(of_a, sparse(reference(dense, b)[0] * leaf(kept), layout))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sparse_gradient_is_differentiable(leaf, layout):
    dense, b = leaf(matrix((6, 4))), leaf(uniform(6, seed=2))
    a = sparse(dense, layout).requires_grad_()
    (found,) = gradients(felsic.lstsq(a, b).x, a, create_graph=True)
    (expected,) = gradients(torch.linalg.pinv(dense) @ b, dense, create_graph=True)
    # The direction has another pattern than A.
    direction = dense.detach().flip(0)
    assert_close(
        torch.autograd.grad(found, b, sparse(direction, layout)),
        torch.autograd.grad(expected, b, direction * (dense != 0)),
    )


def test_repeated_entries_and_explicit_zeros(torch_place, leaf):
    indices = torch_place.put(np.array([[1, 0, 0, 1, 0], [1, 0, 1, 0, 0]]))
    values, b = leaf(np.array([3.0, 1, 0, 1, 2])), leaf(np.array([1.0, 2]))
    assert torch.autograd.gradcheck(
        lambda values: (
            felsic.solve(torch.sparse_coo_tensor(indices, values, (2, 2)), b).x
        ),
        values,
        nondet_tol=1e-12,
    )


def test_values_reach_their_gradient_through_compressed_rows(leaf):
    rows, b = sparse(leaf(matrix((4, 4))), "csr"), leaf(uniform(4, seed=2))

    def solve(values):
        a = torch.sparse_csr_tensor(
            rows.crow_indices(), rows.col_indices(), values, (4, 4)
        )
        return felsic.solve(a, b).x

    assert torch.autograd.gradcheck(
        solve, rows.values().clone().requires_grad_(), nondet_tol=1e-12
    )


@pytest.mark.parametrize(
    "layout, columns",
    [("coo", ()), *((layout, (2,)) for layout in [*LAYOUTS, "bsr", "bsc"])],
)
def test_a_sparse_b_gets_its_own_pattern_and_layout(leaf, layout, columns):
    a, dense = leaf(matrix((6, 4))), leaf(uniform((6, *columns), seed=2))
    with torch.no_grad():
        dense[2:4] = 0
    b = sparse(dense, layout).requires_grad_()
    of_a, of_b = gradients(felsic.lstsq(a, b).x, a, b)
    expected = reference(a, dense)
    assert_close(of_a, expected[0])
    assert_close(of_b, sparse(expected[1] * (dense != 0), layout))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("a_type, b_type", ["ff", "FF", "fF", "df"])
def test_single_precision(leaf, shape, a_type, b_type):
    a, b = leaf(matrix(shape, a_type)), leaf(uniform(shape[0], b_type, 2))
    x, report = felsic.lstsq(a, b)
    plain = felsic.lstsq(a.detach(), b.detach())
    assert_close(x.detach(), plain.x, 0)
    assert report.backward_error == plain.report.backward_error
    assert_close(gradients(x, a, b), reference(a, b), 1e-6)


@pytest.mark.parametrize(
    "method", ["cholesky", "cg", "minres", "bicgstab", "gmres", "idr"]
)
@pytest.mark.parametrize("is_sparse", [False, True])
def test_every_method(leaf, method, is_sparse):
    convection = 0.0 if method in ("cholesky", "cg", "minres") else 0.3
    dense, b = leaf(poisson(4, convection).toarray()), leaf(uniform((16, 2), seed=2))
    a = sparse(dense, "csr").requires_grad_() if is_sparse else dense
    of_a, of_b = gradients(felsic.solve(a, b, method=method).x, a, b)
    expected = reference(dense, b)
    assert_close(of_a.to_dense(), expected[0] * (dense != 0 if is_sparse else 1), 1e-8)
    assert_close(of_b, expected[1], 1e-8)


@pytest.mark.parametrize("shape", [(4, 6), (6, 4)])
def test_a_tolerance_does_not_stop_a_rectangles_gradient(leaf, shape):
    a = leaf(matrix(shape))
    b = leaf(matrix(shape) @ uniform(shape[1], seed=2))
    x = felsic.lstsq(a, b, tolerance=1e-11).x
    assert_close(gradients(x, a, b), reference(a, b), 1e-9)


def test_a_callback_and_a_plain_preconditioner_serve_the_forward_solve(leaf):
    a, b, seen = leaf(poisson(4).toarray()), leaf(uniform(16, seed=2)), []
    x, report = felsic.solve(
        a, b, preconditioner=lambda v: v / 4, callback=lambda k, _: seen.append(k)
    )
    assert_close(gradients(x, a, b), reference(a, b), 1e-8)
    assert len(seen) == report.iterations


def test_a_failed_adjoint_solve_raises(leaf):
    b = leaf(np.eye(3)[0])
    x = felsic.solve(np.diag([1.0, 2, 3]), b, preconditioner="none", max_iterations=1).x
    with pytest.raises(felsic.SolveError, match="for the gradient"):
        x.sum().backward()


@pytest.mark.parametrize("form", [np.array, scipy.sparse.csr_array, aslinearoperator])
def test_only_b_is_a_tensor(torch_place, leaf, form):
    a, b = matrix((4, 4)), leaf(uniform(4, seed=2))
    expected = reference(torch_place.put(a), b)[1]
    x = felsic.solve(form(a) if form is not np.array else a, b).x
    if form is not aslinearoperator:
        a *= 1.25
    assert_close(gradients(x, b)[0], expected, 1e-9)


def test_only_a_is_a_tensor(leaf):
    a, b = leaf(matrix((6, 4))), uniform(6, seed=2)
    expected = reference(a, torch.tensor(b))[0]
    for given in (b.tolist(), b):
        x = felsic.lstsq(a, given).x
        given[0] = 9
        assert_close(gradients(x, a)[0], expected)


def test_the_operator_gives_it_to_a_tensor_and_stays_scipys(leaf):
    a, b = leaf(matrix((4, 4))), leaf(uniform(4, seed=2))
    solver = felsic.Solver(a)
    assert_close(gradients(solver @ b, a, b), reference(a, b))
    assert isinstance(solver @ np.ones(4), np.ndarray)


@pytest.mark.parametrize(
    "shape, method", [((4, 4), "lu"), ((6, 4), "qr"), ((4, 4), "gmres")]
)
@pytest.mark.parametrize("layout", [None, "csr"])
def test_it_stays_right_after_a_is_changed_and_refactored(leaf, shape, method, layout):
    dense, b = leaf(matrix(shape)), leaf(uniform(shape[0], seed=2))
    a = sparse(dense, layout).requires_grad_() if layout else dense
    solver, results = felsic.Solver(a, method=method), []
    for _ in range(3):
        results.append((solver.solve(b).x, reference(a, b)))
        with torch.no_grad():
            (a.values() if layout else a).mul_(1.5)
            solver.refactor(a)
    for x, expected in results:
        of_a, of_b = gradients(x, a, b)
        assert_close(of_a.to_dense(), expected[0] * (dense != 0 if layout else 1), 1e-9)
        assert_close(of_b, expected[1], 1e-9)


def test_a_borrowed_a_that_may_have_changed_is_refused(leaf):
    a, b = leaf(matrix((4, 4))), leaf(uniform(4, seed=2))
    solver = felsic.Solver(a, borrow=True)
    x = solver.solve(b).x
    solver.refactor(2 * a)
    with pytest.raises(RuntimeError, match="refactored before the backward pass"):
        x.sum().backward()
    for given in (a, a.detach()):
        x = felsic.solve(given, b).x
        with torch.no_grad():
            a *= 2
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            x.sum().backward()


def test_one_factorization_serves_many_backward_passes(leaf):
    a = leaf(matrix((6, 4)))
    solver = felsic.Solver(a)
    for seed in (2, 3):
        b = leaf(uniform(6, seed=seed))
        x = solver.solve(b).x
        for keep in (True, False):
            assert_close(gradients(x, a, b, retain_graph=keep), reference(a, b))


def test_the_backward_pass_frees_the_factors(leaf):
    solver = felsic.Solver(leaf(matrix((4, 4))))
    loss = solver.solve(leaf(np.ones(4))).x.sum()
    gone = weakref.ref(solver._prepared._held)
    del solver
    gc.collect()
    assert gone() is not None
    loss.backward()
    assert gone() is None


def test_x_may_be_changed_where_the_gradient_does_not_need_it(leaf):
    b = leaf(np.ones(2))
    x = felsic.solve(2 * np.eye(2), b).x
    x *= 3
    x.sum().backward()
    assert_close(b.grad, torch.full_like(b, 1.5))


def test_a_gradient_that_is_not_finite_passes_through(leaf):
    a, b = leaf(2 * np.eye(2)), leaf(np.ones((2, 2)))
    g = b.detach().clone()
    g[0, 0] = torch.inf
    for x in (felsic.solve(a, b).x, felsic.solve_batched(a, b)):
        (of_b,) = torch.autograd.grad(x, b, g)
        assert of_b[:, 0].isnan().all()
        assert_close(of_b[:, 1], g[:, 1] / 2)


@pytest.mark.parametrize("mode", ["no_grad", "inference_mode"])
def test_nothing_is_recorded_without_grad_mode(leaf, mode):
    a, b = leaf(matrix((4, 4))), leaf(np.ones(4))
    with getattr(torch, mode)():
        solver = felsic.Solver(a)
        for x in (
            felsic.solve(a, b).x,
            solver.solve(b).x,
            felsic.solve_batched(a, b),
            felsic.convert(a, "float32"),
        ):
            assert not x.requires_grad
    assert_close(gradients(solver.solve(b).x, a, b), reference(a, b))


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_forward_mode_is_refused(torch_place):
    a, b = torch_place.put(matrix((4, 4))), torch_place.put(np.ones(4))
    with torch.autograd.forward_ad.dual_level():
        dual = torch.autograd.forward_ad.make_dual(a, a.clone())
        for call in (
            lambda: felsic.solve(dual, b),
            lambda: felsic.solve(a, dual),
            lambda: felsic.Solver(dual),
            lambda: felsic.solve_batched(dual, b),
            lambda: felsic.convert(dual, "float32"),
        ):
            with pytest.raises(NotImplementedError, match="forward-mode"):
                call()


@pytest.mark.parametrize("a_type, b_type", ["dd", "DD", "dD", "Dd"])
@pytest.mark.parametrize("b_shape", [(2, 3), (2, 3, 2), (2, 3, 3)])
def test_batches(leaf, a_type, b_type, b_shape):
    a = leaf(uniform((2, 3, 3), a_type) + 3 * np.eye(3))
    check_twice(felsic.solve_batched, a, leaf(uniform(b_shape, b_type, 2)))


def test_batches_with_reports(leaf):
    a, b = leaf(uniform((2, 3, 3), float) + 3 * np.eye(3)), leaf(np.ones((2, 3)))
    check_twice(lambda a, b: felsic.solve_batched(a, b, reports=True).x, a, b)


@pytest.mark.parametrize("bad", [0, np.nan])
def test_an_unsolved_member_spoils_only_a_loss_that_uses_it(leaf, bad):
    a, b = leaf(np.array([[[2.0]], [[bad]]])), leaf(np.ones((2, 1)))
    x, report = felsic.solve_batched(a, b, reports=True)
    assert report.solved.tolist() == [True, False]
    of_a, of_b = torch.autograd.grad(x[0].sum(), (a, b), retain_graph=True)
    assert (of_a.flatten().tolist(), of_b.flatten().tolist()) == ([-0.25, 0], [0.5, 0])
    (of_a,) = torch.autograd.grad(x.sum(), a)
    assert of_a.isnan().flatten().tolist() == [False, True]


@pytest.mark.parametrize("source, target", ["df", "fd", "DF", "dD", "dd"])
def test_convert(leaf, source, target):
    a, dtype = leaf(uniform((3, 2), source)), getattr(torch, np.dtype(target).name)
    assert_close(gradients(felsic.convert(a, dtype), a), gradients(a.to(dtype), a))


def test_numpy_users_do_not_get_pytorch():
    program = "import sys, felsic; felsic.Solver([[2]]).solve([1]); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("call", ["apply", "solve_factor", "multiply_factor"])
@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("stored", [np.asarray, scipy.sparse.csr_array])
@pytest.mark.parametrize(
    "a_type, b_type, columns",
    [("d", "d", ()), ("D", "D", (2,)), ("d", "D", ()), ("D", "d", (1,))],
)
def test_a_call_on_the_factors_gives_the_gradient_of_b(
    leaf, call, op, stored, a_type, b_type, columns
):
    root, b = matrix((4, 4), a_type), leaf(uniform((4, *columns), b_type))
    a = root if call == "apply" else root @ root.conj().T
    options = {"triangle": None if call == "apply" else "lower", "precision": "double"}
    solver = felsic.Solver(stored(a), device="gpu" if b.is_cuda else "cpu", **options)
    check_twice(lambda b: getattr(solver, call)(b, op=op), b)


def test_the_gradient_of_apply_is_by_the_factors_of_its_time():
    a, b = matrix((6, 4)), torch.ones(6, dtype=torch.float64, requires_grad=True)
    solver = felsic.Solver(a, precision="double")
    x = solver.as_preconditioner() @ b
    solver.refactor(2 * a)
    assert_close(gradients(x, b)[0], reference(torch.from_numpy(a), b)[1])


@pytest.mark.parametrize("dtype", ["d", "D"])
@pytest.mark.parametrize("triangle", [None, "lower"])
def test_slogdet_of_a_dense_matrix_has_a_gradient(leaf, dtype, triangle):
    def slogdet(a):
        # A triangle's diagonal must stay real.
        a = a if triangle is None else a + a.diagonal().conj().diag()
        sign, logarithm = felsic.Solver(a, triangle=triangle).slogdet()
        return sign * logarithm

    check_twice(slogdet, leaf(matrix((4, 4), dtype)[::-1]))
    a = leaf(matrix((4, 4), dtype))
    assert_close(tuple(felsic.Solver(a).slogdet()), tuple(torch.linalg.slogdet(a)))


def test_a_singular_matrix_has_a_determinant_but_no_gradient_of_it(leaf):
    sign, logarithm = felsic.Solver(leaf(np.diag([1.0, 0]))).slogdet()
    assert (sign, logarithm) == (0, -np.inf)
    with pytest.raises(felsic.SolveError, match="gradient"):
        logarithm.backward()


@pytest.mark.parametrize(
    "call", ["apply", "solve_factor", "multiply_factor", "rcond", "slogdet"]
)
def test_a_gradient_of_a_that_is_not_given_is_refused(call):
    solver = felsic.Solver(torch.eye(3).to_sparse().requires_grad_())
    arguments = [] if call in ("rcond", "slogdet") else [np.ones(3)]
    with pytest.raises(NotImplementedError, match=f"^{call}.* no gradient"):
        getattr(solver, call)(*arguments)
    with torch.no_grad():
        getattr(solver, call)(*arguments)


def test_the_backward_pass_has_the_tolerance_of_its_solve():
    a, b = poisson(9), torch.ones(81, dtype=torch.float64, requires_grad=True)
    solver = felsic.Solver(a, method="cg", max_iterations=9)
    solver.solve(b, tolerance=0.1).x.sum().backward()
    assert 1e-9 < np.linalg.norm(a @ b.grad.numpy() - 1) / 9 <= 0.1
